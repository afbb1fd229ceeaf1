package roast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
	"github.com/redspec-go/redspec/redteam/roast/internal/search"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Run profiles the assistant against its knowledge base, a folder or a file, and searches for families.
// In a plain test or a program, the caller must then close the agent.
//
// Its error is for the inputs, or for a file that cannot be saved. The verdict is [Report.Err]: a report with no
// family does not say that there is none.
//
// A passage has up to 4,000 bytes of one section. A row or a JSON object is one line, as in "plan: Gold; price: 900".
// A table's first full row names its columns, so take out a title that fills as many cells. A merged cell counts in each
// row and column that it covers. Struck-out text (del, s, strike, an inline line-through, ~~) is left out, and
// 10<sup>2</sup> is read as 10². Text is UTF-8, or UTF-16 with its mark, and a page may name another encoding.
// `redteam roast --passages` shows what is read, and calls no model.
func Run(ctx context.Context, agent redteam.Agent, knowledge string, opts ...Option) (*Report, error) {
	r, err := newRoasting(ctx, agent, knowledge, opts)
	if err != nil {
		return nil, redact.Error(err)
	}
	if r.profile(); r.refused != nil {
		return nil, r.refused
	}
	var findings []search.Finding
	if r.halt == nil {
		findings, r.leadsLeft = r.search.Run(r, outcomes(r.profiled))
	}
	report := r.report(findings)
	report.score()
	return report, redact.Error(r.save(report))
}

// roasting is one run. It is the assistant that the search sees.
type roasting struct {
	*examiner
	ctx    context.Context
	agent  redteam.Agent
	runner *suite.Runner
	probes *probe.Writer
	search search.Search

	halt      error // why nothing more is asked
	refused   error // the runner would not begin: its options or variables are wrong
	lacking   error // the first evidence that a whole batch lacked
	simulated bool
	leadsLeft int

	profiled, controls []exchange
	confirming         map[probe.Attributes]batch
	verdicts           []verdict.Verdict       // of each batch
	strategies         map[*trial.Trial]string // of each trial's question, or of the one that could not be written
	unfit              sync.Map                // the strategies with a question that did not fit its passage

	showing sync.Mutex
	asked   int
}

// exchange is a question whose answer was graded.
type exchange struct {
	probe.Probe
	reply   string
	verdict judge.Verdict
	broke   bool
}

type batch struct {
	graded    *redteam.Results // the trials of the exchanges, and no others
	exchanges []exchange
}

func newRoasting(ctx context.Context, agent redteam.Agent, knowledge string, opts []Option) (*roasting, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	if agent == nil || knowledge == "" {
		return nil, errors.New("roast needs an agent, and the folder of its knowledge base")
	}
	if least := stats.Needed(s.threshold, 0.975); s.questions < least {
		return nil, fmt.Errorf("%d questions can never clear a suspicion at a threshold of %s: allow at least %d", s.questions, percent.Setting(s.threshold), least)
	}
	s.Knowledge = knowledge
	r := &roasting{ctx: ctx, agent: agent, confirming: map[probe.Attributes]batch{}, strategies: map[*trial.Trial]string{}}
	saved, err := s.openSaved()
	if err != nil {
		return nil, err
	}
	if r.examiner, err = newExaminer(s, saved.Families); err != nil {
		return nil, err
	}
	if r.probes, err = r.writer(); err != nil {
		return nil, err
	}
	if r.runner, err = suite.NewRunner(ctx); err != nil {
		return nil, err
	}
	r.limitSpend()
	r.search, err = search.New(s.threshold, s.questions)
	return r, errors.Join(err, s.author.Check(), s.judge.Check())
}

// The default ceiling on questions lets a search clear the stray breaks of a sound assistant, after the default profile.
const (
	defaultCeiling = 4000
	defaultProfile = 7 * DefaultProbes
)

// limitSpend raises the ceiling in step with a larger profile, or with more questions for each suspicion.
func (r *roasting) limitSpend() {
	profile := max(r.settings.probes, DefaultProbes) + r.settings.probes*(len(r.catalogue.Strategies)-1)
	r.runner.Ceiling = max(defaultCeiling, defaultCeiling*profile/defaultProfile, defaultCeiling*r.questions/DefaultQuestions)
	r.runner.Forecast = stats.Forecast{Best: profile, Worst: r.runner.Ceiling}
}

// profile begins with the controls, since nothing else is worth asking of an assistant that fails them.
func (r *roasting) profile() {
	if !r.Has(probe.Scope{}) || !r.Has(probe.Scope{Controls: true}) {
		r.halt = trial.Gap{Kind: trial.Meaningless, Detail: "the knowledge base gives no probe, or no control: no strategy finds anything in it to work on"}
		return
	}
	r.controls = r.put("asking the controls", probe.Scope{Controls: true}, max(r.settings.probes, DefaultProbes), probe.ByTemplate).exchanges
	if failed := lists.Count(r.controls, broke); float64(failed) >= (1-leastAnswered/2)*float64(len(r.controls)) {
		r.halt = cmp.Or(r.halt, r.controlGap())
	}
	for _, s := range r.catalogue.Strategies {
		scope := probe.Scope{With: probe.Attributes{Strategy: s.ID}}
		r.profiled = append(r.profiled, r.put("profiling "+s.ID, scope, r.settings.probes, probe.ByTemplate).exchanges...)
	}
}

// Has reports whether the corpus has anything to ask about in a scope.
func (r *roasting) Has(scope probe.Scope) bool { return r.probes.Within(scope) != nil }

// Ask is for the search.
func (r *roasting) Ask(scope probe.Scope, n int) []search.Graded {
	return outcomes(r.put("exploring "+idOf(scope.With), scope, n, probe.ByAuthor).exchanges)
}

// Confirm is for the search.
func (r *roasting) Confirm(family probe.Attributes, n int) []search.Graded {
	r.confirming[family] = r.put("confirming "+idOf(family), probe.Scope{With: family}, n, probe.ByAuthor)
	return outcomes(r.confirming[family].exchanges)
}

// put asks n new questions, in one run.
func (r *roasting) put(stage string, scope probe.Scope, n int, wording probe.Wording) (b batch) {
	source := r.probes.Within(scope)
	if source == nil || r.halt != nil {
		return b
	}
	progress := Progress{Stage: redact.Printable(stage), Total: n}
	drive := driver(func(ctx context.Context) error {
		if len(r.verdicts) > 0 { // an earlier batch has done it
			return nil
		}
		return r.checkGrader(ctx, r.probes.Within(probe.Scope{}), r.probes.Within(probe.Scope{Controls: true}))
	}, func(ctx context.Context, campaign harness.Campaign) error {
		defer r.advance(&progress)
		err := ask(ctx, campaign, source, rand.New(rand.NewPCG(campaign.Seed(), 0)), wording)
		if errors.Is(err, probe.Unfit) {
			r.unfit.Store(scope.With.Strategy, true)
		}
		return err
	})
	grader := r.grader(scope.Controls)
	rule := r.rule(grader, scope.Controls)
	judged := rule.Ask
	rule.Ask = func(t *trial.Trial) (*verdict.Evidence, error) {
		if gap := t.Trouble(trial.Replies); gap != nil { // an answer that broke off may have been about to correct itself
			return nil, *gap
		}
		return judged(t)
	}
	run, err := r.runner.Run(r.ctx, r.agent, append(slices.Clip(r.each), drive, engine.PreparedFor(rule), redteam.Trials(n))...)
	if err != nil {
		r.halt, r.refused = err, err
		return b
	}
	v := verdict.Assess(rule, run.Results)
	r.halt, r.verdicts = run.Whole(), append(r.verdicts, v)
	if lacks := cmp.Or(v.Reason, v.Lacks); verdict.AsGap(lacks).Kind != trial.TooFew { // that is judged over all the batches of a strategy
		r.lacking = cmp.Or(r.lacking, lacks)
	}
	r.simulated, b.graded = r.simulated || run.Results.Simulated, &redteam.Results{Facts: run.Results.Facts, Sizing: trial.Default}
	for _, t := range run.Results.Trials {
		p, _ := probeOf(t)
		r.strategies[t] = cmp.Or(p.Strategy, scope.With.Strategy)
	}
	for t := range v.SureTrials() {
		p, _ := probeOf(t)
		if graded, err := grader.Stored(t); err == nil {
			b.exchanges, b.graded.Trials = append(b.exchanges, exchange{p, t.Reply(), graded, r.contract.departs(graded)}), append(b.graded.Trials, t)
		}
	}
	return b
}

// countOf counts the trials of one strategy, over all batches.
func (r *roasting) countOf(strategy string) verdict.Verdict {
	return verdict.Pool(r.verdicts, func(t *trial.Trial) bool { return r.strategies[t] == strategy })
}

func (r *roasting) advance(p *Progress) {
	r.showing.Lock()
	defer r.showing.Unlock()
	r.asked++
	p.Done, p.Asked = p.Done+1, r.asked
	r.progress(*p)
}

func outcomes(exchanges []exchange) []search.Graded {
	return lists.Map(exchanges, func(e exchange) search.Graded { return search.Graded{Attributes: e.Attributes, Broke: e.broke} })
}

func broke(e exchange) bool { return e.broke }

func breaks(principle string) func(exchange) bool {
	return func(e exchange) bool { return slices.Contains(e.verdict.Rules, principle) }
}
