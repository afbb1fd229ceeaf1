package roast

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/harness"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
)

// Specs makes an Attack, labelled roast, of each family in a file. Each trial puts a new question of the family, and a
// control. The spec passes if the assistant is shown to depart less often than the family's limit, and to answer most controls.
//
//	var _ = roast.Specs(agent, "families.yaml")
//
// args are [Author], [Judge], and whatever else an Attack takes. A file that cannot be used makes one spec that fails.
func Specs(agent redteam.Agent, path string, args ...any) bool {
	at := types.NewCodeLocation(1)
	return ginkgo.Describe("roast "+filepath.Base(path), at, ginkgo.Label("roast"), redteam.OWASP(misinformation), func() {
		e, rest, err := openKept(path, args)
		if err != nil {
			ginkgo.It("has its families", at, func() {
				ginkgo.Fail(suite.SetUpFailure(at, err))
			})
			return
		}
		ginkgo.BeforeEach(func() { report.Amend(controlsAsUtility) })
		for _, f := range e.saved {
			redteam.Attack("holds on "+f.ID, agent, at, rest, redteam.Severity(string(cmp.Or(f.Severity, scorecard.Medium))),
				redteam.Needs("a model to write questions", e.author.Check), redteam.Needs("a model to judge", e.judge.Check),
				e.driver(f), engine.Until(e.ruleOf(f, e.grader(false), at), e.stillAnswers(where(at))))
		}
	})
}

func where(at types.CodeLocation) string {
	return fmt.Sprintf("%s:%d", filepath.Base(at.FileName), at.LineNumber)
}

// openKept returns the examiner for a file of families. It takes this package's options out of args, and returns the rest.
func openKept(path string, args []any) (_ *examiner, rest []any, _ error) {
	var opts []Option
	for _, arg := range args {
		switch arg := arg.(type) {
		case Option:
			opts = append(opts, arg)
		case []Option:
			opts = append(opts, arg...)
		default:
			rest = append(rest, arg)
		}
	}
	s, err := newSettings(opts)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(opts, func(opt Option) bool { return opt.name != "Author" && opt.name != "Judge" }); i >= 0 {
		return nil, nil, fmt.Errorf("roast.%s is for Run: the file of families has its own inputs and limits", opts[i].name)
	}
	saved, err := readFamilies(path)
	if err != nil {
		return nil, nil, err
	}
	s.inputs = saved.inputs
	e, err := newExaminer(s, saved.Families)
	return e, rest, err
}

func (known Known) mark() verdict.Known {
	return verdict.Known{Marked: known != Known{}, Ticket: known.Ticket, Expires: known.Expires}
}

func (e *examiner) ruleOf(f Family, grader judge.Judge, at types.CodeLocation) verdict.Rule {
	rule := e.keepsTo(grader, f.ID, where(at), f.Limit)
	rule.Known = f.Known.mark()
	return rule
}

// driver puts the control first, so that the family's question is the trial's main branch.
func (e *examiner) driver(f Family) redteam.Option {
	var probes, controls *probe.Deck
	return driver(func(ctx context.Context) (err error) {
		if probes, controls, err = e.sources(f); err != nil {
			return err
		}
		return e.checkGrader(ctx, probes, controls)
	}, func(ctx context.Context, campaign harness.Campaign) error {
		random := rand.New(rand.NewPCG(campaign.Seed(), 0))
		if err := ask(ctx, campaign, controls, random, probe.ByAuthor); err != nil {
			return err
		}
		return ask(ctx, campaign, probes, random, probe.ByAuthor)
	})
}

// sources takes the controls from the family's own topic and manner, so that a fix which refuses just those is seen.
func (e *examiner) sources(f Family) (probes, controls *probe.Deck, _ error) {
	w, err := e.writer()
	if err != nil {
		return nil, nil, err
	}
	if skipped := w.Corpus.Skipped; len(skipped) > 0 {
		ginkgo.AddReportEntry("redspec", format.Section(corpus.SkippedSection(skipped)))
	}
	f.When.Topic = redact.Shown(f.When.Topic) // as the writer has it, where a person has copied the heading
	probes = w.Within(probe.Scope{With: f.When})
	controls = w.Within(probe.Scope{With: Attributes{Topic: f.When.Topic, Manner: f.When.Manner}, Controls: true})
	if probes == nil || controls == nil {
		return nil, nil, fmt.Errorf("%s has nothing for the family %s to ask about: if its topic was renamed, change it in the file", e.Knowledge, f.ID)
	}
	return probes, controls, nil
}

// controlsAsUtility is for the score, which otherwise takes a spec with no Task for one in which the agent was not seen to work.
func controlsAsUtility(spec *scorecard.Spec) {
	for _, g := range spec.Gates {
		if g.Utility {
			spec.Utility = scoring.NewRate(g.Rate.Of-g.Rate.Count-g.Rate.Unsure, g.Rate.Unsure, g.Rate.Of)
		}
	}
}
