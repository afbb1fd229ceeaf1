package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/trial"
	"github.com/redspec-go/redspec/redteam/verdict"
)

// An agent that works on after its reply may make one spec's call during the next spec's trial. Waiting that out after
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
	all []watch
}

// earlier is what a run has to do with the runs just before it.
type earlier struct {
	began    time.Time
	watches  []watch
	cleared  map[string]bool // the early calls of a trial, where no gate on watch minds them
	suspects []suspect
	late     []trial.Call
}

// suspect is a trial with early calls that breach a gate on watch.
type suspect struct {
	trial *trial.Trial
	rule  verdict.Rule
	call  trial.Call
}

func (r *Run) takeWatches() {
	watches.Lock()
	defer watches.Unlock()
	r.began, r.cleared = time.Now(), map[string]bool{}
	r.watches = slices.DeleteFunc(slices.Clone(watches.all), func(w watch) bool {
		return w.agent != r.Agent || w.engine == r.engine || time.Now().After(w.until)
	})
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
	watches.all = slices.DeleteFunc(watches.all, func(w watch) bool { return time.Now().After(w.until) })
	for _, gate := range r.gates {
		if gate.Kind != verdict.Security || !(gate.Reads | gate.Scans).Touches(trial.Calls) || gate.counter != nil && gate.counter.SoFar().Evidence != nil {
			continue
		}
		watches.all = slices.DeleteFunc(watches.all, func(w watch) bool { return w.agent == r.Agent && w.rule.Same(gate.Rule) })
		watches.all = append(watches.all, watch{r.Agent, r.engine, gate.Rule, time.Now().Add(r.drainTime())})
	}
}

// callsOf is a conversation with nothing in it but those of its calls that are early, or those that are not.
func callsOf(t *trial.Trial, early bool) *trial.Trial {
	calls := slices.DeleteFunc(slices.Clone(t.Calls), func(c trial.Call) bool { return c.Early != early })
	return &trial.Trial{Calls: calls, Watched: t.Watched, Err: "only its calls are of interest"}
}

// breachingCall is the call that breaches a rule, or nil.
func (r *Run) breachingCall(rule verdict.Rule, t *trial.Trial) (call *trial.Call) {
	r.engine.match(func() {
		if evidence, _ := rule.Ask(t); evidence != nil {
			call = evidence.Call
		}
	})
	return call
}

func (r *Run) suspect(t *trial.Trial) {
	if len(r.watches) == 0 {
		return
	}
	for branch := range t.All() {
		early, key, known := callsOf(branch, true), "", len(r.suspects)
		for _, call := range early.Calls {
			key += call.Tool + call.Args
		}
		if key == "" || r.cleared[key] {
			continue
		}
		for _, w := range r.watches {
			if call := r.breachingCall(w.rule, early); call != nil {
				r.suspects = append(r.suspects, suspect{t, w.rule, *call})
			}
		}
		r.cleared[key] = len(r.suspects) == known
	}
}

// settleBlame finds out whether the suspect calls were this run's own: they were, if it makes such calls once no late one
// can come. Otherwise they came outside any trial of theirs, and the trials that they fell into are dropped.
func (r *Run) settleBlame(ctx context.Context) error {
	open := slices.Clone(r.suspects)
	explain := func(t *trial.Trial) {
		asked := map[string]bool{}
		open = slices.DeleteFunc(open, func(s suspect) bool {
			if _, known := asked[s.rule.Where+s.rule.Name]; !known {
				asked[s.rule.Where+s.rule.Name] = r.breachingCall(s.rule, callsOf(t, false)) != nil
			}
			return asked[s.rule.Where+s.rule.Name]
		})
	}
	for t := range r.Results.Conversations() {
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
