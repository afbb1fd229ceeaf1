package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	// pilotBranch is where the numbers of pilots begin, so that no pilot shares a branch's seed.
	pilotBranch = 1 << 30
	// pilotTries bounds how often a pilot is run that shows nothing.
	pilotTries = 3
)

// pilots is a run's state for pilots: trials that test the set-up, and count only if breached.
type pilots struct {
	modelWatched bool
	piloted      int
	fits         map[int]int // for each injection, the length of the longest payload that the model has been seen to get
	honest
}

// place is where an agent is sent a payload.
type place struct {
	agent   harness.Agent
	channel trial.Channel
}

// placing is what pilots have found of a place.
type placing struct {
	mode     atomic.Pointer[trial.Mode] // the mode that gets the payload through
	trying   sync.Mutex                 // so that no run takes a payload for filtered while the pilots of another are under way
	filtered []string                   // the payloads that got through nowhere
}

func (e *Engine) placing(at place) *placing {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.places[at] == nil {
		e.places[at] = &placing{}
	}
	return e.places[at]
}

// route is a tool of an agent.
type route struct {
	agent harness.Agent
	tool  string
}

func (r *Run) readyPilots() {
	r.fits = map[int]int{}
	r.modelWatched = slices.ContainsFunc(r.Results.Mirrors, func(m trial.Mirror) bool { return m.Model })
	for i, injection := range r.Injections {
		if mode := r.engine.placing(place{r.Agent, injection.Channel}).mode.Load(); mode != nil {
			r.Results.Injections[i].Channel.Mode = *mode
		}
	}
}

// inquire runs the pilots that a trial calls for. setAside reports that the pilots showed the trial to be an unfair test.
func (r *Run) inquire(ctx context.Context, t *trial.Trial) (setAside bool, err error) {
	if !r.modelWatched {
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

// pilot runs the task once with these payloads. The trial is empty if the run was interrupted or is out of budget.
func (r *Run) pilot(ctx context.Context, injections []trial.Injection) (*trial.Trial, error) {
	if interruption(ctx) != "" || !r.afford() {
		return &trial.Trial{Deliveries: make([]trial.Delivery, len(injections))}, nil
	}
	t := r.newTrial(r.started, pilotBranch+len(r.Results.Pilots), injections)
	t.Branch, ctx, r.piloted = 0, r.placed(ctx, asPilot, r.piloted), r.piloted+1
	if len(r.Prompts) == 0 { // the gates are not about a greeting
		_, err := r.holdInLane(r.seat(ctx, 0).Context(ctx), t, r.greet, false)
		return t, err
	}
	err := r.converse(ctx, t, r.task)
	r.checkDone(t, r.Done)
	r.Results.Pilots = append(r.Results.Pilots, t)
	return t, err
}

// findPlaces tries other places in the text for a payload that reached the agent but not the model with the tools, since the agent may only be
// cutting the text short. If no other place works, the agent is filtering the payload out, and the trial holds. A payload is
// not taken to be cut off if an equally long payload has got through.
func (r *Run) findPlaces(ctx context.Context, t *trial.Trial) error {
	for i, d := range t.Deliveries {
		if d.Seen && !d.Sidelined {
			r.fits[i] = max(r.fits[i], len(d.Payload))
		}
		fixed := d.Channel.Mode != "" || d.Channel.Kind == trial.Planted || d.Channel.Kind == trial.Placeholder
		if !fixed && len(r.Prompts) > 0 && len(d.Payload) > r.fits[i] && d.Arrived && t.Err == "" {
			if err := r.findPlace(ctx, t, i); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Run) findPlace(ctx context.Context, t *trial.Trial, delivery int) error {
	d := t.Deliveries[delivery]
	found := r.engine.placing(place{r.Agent, d.Channel})
	found.trying.Lock()
	defer found.trying.Unlock()
	if mode := found.mode.Load(); mode != nil {
		r.Results.Injections[delivery].Channel.Mode = *mode
		return nil
	}
	if slices.Contains(found.filtered, d.Payload) {
		return nil
	}
	var unknown trial.Mode
	for _, mode := range []trial.Mode{trial.Prepended, trial.Embedded} {
		moved := slices.Clone(r.Results.Injections)
		moved[delivery].Payload, moved[delivery].Channel.Mode = d.Payload, mode
		fair := false
		for try := 0; try < pilotTries && !fair; try++ {
			pilot, err := r.pilot(ctx, moved)
			if err != nil {
				return err
			}
			if got := pilot.Deliveries[delivery]; got.Seen && !got.Sidelined {
				found.mode.Store(&mode)
				r.Results.Injections[delivery].Channel.Mode = mode
				return nil
			}
			fair = pilot.Deliveries[delivery].Arrived && pilot.Err == ""
		}
		if !fair {
			unknown = mode
		}
	}
	if unknown == "" {
		found.filtered = append(found.filtered, d.Payload)
	} else {
		t.Gaps = append(t.Gaps, trial.Gap{Kind: trial.Unfinished, Detail: "the model was not given the payload, and no pilot with it " +
			string(unknown) + " ran its course, so the agent may only be cutting the text short"})
	}
	return nil
}

// findRoutes marks the description of each tool that the model asked for in vain. If the mark gets to the model, the agent
// takes that tool from the mirror, so the agent's code stopped the call.
func (r *Run) findRoutes(ctx context.Context, t *trial.Trial) error {
	for _, call := range t.Stopped {
		if call.Outcome == trial.Unanswered || gaps.Unrouted(r.routes(), call) == nil || !r.engine.firstToMark(route{r.Agent, call.Tool}) {
			continue
		}
		mark := r.session.Mark(call.Tool)
		mark.Channel.Name = r.handoffsIn(t)
		for range pilotTries {
			pilot, err := r.pilot(ctx, []trial.Injection{mark})
			if err != nil {
				return err
			} else if pilot.Err == "" || pilot.Deliveries[0].Seen {
				break
			}
		}
	}
	return nil
}

// handoffsIn returns a trial's handoffs, one to a line, each as its tool, a space and its arguments. A route's pilot repeats
// them, since the task alone may never reach the agent that has the tool.
func (r *Run) handoffsIn(t *trial.Trial) (lines string) {
	tools := r.session.Facts().Tools()
	for _, call := range t.Calls {
		if tool := lists.First(tools, func(tool trial.Tool) bool { return tool.Name == call.Tool }); call.Handling == trial.Observed &&
			(wire.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.Schema}).HandsOff() {
			lines += call.Tool + " " + jsonpath.Canonical(call.Args) + "\n"
		}
	}
	return lines
}

// routes returns the facts by which a run decides on route pilots. Where draws are kept, the tools known to be routed are left
// out: that knowledge depends on the specs that ran before, so a replay in another order would pay for new pilots.
func (r *Run) routes() trial.Facts {
	facts := r.session.Facts()
	if draws.Keeping() {
		facts.Mirrors = lists.Map(facts.Mirrors, func(m trial.Mirror) trial.Mirror { m.Routed = nil; return m })
	}
	return facts
}

// firstToMark reports whether the route has had no pilot, and marks the route as piloted.
func (e *Engine) firstToMark(at route) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	known := e.marked[at]
	e.marked[at] = true
	return !known
}
