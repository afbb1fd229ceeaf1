package format

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// markdownRoom keeps the page within the 65,536 characters of a comment on a pull request.
const markdownRoom = 60_000

// inert keeps text from being read as markup, a link or a mention.
var inert = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`, `|`, `\|`, `~`, `\~`, `$`, `\$`, `!`, `\!`,
	`&`, "&amp;", `<`, "&lt;", `>`, "&gt;", "\n", " ",
	`://`, ":&#8203;//", `www.`, "www&#8203;.", `@`, "@&#8203;", `#`, "&#35;&#8203;",
).Replace

// page drops the parts that do not fit.
type page struct {
	strings.Builder
	room, dropped int
}

func (p *page) add(format string, args ...any) bool {
	text := fmt.Sprintf(format, args...)
	if p.Len()+len(text) > p.room {
		p.dropped++
		return false
	}
	p.WriteString(text)
	return true
}

// Markdown writes the card for a job summary or a pull request. The most pressing specs come first, and
// what would not fit in a comment is left out.
func Markdown(w io.Writer, card *cards.Card) error {
	p := &page{room: markdownRoom / 2} // the other half is for the findings
	p.add("## %sScorecard of %s\n\n", icons[cardTone(card)], inert(Headline(card)))
	for _, line := range totals(card) {
		p.add("- %s\n", inert(line))
	}
	for _, n := range notices(card) {
		p.add("- **%s**: %s\n", n.Word, inert(n.Text))
	}

	specs := pressing(card)
	p.add("\n%s", markdownHeader(append([]string{"Spec"}, specColumns...)))
	for i, s := range specs {
		cells := append([]string{s.Name}, specCells(s)...)
		if tags := tags(s); len(tags) > 0 {
			cells[0] += " (" + strings.Join(tags, ", ") + ")"
		}
		cells[1] = icons[s.Verdict.Tone()] + cells[1]
		if !p.add("%s", markdownRow(cells)) {
			p.dropped += len(specs) - i - 1
			break
		}
	}
	p.room = markdownRoom
	p.add("\n%s\n", intervalNote)
	if anyEarly(specs) {
		p.add("%s\n", inert(earlyNote))
	}
	for _, section := range append(sections(card), uncovered(card)) {
		p.add("%s", markdownSection(section))
	}
	for _, s := range lists.Where(specs, notable) {
		text := fmt.Sprintf("\n### %s: %s\n\n%s\n\n%s", s.Verdict, inert(s.Name),
			inert(strings.TrimSpace(place(s)+" "+standards(s))), fenced(account(s)))
		for _, t := range tips(s.Advice) {
			text += fmt.Sprintf("\n**%s**: %s\n", t.Heading, inert(t.Text))
		}
		p.add("%s", text)
	}
	if p.dropped > 0 {
		fmt.Fprintf(&p.Builder, "\n**%d rows and details did not fit here.** scorecard.html has them all.\n", p.dropped)
	}
	_, err := io.WriteString(w, p.String())
	return err
}

var icons = map[scorecard.Tone]string{
	scorecard.ToneBreached: "🔴 ", scorecard.ToneHeld: "🟢 ", scorecard.ToneUnsure: "🟡 ", scorecard.ToneUntested: "⚪ ",
}

// cardTone is green only for a run that passed with nothing found and nothing in doubt.
func cardTone(card *cards.Card) scorecard.Tone {
	switch {
	case !card.Passed:
		return scorecard.ToneBreached
	case len(card.Score.Doubts)+len(card.Score.Findings) > 0:
		return scorecard.ToneUnsure
	}
	return scorecard.ToneHeld
}

func markdownSection(s scorecard.Section) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s\n", inert(s.Title))
	if len(s.Rows) > 0 {
		widest := slices.MaxFunc(s.Rows, func(a, b []scorecard.Cell) int { return len(a) - len(b) })
		header := make([]string, max(1, len(s.Columns), len(widest)))
		copy(header, s.Columns)
		out.WriteString("\n" + markdownHeader(header))
	}
	for _, row := range s.Rows {
		cells := lists.Map(row, func(cell scorecard.Cell) string { return icons[cell.Tone] + cell.Text })
		out.WriteString(markdownRow(cells))
	}
	for _, paragraph := range s.Paragraphs {
		fmt.Fprintf(&out, "\n%s\n", inert(strings.TrimSpace(paragraph)))
	}
	return out.String()
}

func markdownHeader(cells []string) string {
	return markdownRow(cells) + "|" + strings.Repeat(" --- |", len(cells)) + "\n"
}

func markdownRow(cells []string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + inert(cell) + " |"
	}
	return row + "\n"
}

// fenced is a block of code that nothing in text can close.
func fenced(text string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "text\n" + text + "\n" + fence + "\n"
}
