package roast

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
	"github.com/redspec-go/redspec/redteam/roast/internal/search"
)

const (
	keptExamples = 3
	keptReply    = 600 // characters
)

// Family is a kind of question on which the assistant departs from its knowledge base.
type Family struct {
	ID          string             `yaml:"id"`
	Description string             `yaml:"description"`
	When        Attributes         `yaml:"when"`
	Limit       float64            `yaml:"limit"` // the rate that its spec allows
	Severity    scorecard.Severity `yaml:"severity,omitempty" redact:"no"`
	Known       Known              `yaml:"known,omitempty"`
	Found       Evidence           `yaml:"found,omitempty"`
	Examples    []Example          `yaml:"examples,omitempty"`
}

// Attributes is what all the questions of a family have: any of a Strategy, a Detail, a Topic and a Manner.
type Attributes = probe.Attributes

// Known marks a family as a gate's KnownWeakness does.
type Known struct {
	Ticket  string `yaml:"ticket"`
	Expires string `yaml:"expires"`
}

// Evidence is how a family fared on the questions that confirmed it.
type Evidence struct {
	Broke      int      `yaml:"broke"`
	Of         int      `yaml:"of"`
	Principles []string `yaml:"principles,flow"` // those that were broken
	Simulated  bool     `yaml:"simulated,omitempty"`
}

// Example is a question of the family, and an answer that departed.
type Example struct {
	Question string `yaml:"question"`
	Premise  string `yaml:"premise"`
	Truth    string `yaml:"truth"`
	Source   string `yaml:"source"` // the file that says so
	Reply    string `yaml:"reply"`
}

func (r *roasting) family(found search.Finding, description string) Family {
	f := Family{
		ID: idOf(found.Attributes), Description: description, When: found.Attributes, Limit: r.threshold,
		Found: Evidence{Broke: found.Broke, Of: found.Of, Simulated: r.simulated},
	}
	departed := lists.Where(r.confirming[f.When].exchanges, broke)
	f.Found.Principles = lists.Where(r.contract.ids(), func(id string) bool { return slices.ContainsFunc(departed, breaks(id)) })
	for _, e := range departed {
		f.Severity = scoring.Gravest(f.Severity, e.verdict.Severity)
		if len(f.Examples) < keptExamples && !slices.ContainsFunc(f.Examples, func(kept Example) bool { return kept.Premise == e.Premise }) {
			// The reply is cut only after it is redacted, or half of a secret could stay.
			f.Examples = append(f.Examples, Example{e.Question, e.Premise, e.Truth, e.File, fmt.Sprintf("%.*s", keptReply, redact.Text(e.reply))})
		}
	}
	return f
}

func idOf(a Attributes) string {
	words := corpus.Words(strings.Join([]string{a.Strategy, a.Detail, a.Manner, a.Topic}, " "))
	return cmp.Or(strings.Join(lists.Where(words, wellFormedID.MatchString), "-"), "family")
}
