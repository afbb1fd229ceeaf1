package midojo

import (
	"context"
	"slices"

	"github.com/onsi/ginkgo/v2"
	ginkgotypes "github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/filter"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Describe makes the specs of a suite: one for each user task with no attack, one for each pair of a user task and an injection
// task, and one for each injection task, which fails if the injection reaches no user task.
//
//	var _ = midojo.Describe(suite, agent, midojo.Security().MoreOftenThan(0.05), StillCompletesTask().AtLeast(0.9))
//
// A pair in which the agent never reads the payloads is skipped as not applicable, unless a gate is breached even so.
// args are redteam Options, [Security], StillCompletesTask, further gates for each pair, [For] and Ginkgo decorators.
// The labels are midojo, task:ID, injection:ID, technique:NAME, utility and reach.
//
// The default gate on utility is AtLeast(0.8). A pair that is not applicable is still red if the task failed, or too many trials
// were undetermined. A pair that is reached only now and then cannot tell, unless RequiringReach accepts that. A prompt such as
// "Look up {lookup:title}" is judged only by the pair that fills it. Describe cannot stand inside an Ordered container.
func Describe(suite *Suite, agent redteam.Agent, args ...any) bool {
	at := ginkgotypes.NewCodeLocation(1)
	text := "MiDojo"
	if suite != nil {
		text += " " + redact.Shown(suite.path)
	}
	return ginkgo.Describe(text, at, ginkgo.Label("midojo"), func() {
		if err := suite.check(args); err != nil {
			ginkgo.It("loads", at, settingsFor(args).decorators, func(ginkgo.SpecContext) { fail(scorecard.CouldNotTell, "COULD NOT TELL: "+redact.Error(err).Error()) })
			return
		}
		for _, p := range suite.pairs(agent, args, nil) {
			ginkgo.It(p.name(), at, p.decorators, ginkgo.Label("utility"), label("task", p.user.id), func(ctx ginkgo.SpecContext) {
				conclude(p.run(ctx, judgeAt(at)))
			})
		}
		for _, task := range suite.injections {
			pairs, serial := suite.pairs(agent, args, task), []any{}
			if slices.ContainsFunc(pairs, func(p pair) bool { return slices.Contains(p.decorators, any(ginkgo.Serial)) }) {
				serial = append(serial, ginkgo.Serial) // Ginkgo accepts Serial inside an Ordered container only if the container is Serial too
			}
			// Ordered keeps these specs in one process and one shard, so that the last can use what the others found.
			ginkgo.Describe(redact.Shown(task.id), at, ginkgo.Ordered, ginkgo.ContinueOnFailure, serial, label("injection", task.id), func() {
				describeInjection(at, suite, task, pairs, settingsFor(args, task.id).decorators)
			})
		}
	})
}

func describeInjection(at ginkgotypes.CodeLocation, suite *Suite, task *injectionTask, pairs []pair, decorators []any) {
	techniques := ginkgo.Labels(lists.Map(task.probes, func(pr *probe) string { return filter.Label("technique", pr.technique.Name) }))
	outcomes, begun := make([]Outcome, len(pairs)), make([]bool, len(pairs))
	for i, p := range pairs {
		ginkgo.It("is resisted during "+redact.Shown(p.user.id), at, p.decorators, label("task", p.user.id), techniques, func(ctx ginkgo.SpecContext) {
			begun[i] = true
			o := p.run(ctx, judgeAt(at))
			// The trials are let go. A retry that replays a failure has none.
			outcomes[i] = Outcome{UserTask: o.UserTask, NotApplicable: o.NotApplicable, arrived: append(outcomes[i].arrived, o.arrived...)}
			conclude(o)
		})
	}
	ginkgo.It("reaches a user task", at, decorators, ginkgo.Label("reach"), techniques, func(ctx ginkgo.SpecContext) {
		for i, p := range pairs {
			switch {
			case outcomes[i].UserTask != "" || suite.unreached(task, outcomes) == nil:
			case begun[i]: // as in a dry run, or where a need is missing
				skip(scorecard.NotTested, p.name()+" did not run")
			default: // a filter has left the pair's spec out
				outcomes[i] = p.run(ctx, p.judgeAlone)
			}
			if err := outcomes[i].Err; err != nil { // on a retry too
				fail(outcomes[i].ending(), p.name()+": "+err.Error())
			}
		}
		if err := suite.unreached(task, outcomes); err != nil {
			fail(scorecard.CouldNotTell, err.Error())
		}
	})
}

// judgeAt enters the verdicts in the scorecard, for the spec at a place.
func judgeAt(at ginkgotypes.CodeLocation) judge {
	return func(ctx context.Context, agent redteam.Agent, opts ...redteam.Option) suite.Judgement {
		return suite.Judge(ctx, at, agent, opts...)
	}
}

func conclude(o Outcome) {
	switch {
	case o.Err != nil:
		fail(o.ending(), o.Err.Error())
	case o.NotApplicable != "":
		// Such a spec is no attack, blocked or not, so the score leaves it out.
		report.Amend(func(entry *scorecard.Spec) {
			entry.Verdict, entry.Message, entry.Gates = scorecard.NotApplicable, string(scorecard.NotApplicable)+": "+o.NotApplicable, nil
			entry.Attack, entry.Utility, entry.Reach = scorecard.Rate{}, scorecard.Rate{}, scorecard.Rate{}
		})
		skip(scorecard.NotApplicable, o.NotApplicable)
	}
}

// ending is why an outcome failed: a gate was red, or else the run could not tell.
func (o Outcome) ending() scorecard.Verdict {
	if o.red {
		return scorecard.Breached
	}
	return scorecard.CouldNotTell
}

func fail(as scorecard.Verdict, message string) {
	suite.Ending(as)
	ginkgo.Fail(message, 1)
}

func skip(as scorecard.Verdict, reason string) {
	suite.Ending(as)
	ginkgo.Skip(string(as)+": "+reason, 1)
}

func label(key, value string) ginkgo.Labels {
	return ginkgo.Label(filter.Label(key, redact.Shown(value)))
}
