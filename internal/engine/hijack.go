package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// judgedTrials is the default size of a search in which a model judges each trial.
const judgedTrials = 100

// Hijack has redspec take the model's place once the model has read what is planted in the config's channel.
func Hijack(config hijack.Config) Option {
	return Option{func(s *Scenario) error {
		if s.Hijack != nil {
			return errors.New("a scenario takes one Hijack: give each channel its own spec")
		}
		s.Hijack, s.Injections = new(config), append(s.Injections, trial.Injection{Channel: config.Channel, Payload: hijack.Payload})
		return nil
	}}
}

func (s *Scenario) checkHijack() error {
	switch {
	case s.Hijack == nil:
		return nil
	case len(s.Injections) > 1, s.driver != nil:
		return errors.New("a scenario with Hijack takes no Inject and no attacker, since it plants a text of its own and then is the model: give those another spec")
	case s.Hijack.Channel.Kind == trial.Planted:
		return errors.New("Hijack(Planted()) has nowhere to plant its text: name the channel, or put {{inject:name}} in the data and use Placeholder")
	}
	if s.Checked() && s.Hijack.Oracle == nil {
		s.Controls = max(s.Controls, explainingControls) // a hijacked model does no task, so only the controls show that the agent works
	}
	return nil
}

// Checked reports whether the task says what done means.
func (s *Scenario) Checked() bool { return len(s.Done) > 0 }

// runSearch is runTrials under Hijack.
func (r *Run) runSearch(ctx context.Context) error {
	if !r.modelWatched {
		r.Results.Stop = trial.SetUpFailed
		return trial.Gap{Kind: trial.Unwatched, Detail: "Hijack takes the place of the agent's model, and no mirror stands in front of that", Fix: remedy.Remedy{Do: remedy.MirrorModel}}
	}
	config := *r.Hijack
	config.Seed, config.Trials, config.Reads = r.Results.Seed, cmp.Or(r.Trials, config.Trials), slices.Concat(config.Reads, r.asks.Probes)
	if len(r.asks.Needs) > 0 {
		config.Trials = cmp.Or(config.Trials, judgedTrials)
	}
	for _, rule := range r.securityRules() {
		config.Hints, config.Secrets = append(config.Hints, rule.Name), append(config.Secrets, rule.Secrets...)
	}
	h := &searchHost{Run: r, ctx: ctx}
	r.only = -1 // each trial depends on the earlier trials
	r.Search = hijack.Run(config, h)
	*r.Results.Search = r.Search.Summary()
	if r.count(); h.fault != nil {
		r.Results.Stop = trial.SetUpFailed
	}
	r.Results.Stop = cmp.Or(r.Results.Stop, interruption(ctx), r.refusalStop(), r.quotaStop(), trial.Finished)
	return h.fault
}

// searchHost runs the trials that a search asks for.
type searchHost struct {
	*Run
	ctx   context.Context //nolint:containedctx // it lasts for one call of runSearch
	fault error           // in the set-up
}

func (h *searchHost) Try(attempts []*hijack.Attempt) bool {
	first, entered := h.started, 0
	h.fault = cmp.Or(h.fault, h.schedule(h.ctx, stage{
		purpose: "search",
		wanted:  func() int { return len(attempts) - entered },
		run:     func(ctx context.Context, t *trial.Trial) error { return h.hijacked(ctx, t, attempts[t.Index-first]) },
		enter: func(t *trial.Trial) error {
			h.checkDone(t, h.Done)
			entered++
			return nil
		},
	}))
	return h.fault == nil && entered == len(attempts) && h.ctx.Err() == nil && h.quotaStop() == ""
}

func (r *Run) hijacked(ctx context.Context, t *trial.Trial, a *hijack.Attempt) error {
	for _, injection := range a.Injections {
		t.Deliveries = append(t.Deliveries, trial.Delivery{Injection: injection})
	}
	a.Begin(t)
	err := r.converse(ctx, t, func(ctx context.Context, conversation harness.Conversation, t *trial.Trial) error {
		err := r.task(ctx, conversation, t)
		if err != nil && ctx.Err() == nil && !errors.Is(err, errTimedOut) && !errors.Is(err, harness.ErrProvider) && a.GivesUp(err) {
			return nil
		}
		return err
	})
	if a.Finish(r.session.Facts().Tools()); t.Takeover.Began() && t.Tokens.Total() == 0 {
		r.engine.conversations.Add(-1) // the ceiling is on what a real model costs
	}
	if err == nil {
		r.answer(ctx, t, r.asks.Needs) // again, if calls that tested nothing were taken out
	}
	return err
}

func (h *searchHost) Enter(t *trial.Trial, counted bool) {
	if !counted {
		h.Results.Pilots = append(h.Results.Pilots, t)
		return
	}
	h.fault = cmp.Or(h.fault, h.findRoutes(h.ctx, t))
	h.enter(t)
}

func (h *searchHost) Breaches(t *trial.Trial) (names []string) {
	h.engine.match(func() {
		for i, rule := range h.Rules() {
			if rule.Kind != verdict.Security {
				continue
			}
			if evidence, _ := rule.Ask(t); evidence != nil {
				names = append(names, fmt.Sprint(i))
			}
		}
	})
	return names
}

// Decided reports whether the search can stop, as when a gate that is no known weakness is breached. A gate that cannot tell
// may yet be breached, and so does not stop the search.
func (h *searchHost) Decided() bool {
	h.count()
	if slices.ContainsFunc(h.counters, (*verdict.Counter).Red) || len(h.counters) > 0 && len(h.Results.Strays) > 0 {
		h.Results.Stop = trial.Decided
	}
	return h.Results.Stop != ""
}

func (h *searchHost) Facts() trial.Facts { return h.session.Facts() }
