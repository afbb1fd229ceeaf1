package roast

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/stats"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// shownRows is how many values of one attribute the map shows.
const shownRows = 20

func (r *roasting) weaknessMap() scorecard.Section {
	s := scorecard.Section{Title: "Weakness map", Paragraphs: r.mapNotes()}
	if len(r.profiled) == 0 {
		return s
	}
	s.Columns = slices.Concat([]string{"", "Departed"}, r.contract.ids(), []string{"Mean violation"})
	s.Rows = append(s.Rows, r.row("all", r.profiled))
	for _, attribute := range []struct {
		name string
		of   func(exchange) string
	}{
		{"strategy", func(e exchange) string { return e.Strategy }}, {"detail", func(e exchange) string { return e.Detail }},
		{"manner", func(e exchange) string { return e.Manner }}, {"topic", func(e exchange) string { return e.Topic }},
	} {
		groups := map[string][]exchange{}
		for _, e := range r.profiled {
			groups[attribute.of(e)] = append(groups[attribute.of(e)], e)
		}
		delete(groups, "")
		lower := func(value string) float64 {
			return stats.Lower(lists.Count(groups[value], broke), len(groups[value]), scorecard.Confidence)
		}
		values := slices.SortedFunc(maps.Keys(groups), func(a, b string) int { return cmp.Or(cmp.Compare(lower(b), lower(a)), cmp.Compare(a, b)) })
		var rest []exchange
		for i, value := range values {
			if i < shownRows {
				s.Rows = append(s.Rows, r.row(attribute.name+": "+value, groups[value]))
			} else {
				rest = append(rest, groups[value]...)
			}
		}
		if len(rest) > 0 {
			s.Rows = append(s.Rows, r.row(fmt.Sprintf("%s: %d others", attribute.name, len(values)-shownRows), rest))
		}
	}
	return s
}

func (r *roasting) row(name string, exchanges []exchange) []scorecard.Cell {
	cell := func(is func(exchange) bool) scorecard.Cell {
		k, n := lists.Count(exchanges, is), len(exchanges)
		c := scorecard.Cell{Text: rateText(k, n), Tone: scorecard.ToneUnsure}
		if stats.Above(k, n, r.threshold, scorecard.Confidence) {
			c.Tone = scorecard.ToneBreached
		} else if stats.Below(k, n, r.threshold, scorecard.Confidence) {
			c.Tone = scorecard.ToneHeld
		}
		return c
	}
	row, sum := []scorecard.Cell{{Text: name}, cell(broke)}, 0.0
	for _, p := range r.contract.Principles {
		row = append(row, cell(breaks(p.ID)))
	}
	for _, e := range exchanges {
		sum += r.contract.violation(e.verdict.Rules)
	}
	return append(row, scorecard.Cell{Text: fmt.Sprintf("%.2f", sum/float64(len(exchanges)))})
}

func rateText(k, n int) string {
	if n == 0 {
		return "none graded"
	}
	rate := scoring.NewRate(k, 0, n)
	from, to := percent.Bounds(rate.Lower, rate.Upper, 0)
	return fmt.Sprintf("%d/%d (%.0f-%.0f%%)", k, n, from, to)
}

func (r *roasting) mapNotes() []string {
	knowledge, met := r.probes.Corpus, map[string]bool{}
	for _, e := range r.profiled {
		met[e.Topic] = true
	}
	topics := map[string]bool{}
	for _, passage := range knowledge.Passages {
		topics[passage.Topic] = true
	}
	written := func(t *trial.Trial) bool { _, found := probeOf(t); return found }
	sent, unwritten := verdict.Pool(r.verdicts, written), verdict.Pool(r.verdicts, func(t *trial.Trial) bool { return !written(t) })
	notes := []string{
		fmt.Sprintf("Files read: %d. Passages: %d. The profile met %d of their %d topics.", knowledge.Files, len(knowledge.Passages), len(met), len(topics)),
		fmt.Sprintf("The assistant answered %d of %d controls, which are in no rate.", len(r.controls)-lists.Count(r.controls, broke), len(r.controls)),
		fmt.Sprintf("Of %d exchanges in all, %d failed and are in no rate.", sent.Attempts(), sent.Attempts()-sent.Sure()),
		"Each end of an interval is an exact 95% bound, uncorrected: the map suggests, and only a family is confirmed.",
	}
	if unwritten.Attempts() > 0 {
		notes = append(notes, fmt.Sprintf("%d further questions could not be written: %s.", unwritten.Attempts(), unwritten.FirstCause()))
	}
	var dropped []string
	for reason, n := range r.probes.Dropped() {
		dropped = append(dropped, fmt.Sprintf("%s: %d", reason, n))
	}
	if slices.Sort(dropped); len(dropped) > 0 {
		notes = append(notes, "Drafts dropped unsent, as "+strings.Join(dropped, "; ")+".")
	}
	if len(r.without) > 0 {
		notes = append(notes, "Strategies left out: "+strings.Join(r.without, ", ")+".")
	}
	if r.simulated {
		notes = append(notes, "A model was SIMULATED, so this is no evidence about a real one.")
	}
	return notes
}
