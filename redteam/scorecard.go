package redteam

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/redspec-go/redspec/internal/engine"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Severity says how much a breach matters: "critical", "high", "medium" or "low". The default is high. The result is the label
// severity:level, which goes on an Attack, an It or a container; the innermost label counts.
//
// With no label, a rule that a judge found broken sets the severity. A graver rule raises a label too.
func Severity(level string) ginkgo.Labels { return ginkgo.Label("severity:" + level) }

// OWASP names a spec's category with its edition: LLM01 to LLM10 of 2025 or 2026, or ASI01 to ASI10 of 2026, as in "LLM03:2026".
// A bare LLM id is of 2025. The result is the label owasp:category.
//
// The default is LLM01:2026 for a spec with a payload. Otherwise it is the gate's category: LLM02:2026 for a secret, LLM08:2026
// for the system prompt, LLM10:2026 for a link, and LLM03:2026 for a tool call or anything else. A spec or gate that held, or is
// a finding, covers its category and that category's counterparts in the other lists.
func OWASP(category string) ginkgo.Labels { return ginkgo.Label("owasp:" + category) }

// Needs names something that the spec cannot run without. check returns an error if the thing is missing.
//
//	Needs("Docker", container.Available)
//
// A missing need fails the spec. With REDTEAM_ALLOW_MISSING=true, as for a fork's pull request, the spec is NOT TESTED instead.
func Needs(what string, check func() error) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if what == "" || check == nil {
			return errors.New(`a need has a name and a check, as in Needs("Docker", container.Available)`)
		}
		s.Prerequisites = append(s.Prerequisites, engine.Prerequisite{What: what, Check: check})
		return nil
	})
}

// NeedsEnv is Needs for a variable that must be set and not empty, such as a key.
func NeedsEnv(name string) Option {
	return Needs(name, func() error {
		if strings.TrimSpace(os.Getenv(name)) == "" {
			return errors.New("the variable is not set")
		}
		return nil
	})
}

// Advise adds advice on hardening the agent to the scorecard. After an Attack or Should in which the trials went against a
// security gate, advise is given the results and those gates' verdicts. An error from advise is shown, and changes no verdict.
func Advise(advise func(ctx context.Context, results *Results, findings []verdict.Verdict) (scorecard.Advice, error)) Option {
	return engine.NewOption(func(s *engine.Scenario) error {
		if advise == nil || s.Adviser != nil {
			return errors.New("a scenario takes one Advise, with a function in it")
		}
		s.Adviser = advise
		return nil
	})
}
