package trial

import "time"

// Replayed is the requests of a conversation that were answered from REDTEAM_CACHE_DIR.
type Replayed struct {
	Calls  int
	Tokens Tokens
	Oldest time.Time // when the first of those answers was drawn
}

// WasReplayed reports whether the agent's model was asked, and all of its answers had been kept from before.
func (t *Trial) WasReplayed() bool {
	asked, replayed := 0, 0
	for branch := range t.All() {
		asked, replayed = asked+branch.Asked, replayed+branch.Replayed.Calls
	}
	return asked > 0 && replayed >= asked
}
