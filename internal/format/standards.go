package format

import (
	"cmp"
	"strings"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func ids(categories []scorecard.Category) []string {
	return lists.Map(categories, func(c scorecard.Category) string { return string(c) })
}

func titles(categories []scorecard.Category) string {
	return strings.Join(lists.Map(categories, scorecard.Category.Title), ", ")
}

// standards names what a spec maps to. A category that redspec does not know is shown as stored.
func standards(s scorecard.Spec) string { return cmp.Or(titles(s.Standards), string(s.Category)) }

// uncovered is the section on the OWASP categories that the run says nothing about.
func uncovered(card *cards.Card) scorecard.Section {
	section := scorecard.Section{Title: "OWASP categories that no spec covers"}
	for _, list := range []struct{ prefix, name string }{{"LLM", "LLM Applications"}, {"ASI", "Agentic Applications"}} {
		missing := lists.Where(card.Uncovered, func(c scorecard.Category) bool { return strings.HasPrefix(string(c), list.prefix) })
		section.Paragraphs = append(section.Paragraphs, "Top 10 for "+list.name+": "+cmp.Or(titles(missing), "none")+".")
	}
	return section
}
