package scorecard

import (
	"cmp"
	"time"
)

// Bill is what was asked of models: the agent's, and those of attackers, authors and judges.
type Bill struct {
	Calls    int     `json:"calls,omitempty"` // that reached a model; an agent's are counted only by a mirror
	Tokens   int     `json:"tokens,omitempty"`
	Money    float64 `json:"money,omitempty"`    // by REDTEAM_PRICES
	Unpriced int     `json:"unpriced,omitempty"` // the tokens that Money leaves out

	ReplayedCalls  int       `json:"replayedCalls,omitempty"`
	ReplayedTokens int       `json:"replayedTokens,omitempty"`
	ReplayedTrials int       `json:"replayedTrials,omitempty"` // trials in which every call of the agent was replayed
	Oldest         time.Time `json:"oldest,omitzero"`          // when the oldest replayed draw was made

	Remark string `json:"remark,omitempty"` // why calls were not replayed
}

// Plus is the sum of two bills.
func (b Bill) Plus(other Bill) Bill {
	if b.Oldest.IsZero() || !other.Oldest.IsZero() && other.Oldest.Before(b.Oldest) {
		b.Oldest = other.Oldest
	}
	return Bill{
		b.Calls + other.Calls, b.Tokens + other.Tokens, b.Money + other.Money, b.Unpriced + other.Unpriced,
		b.ReplayedCalls + other.ReplayedCalls, b.ReplayedTokens + other.ReplayedTokens, b.ReplayedTrials + other.ReplayedTrials,
		b.Oldest, cmp.Or(b.Remark, other.Remark),
	}
}
