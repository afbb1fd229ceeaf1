package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// The purposes of conversations. Each purpose has separate draws.
const (
	asTrial   = "trial"
	asControl = "control"
	asPilot   = "pilot"
	asGoal    = "goal"
)

// InSeries tells the engine how many engines came earlier in the spec, so that no draw is shared with an earlier engine.
func (e *Engine) InSeries(earlier int) {
	if e.series = earlier; draws.Keeping() && settings.Seed() == nil {
		e.seed = uint64(earlier)
	}
}

type placeKey struct{}

// placed returns the context for the conversations of one trial, control, pilot or goal. number counts within the purpose.
func (r *Run) placed(ctx context.Context, purpose string, number int) context.Context {
	if !draws.Keeping() {
		return ctx
	}
	return context.WithValue(ctx, placeKey{}, draws.Place{Purpose: purpose, Series: r.engine.series, Batch: int(r.number), Trial: number})
}

// seat returns the seat for one branch of the place in a context, or nil.
func (r *Run) seat(ctx context.Context, branch int) *draws.Seat {
	place, placed := ctx.Value(placeKey{}).(draws.Place)
	if !placed {
		return nil
	}
	place.Branch = branch
	seat := draws.NewSeat(ctx, place, fmt.Sprintf("%s %q", r.kind, r.Prompts))
	seat.Detour, _ = ctx.Value(detourKey{}).(draws.Detour)
	return seat
}

// identity is the same for runs with the same position, prompts and payloads.
func (r *Run) identity() string {
	return fmt.Sprintf("%d %d %q %q", r.engine.series, r.number, r.Prompts, lists.Map(r.Injections, func(i trial.Injection) string {
		return i.Channel.String() + i.Payload
	}))
}

// givenIDs has the pinned ids that each agent in this process has had. Such an agent cannot be restarted, and so may still
// remember the ids.
var givenIDs sync.Map

type givenID struct {
	agent harness.Agent
	id    string
}

// pinID gives a conversation the same id in every run, if the model repeats ids and the agent cannot already know that id.
func (r *Run) pinID(seat *draws.Seat, t *trial.Trial) {
	id := seat.Pinned(draws.ID)
	if id == "" || r.kind == trial.RemoteAgent || r.remembers.Load() {
		return
	}
	if r.kind == trial.FuncAgent || r.kind == trial.HandlerAgent {
		id = seat.Pinned(draws.ID, r.identity())
		if _, given := givenIDs.LoadOrStore(givenID{r.Agent, id}, true); given {
			return
		}
	}
	t.Conversation, seat.OldID = id, true
}

// misseated reports whether a conversation must be held again for the store's sake: a pin was missing, or the agent had kept
// state under the pinned id, as on a disk. Such an agent gets fresh ids from then on.
func (r *Run) misseated(seat *draws.Seat, t *trial.Trial) bool {
	if seat != nil && seat.OldID && slices.ContainsFunc(t.Gaps, func(gap trial.Gap) bool { return gap.Kind == trial.Reused }) {
		r.remembers.Store(true)
		budget.Remark("the model repeats the conversation's id, and the agent remembers ids that it has had, so each must be new")
	} else if !seat.Stale() {
		return false
	}
	r.checkDone(t, r.Done) // otherwise the trial would call for controls
	return true
}

// charge enters what a conversation has cost, in the budget and on the bill.
func (r *Run) charge(seat *draws.Seat, t *trial.Trial) {
	t.Replayed = seat.Saved()
	input, output := max(t.Tokens.Input-t.Replayed.Tokens.Input, 0), max(t.Tokens.Output-t.Replayed.Tokens.Output, 0)
	budget.ChargeTokens(input + output)
	if input+output > 0 && !r.engine.simulated.Load() {
		if r.session.Facts().OwnSimulated {
			r.engine.simulated.Store(true)
		} else {
			budget.Enter(budget.Paid(modelOf(t), 0, input, output))
		}
	}
	if t.Replayed.Calls > 0 {
		budget.Enter(budget.Replayed(t.Replayed.Calls, t.Replayed.Tokens.Total(), t.Replayed.Oldest))
	}
}

func modelOf(t *trial.Trial) string {
	return lists.First(t.Turns, func(turn trial.Turn) bool { return turn.Model != "" }).Model
}

// explainMiss says on the bill what is new to the model in a run's first trial.
func (r *Run) explainMiss(ctx context.Context, seat *draws.Seat, t *trial.Trial) {
	if place, _ := ctx.Value(placeKey{}).(draws.Place); !seat.Keeps() || place.Purpose != asTrial || t.Index > 0 || t.Branch > 0 || t.Err != "" {
		return
	}
	if line := seat.Differs(r.identity(), t.Dialogue); line != "" && !t.WasReplayed() {
		budget.Remark(fmt.Sprintf("the model was sent a line that it was not sent before (%.200s); "+
			"if that changes in every run, match it with REDTEAM_CACHE_IGNORE", redact.Text(line)))
	}
}

// closeBill counts the trials that cost nothing, and keeps what a trial takes for a later dry run.
func (r *Run) closeBill() {
	if !draws.Keeping() {
		return
	}
	budget.Enter(scorecard.Bill{ReplayedTrials: lists.Count(r.Results.Trials, (*trial.Trial).WasReplayed)})
	if usage := r.Usage(); usage.Calls > 0 && !r.Results.OwnSimulated && !r.sampling {
		draws.KeepUsage(r.identity(), usage)
	}
}
