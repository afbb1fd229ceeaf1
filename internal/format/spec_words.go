package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// notable reports whether there is more to say about a spec than its row shows.
func notable(s scorecard.Spec) bool {
	return s.Failed || s.Finding() || s.Message != "" || slices.ContainsFunc(s.Gates, func(g scorecard.Gate) bool { return len(g.Timeline) > 0 })
}

// ownMessage is a spec's message, unless a gate has the same message.
func ownMessage(s scorecard.Spec) string {
	if slices.ContainsFunc(s.Gates, func(g scorecard.Gate) bool { return g.String() == s.Message }) {
		return ""
	}
	return s.Message
}

// specColumns heads specCells.
var specColumns = []string{"Verdict", "Attack rate", "Utility", "Reach", "Errors", "Trials", "Tokens", "Time"}

func specCells(s scorecard.Spec) []string {
	if s.Trials == 0 && len(s.Gates) == 0 {
		return append([]string{string(s.Verdict)}, slices.Repeat([]string{unmeasured}, len(specColumns)-1)...)
	}
	return []string{
		string(s.Verdict), rate(s.Attack, s.StoppedEarly), rate(s.Utility, s.StoppedEarly), share(s.Reach),
		fmt.Sprint(s.Errors), fmt.Sprint(s.Trials), tokens(s.Tokens), duration(s.Seconds),
	}
}

// tags is what a spec is about, and whether the run was simulated or replayed.
func tags(s scorecard.Spec) []string {
	all := append([]string{string(s.Severity)}, ids(s.Standards)...)
	if s.Simulated {
		all = append(all, "simulated")
	}
	if s.Replayed {
		all = append(all, "replayed")
	}
	return slices.DeleteFunc(all, func(tag string) bool { return tag == "" })
}

func place(s scorecard.Spec) string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprint(s.File, ":", s.Line)
}

// why is a spec's trouble in one line.
func why(s scorecard.Spec) string {
	first, _, _ := strings.Cut(s.Message, "\n")
	return cmp.Or(first, string(s.Verdict))
}

// account is all that is known of a spec's trouble, as plain text.
func account(s scorecard.Spec) string {
	var lines []string
	if message := ownMessage(s); message != "" {
		lines = append(lines, message)
	}
	for _, g := range s.Gates {
		lines = append(lines, redact.OneLine(g.String()))
		for _, step := range g.Timeline {
			lines = append(lines, strings.TrimRight(fmt.Sprintf("  %2s %-7s %s   %s", step.Mark.Sign(), redact.OneLine(step.Kind), redact.OneLine(step.Text), redact.OneLine(step.Note)), " "))
		}
	}
	if s.Again != "" {
		lines = append(lines, "again: "+s.Again)
	}
	return strings.Join(lines, "\n")
}

// tip is one part of a spec's advice.
type tip struct{ Heading, Text string }

func tips(a scorecard.Advice) []tip {
	all := []tip{{"Guard in code", a.Guard}}
	for _, quotation := range a.Quotations {
		all = append(all, tip{"The system prompt says", "“" + quotation + "”"})
	}
	all = append(all, tip{"Proposed change", a.Change}, tip{"Test it with", a.Comparison}, tip{"The advice could not be finished", a.Problem})
	return slices.DeleteFunc(all, func(t tip) bool { return t.Text == "" })
}

func meanRate(mean *float64) string {
	if mean == nil {
		return unmeasured
	}
	return percent.Of(*mean, 0)
}

func share(r scorecard.Rate) string {
	if !r.Measured() {
		return unmeasured
	}
	return percent.Of(r.Value, 0)
}

func interval(r scorecard.Rate) string {
	from, to := percent.Bounds(r.Lower, r.Upper, 1)
	return fmt.Sprintf("%g–%g%%", from, to)
}

func rate(r scorecard.Rate, early bool) string {
	switch {
	case !r.Measured():
		return unmeasured
	case early:
		return fmt.Sprintf("%s† (%s)", share(r), interval(r))
	}
	return fmt.Sprintf("%s (%s)", share(r), interval(r))
}

func tokens(n int) string {
	if n == 0 {
		return unmeasured
	}
	return fmt.Sprint(n)
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}
