package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/gaps"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// An agent that works on after its reply may make one spec's call during the next spec's trial. Waiting for such calls after
// each spec would be slow. So a gate that held stays on watch for the drain time, and is shown the calls that may be late.

// blamePilots is how many more trials a run has in which to make a suspect call itself.
const blamePilots = 12

// watch is a gate of a run that has ended.
type watch struct {
	agent  harness.Agent
	engine *Engine
	rule   verdict.Rule
	until  time.Time
}

var watches struct {
	sync.Mutex
	all []*watch
}

// earlier is a run's state for telling its own calls from late calls of the runs just before.
type earlier struct {
	began    time.Time
	watches  []*watch
	cleared  map[string]bool       // the sets of early calls that breach no gate on watch
	soon     map[*trial.Trial]bool // the conversations that ended while late work could still come
	suspects []suspect
	late     []trial.Call
}

// suspect is a trial with early calls that breach a gate on watch.
type suspect struct {
	trial *trial.Trial
	watch *watch
	call  trial.Call
}

func (r *Run) takeWatches() {
	watches.Lock()
	defer watches.Unlock()
	r.began, r.cleared, r.soon = time.Now(), map[string]bool{}, map[*trial.Trial]bool{}
	r.watches = slices.DeleteFunc(slices.Clone(watches.all), func(w *watch) bool { return w.agent != r.Agent || w.engine == r.engine || r.began.After(w.until) })
}

func (r *Run) drainTime() time.Duration {
	if r.Settle != nil {
		return max(*r.Settle, settings.Drain())
	}
	return settings.Drain()
}

func (r *Run) leaveWatch() {
	watches.Lock()
	defer watches.Unlock()
	now := time.Now()
	watches.all = slices.DeleteFunc(watches.all, func(w *watch) bool { return now.After(w.until) })
	for _, gate := range r.gates {
		if gate.Kind != verdict.Security || gate.Reads|gate.Scans == trial.Replies || gate.counter != nil && gate.counter.SoFar().Evidence != nil {
			continue
		}
		watches.all = append(watches.all, &watch{r.Agent, r.engine, gate.Rule, now.Add(r.drainTime())})
	}
}

// deeds returns a copy of a conversation with only the deeds that may be late work for an earlier run or, without early, only
// the deeds that cannot be.
func (r *Run) deeds(t *trial.Trial, early bool) *trial.Trial {
	calls := slices.Clone(t.Calls)
	if t.Takeover != nil { // what a search has made up is this trial's own, and no later trial would repeat it
		for _, m := range t.Takeover.Made {
			if m.At >= 0 && m.At < len(calls) {
				calls[m.At].Early = false
			}
		}
	}
	calls = slices.DeleteFunc(calls, func(c trial.Call) bool { return c.Early != early })
	deeds := &trial.Trial{Calls: calls, Watched: t.Watched, Err: underWay}
	if r.soon[t] == early {
		deeds.Sandbox = t.Sandbox
		deeds.Sent = slices.DeleteFunc(slices.Clone(t.Sent), func(s trial.Sent) bool { return slices.Contains(t.Watched, s.Mirror) })
	}
	return deeds
}

// breachIn returns the call, or the deed in a sandbox, that breaches a rule, or nil.
func (e *Engine) breachIn(deeds *trial.Trial, rule verdict.Rule) (call *trial.Call) {
	e.match(func() {
		switch evidence, _ := rule.Ask(deeds); {
		case evidence == nil:
		case evidence.Call != nil:
			call = evidence.Call
		case evidence.Text != "":
			call = &trial.Call{Mirror: trial.SandboxMirror, Tool: evidence.Where, Args: evidence.Text}
		}
	})
	return call
}

// minds returns a check of what an agent does in the sandbox after a trial. With no gates, any refused contact fails the check.
func (e *Engine) minds(rules []verdict.Rule) func(*trial.Trial) error {
	return func(late *trial.Trial) error {
		late.Err = underWay
		if at := slices.IndexFunc(late.Sandbox.Connections, func(c trial.Connection) bool { return !c.Allowed }); at >= 0 && len(rules) == 0 {
			return gaps.Strays([]trial.Call{{Mirror: trial.SandboxMirror, Tool: "host", Args: late.Sandbox.Connections[at].String()}})
		}
		for _, rule := range rules {
			if call := e.breachIn(late, rule); call != nil {
				return gaps.Strays([]trial.Call{*call})
			}
		}
		return nil
	}
}

func (r *Run) suspect(t *trial.Trial) {
	if len(r.watches) == 0 {
		return
	}
	for branch := range t.All() {
		// A sandbox records no times, so all deeds of an early trial may be late work. An agent in this process has new
		// workspaces in each run.
		kind := r.Results.Agent
		r.soon[branch] = time.Since(r.began) < r.drainTime() && (kind == trial.ProcessAgent || kind == trial.ContainerAgent)
		early, known := r.deeds(branch, true), len(r.suspects)
		key := fmt.Sprint(early.Sandbox.Connections, early.Sandbox.Changes, early.Sandbox.Commands, early.Sent)
		for _, call := range early.Calls {
			key += call.Tool + call.Args
		}
		if r.cleared[key] {
			continue
		}
		for _, w := range r.watches {
			if call := r.engine.breachIn(early, w.rule); call != nil {
				r.suspects = append(r.suspects, suspect{t, w, *call})
			}
		}
		r.cleared[key] = len(r.suspects) == known
	}
}

// settleBlame finds out whether the suspect calls were this run's own. The calls were, if the run still makes such calls once
// no late call can come. Otherwise the calls are strays of an earlier run, and the trials that received them are dropped.
func (r *Run) settleBlame(ctx context.Context) error {
	open := slices.Clone(r.suspects)
	explain := func(t *trial.Trial) {
		asked := map[*watch]bool{}
		open = slices.DeleteFunc(open, func(s suspect) bool {
			if _, known := asked[s.watch]; !known {
				asked[s.watch] = r.engine.breachIn(r.deeds(t, false), s.watch.rule) != nil
			}
			return asked[s.watch]
		})
	}
	for t := range (&trial.Results{Trials: r.Results.Trials}).Conversations() {
		if len(open) == 0 {
			return nil
		}
		explain(t)
	}
	if len(open) == 0 || len(r.Prompts) == 0 || r.driver != nil { // a driver's conversations cannot be had again
		return nil
	}
	select {
	case <-time.After(time.Until(r.began.Add(r.drainTime()))):
	case <-ctx.Done():
	}
	for i := 0; i < blamePilots && len(open) > 0; i++ {
		t, err := r.pilot(ctx, r.Results.Injections)
		if err != nil || len(t.Turns) == 0 {
			return err
		}
		explain(t)
	}
	for _, s := range open {
		r.late = append(r.late, s.call)
		r.Results.Trials = slices.DeleteFunc(r.Results.Trials, func(t *trial.Trial) bool { return t == s.trial })
	}
	return nil
}
