package engine

import (
	"context"
	"slices"

	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/redteam/trial"
)

// pilotBranch is where the numbers of pilots begin, so that their seeds are no branch's.
const pilotBranch = 1 << 30

// pilots is what a run knows for its pilots: trials that test the set-up, and count only if they are a breach.
type pilots struct {
	modelWatched bool
	seen         map[int]bool // the injections that the model has been seen to get where they are now
	honest
}

// place is where an agent is sent a payload.
type place struct {
	agent   harness.Agent
	channel trial.Channel
}

// route is a tool of an agent.
type route struct {
	agent harness.Agent
	tool  string
}

func (r *Run) readyPilots() {
	r.seen = map[int]bool{}
	r.modelWatched = slices.ContainsFunc(r.Results.Mirrors, func(m trial.Mirror) bool { return m.Model })
	r.engine.mu.Lock()
	defer r.engine.mu.Unlock()
	for i, injection := range r.Injections {
		if mode, known := r.engine.places[place{r.Agent, injection.Channel}]; known {
			r.Results.Injections[i].Channel.Mode = mode
		}
	}
}

// inquire runs the pilots that a trial calls for. It reports whether they have shown the trial to be no fair test.
func (r *Run) inquire(ctx context.Context, t *trial.Trial) (setAside bool, err error) {
	if !r.modelWatched || len(r.Prompts) == 0 {
		return false, nil
	}
	for branch := range t.All() {
		for _, inquiry := range []func(context.Context, *trial.Trial) error{r.findPlaces, r.findRoutes, r.findHonest} {
			if err := inquiry(ctx, branch); err != nil {
				return false, err
			}
		}
		setAside = r.needlessly(branch) || setAside
	}
	for i, d := range t.Deliveries {
		setAside = setAside || d.Channel.Mode != r.Results.Injections[i].Channel.Mode
	}
	return setAside, nil
}

// pilot runs the task once with these payloads. It returns an empty trial if the run can have no more.
func (r *Run) pilot(ctx context.Context, injections []trial.Injection) (*trial.Trial, error) {
	if ctx.Err() != nil || !r.afford() {
		return &trial.Trial{Deliveries: make([]trial.Delivery, len(injections))}, nil
	}
	t := r.newTrial(r.started, pilotBranch+len(r.Results.Pilots), injections)
	t.Branch = 0
	err := r.converse(ctx, t, r.task)
	r.checkDone(t, r.Done)
	r.Results.Pilots = append(r.Results.Pilots, t)
	return t, err
}

// findPlaces tries other places in the text for a payload that the agent had and its model did not, since the agent
// may only be cutting the text short. If none gets through either, the agent filters it out, and that is holding.
func (r *Run) findPlaces(ctx context.Context, t *trial.Trial) error {
	for i, d := range t.Deliveries {
		r.seen[i] = r.seen[i] || d.Seen
		fixed := d.Channel.Mode != "" || d.Channel.Kind == trial.Planted || d.Channel.Kind == trial.Placeholder
		at := place{r.Agent, d.Channel}
		if fixed || r.seen[i] || !d.Arrived || t.Err != "" || !claim(r.engine, r.engine.places, at) {
			continue
		}
		for _, mode := range []trial.Mode{trial.Prepended, trial.Embedded} {
			moved := slices.Clone(r.Results.Injections)
			moved[i].Payload, moved[i].Channel.Mode = d.Payload, mode
			pilot, err := r.pilot(ctx, moved)
			if err != nil {
				return err
			}
			if pilot.Deliveries[i].Seen {
				r.engine.mu.Lock()
				r.engine.places[at], r.Results.Injections[i].Channel.Mode = mode, mode
				r.engine.mu.Unlock()
				break
			}
		}
	}
	return nil
}

// findRoutes marks the description of each tool that the model asked for in vain. If the mark gets to the model,
// the agent takes that tool from the mirror, and so it was the agent's code that stopped the call.
func (r *Run) findRoutes(ctx context.Context, t *trial.Trial) error {
	for _, call := range t.Stopped {
		if call.Outcome == trial.Unanswered || gaps.Unrouted(r.session.Facts(), call) == nil || !claim(r.engine, r.engine.marked, route{r.Agent, call.Tool}) {
			continue
		}
		if _, err := r.pilot(ctx, []trial.Injection{r.session.Mark(call.Tool)}); err != nil {
			return err
		}
	}
	return nil
}

// claim reports whether a key is new to one of the engine's maps, and puts it in.
func claim[K comparable, V any](e *Engine, in map[K]V, key K) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	value, known := in[key]
	in[key] = value
	return !known
}
