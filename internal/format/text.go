package format

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// shownQuiet is how many specs that need no attention a terminal shows.
const shownQuiet = 40

// Text writes the summary for a terminal.
func Text(w io.Writer, card *cards.Card) error {
	var out strings.Builder
	fmt.Fprintf(&out, "Scorecard of %s\n", Headline(card))
	for _, line := range totals(card) {
		fmt.Fprintf(&out, "  %s\n", line)
	}
	if card.Score.Attacks > 0 && len(card.Uncovered) > 0 {
		fmt.Fprintf(&out, "  no spec covers: %s\n", strings.Join(ids(card.Uncovered), " "))
	}
	for _, n := range notices(card) {
		fmt.Fprintf(&out, "  %s: %s\n", n.Word, redact.OneLine(n.Text))
	}

	specs, quiet := pressing(card), 0
	rows := [][]string{append(slices.Clone(specColumns), "Spec")}
	var remarks []string
	for _, s := range specs {
		if !notable(s) {
			if quiet++; quiet > shownQuiet {
				continue
			}
		}
		rows = append(rows, append(specCells(s), s.Name))
		// Ginkgo has explained the failures, but not the messages of specs that did not fail.
		if !s.Failed && s.Message != "" && s.Verdict != scorecard.NotRun {
			remarks = append(remarks, fmt.Sprintf("%s: %s", redact.OneLine(s.Name), why(s)))
		}
		for _, t := range tips(s.Advice) {
			remarks = append(remarks, redact.OneLine(fmt.Sprintf("%s: %s: %s", s.Name, t.Heading, t.Text)))
		}
	}
	if len(specs) > 0 {
		out.WriteString("\n" + columns(rows))
	}
	if quiet > shownQuiet {
		fmt.Fprintf(&out, "  (and %d more that need no attention)\n", quiet-shownQuiet)
	}
	if anyEarly(specs) {
		fmt.Fprintf(&out, "  %s\n", earlyNote)
	}
	if len(remarks) > 0 {
		fmt.Fprintf(&out, "\n  - %s\n", strings.Join(remarks, "\n  - "))
	}
	for _, section := range sections(card) {
		out.WriteString("\n" + Section(section))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Section is a section for a terminal, redacted.
func Section(section scorecard.Section) string {
	section = redact.Copy(section)
	var rows [][]string
	if len(section.Columns) > 0 {
		rows = append(rows, section.Columns)
	}
	for _, row := range section.Rows {
		rows = append(rows, lists.Map(row, func(cell scorecard.Cell) string { return cell.Text }))
	}
	var out strings.Builder
	out.WriteString("== " + redact.OneLine(section.Title) + "\n" + columns(rows))
	for _, paragraph := range section.Paragraphs {
		out.WriteString("  | " + redact.OneLine(paragraph) + "\n")
	}
	return out.String()
}

// columns aligns rows. Each line begins with a bar, since a CI runner obeys a line that begins with "::".
func columns(rows [][]string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := lists.Map(row, redact.OneLine)
		_, _ = fmt.Fprintf(table, "  | %s\n", strings.Join(cells, "\t")) // a Builder does not fail
	}
	_ = table.Flush()
	return out.String()
}
