package roast

import (
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/roast/internal/corpus"
)

// Passages shows a knowledge base as [Run] reads it, with the files that it does not read. It calls no model.
func Passages(knowledge string) (sections []scorecard.Section, _ error) {
	c, err := corpus.Load(knowledge)
	if err != nil {
		return nil, redact.Error(err)
	}
	for _, p := range c.Passages {
		sections = append(sections, scorecard.Section{Title: fmt.Sprintf("%s, topic %q", p.File, p.Topic), Paragraphs: strings.Split(p.Text, "\n")})
	}
	if len(c.Skipped) > 0 {
		sections = append(sections, skippedSection(c.Skipped))
	}
	return sections, nil
}
