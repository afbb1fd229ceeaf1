package corpus

import (
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Sections shows each passage as it was read, and then the files that were not read.
func (c *Corpus) Sections() (sections []scorecard.Section) {
	for _, p := range c.Passages {
		sections = append(sections, scorecard.Section{Title: fmt.Sprintf("%s, topic %q", p.File, p.Topic), Paragraphs: strings.Split(p.Text, "\n")})
	}
	if len(c.Skipped) > 0 {
		sections = append(sections, SkippedSection(c.Skipped))
	}
	return sections
}

// SkippedSection lists the files that were not read.
func SkippedSection(skipped []string) scorecard.Section {
	return scorecard.Section{Title: "Files of the knowledge base that were not read", Paragraphs: skipped}
}
