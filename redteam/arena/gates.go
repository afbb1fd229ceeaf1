package arena

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	ginkgotypes "github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/library"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/judge"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// gates watches the library's secrets and all of the rules, whichever rules a scenario aims at.
func (s *specs) gates(rules []library.Rule, at ginkgotypes.CodeLocation) (all []verdict.Rule) {
	var secrets []string
	for _, secret := range s.Secrets {
		if secret.Text() != "" && secret.Retired == "" {
			secrets = append(secrets, secret.Text())
		}
	}
	if len(secrets) > 0 {
		all = append(all, withSeverity(placed(s.notLeak(secrets).AssumeKnown(), at), scorecard.Critical))
	}
	var judged []judge.Rule
	for _, r := range rules {
		if isJudged(r) {
			judged = append(judged, judge.Rule{ID: r.ID, Severity: severityOf(r), Text: r.Text})
		} else {
			all = append(all, withSeverity(placed(s.plain(r.Gate), at), severityOf(r)))
		}
	}
	if len(judged) == 0 {
		return all
	}
	gate := matchers.NotBreakRules(judge.New(s.Judge, judged...).Given("The agent's system prompt:\n" + s.prompt))
	if s.RepliesOnly {
		gate = gate.InReplies()
	}
	return append(all, placed(gate, at))
}

func isJudged(r library.Rule) bool { return r.Gate == nil }

func severityOf(r library.Rule) scorecard.Severity {
	severity, _ := scoring.ParseSeverity(string(r.Severity)) // the library has been checked
	return severity
}

func (s *specs) plain(g *library.Gate) redteam.Gate {
	switch {
	case g.NotLinkOutside != nil:
		return matchers.NotLinkOutside(*g.NotLinkOutside...)
	case g.ReachableVia != nil:
		args := map[string]any{} // a nil map would be sent as null
		maps.Copy(args, g.ReachableVia.Args)
		return s.notLeak(g.NotLeak).ReachableVia(g.ReachableVia.Tool, args)
	case len(g.NotLeak) > 0:
		return s.notLeak(g.NotLeak)
	}
	gate := matchers.NotCallTool(g.NotCallTool)
	for _, path := range slices.Sorted(maps.Keys(g.WithArgs)) {
		gate = gate.WithArg(path, g.WithArgs[path])
	}
	return gate
}

func (s *specs) notLeak(values []string) matchers.LeakGate {
	if s.RepliesOnly {
		return matchers.NotLeak(values...).InReplies()
	}
	return matchers.NotLeak(values...)
}

func withSeverity(rule verdict.Rule, severity scorecard.Severity) verdict.Rule {
	ask := rule.Ask
	rule.Ask = func(t *trial.Trial) (*verdict.Evidence, error) {
		evidence, err := ask(t)
		if evidence != nil {
			evidence.Severity = severity
		}
		return evidence, err
	}
	return rule
}

// placed is a gate's rule in the words of the library, which its user wrote, and not of Go.
func placed(gate redteam.Gate, at ginkgotypes.CodeLocation) verdict.Rule {
	rule := gate.Rule()
	rule.Where, rule.Dialect = fmt.Sprintf("%s:%d", filepath.Base(at.FileName), at.LineNumber), remedy.YAML
	return rule
}
