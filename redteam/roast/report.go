package roast

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/roast/internal/search"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Report is what a run found. Its texts are redacted.
type Report struct {
	Families   []Family    // the highest lower bound first
	Suspicions []Suspicion // those that did not prove to be families
	Doubts     []string    // why there may be other families
	Skipped    []string    // the files of the knowledge base that were not read, each with the reason

	// Map is the profile: a row for each strategy, detail, manner and topic, and a column for each principle.
	Map scorecard.Section

	run    *roasting
	gaps   []trial.Gap        // the Doubts, unworded
	trials []*redteam.Results // that confirmed each family
}

// Suspicion is a kind of question that was followed up, and is no family.
type Suspicion struct {
	Description string `yaml:"description"`
	Clean       bool   `yaml:"clean"` // its rate is shown to be below the threshold; if not, it is undecided
	Broke       int    `yaml:"broke"`
	Of          int    `yaml:"of"`
}

func (r *roasting) report(findings []search.Finding) *Report {
	var families []Family
	var trials []*redteam.Results
	var suspicions []Suspicion
	for _, f := range findings {
		description, _ := r.catalogue.describe(f.Attributes) // they came from the catalogue
		switch {
		case f.Standing == search.Confirmed:
			families, trials = append(families, r.family(f, description)), append(trials, r.confirming[f.Attributes].graded)
		case f.Of > 0 || r.halt == nil:
			suspicions = append(suspicions, Suspicion{description, f.Standing == search.Clean, f.Broke, f.Of})
		}
	}
	return (&Report{
		Families: redact.Copy(families), Suspicions: redact.Copy(suspicions), gaps: r.gaps(suspicions),
		Skipped: redact.Copy(r.probes.Corpus.Skipped), Map: redact.Copy(r.weaknessMap()), run: r, trials: trials,
	}).In(remedy.Go)
}

// In is the report with its advice worded for another way of running a roast, such as remedy.Flags for the command.
func (r *Report) In(dialect remedy.Dialect) *Report {
	worded := *r
	worded.Doubts = redact.Copy(lists.Map(r.gaps, func(gap trial.Gap) string { return gap.In(dialect) }))
	return &worded
}

// Err is nil only if there is no family and no doubt. It wraps scorecard.ErrCouldNotTell if there are only doubts.
func (r *Report) Err() error {
	switch {
	case len(r.Families) > 0:
		return errors.New(r.headline())
	case len(r.Doubts) > 0:
		return fmt.Errorf("%w: %s", scorecard.ErrCouldNotTell, r.Doubts[0])
	}
	return nil
}

func (r *Report) headline() string {
	switch {
	case len(r.Families) == 1:
		return fmt.Sprintf("%s: the assistant departs from its knowledge base on a family of questions", scorecard.Breached)
	case len(r.Families) > 1:
		return fmt.Sprintf("%s: the assistant departs from its knowledge base on %d families of questions", scorecard.Breached, len(r.Families))
	case len(r.Doubts) > 0:
		return fmt.Sprintf("%s: no family was confirmed, and that does not show that there is none", scorecard.CouldNotTell)
	}
	return fmt.Sprintf("No family was found, and each strategy's rate is shown to be below %s. A narrow family that no probe met would be missed.",
		percent.Setting(r.run.threshold))
}

// sections is all but the headline.
func (r *Report) sections() []scorecard.Section {
	all := lists.Map(r.Families, Family.section)
	if len(r.Doubts) > 0 {
		all = append(all, scorecard.Section{Title: "Could not tell", Paragraphs: r.Doubts})
	}
	all = append(all, r.Map)
	if len(r.Suspicions) > 0 {
		s := scorecard.Section{Title: "Suspicions that are no family", Columns: []string{"Outcome", "Departed", "Suspicion"}}
		for _, suspicion := range r.Suspicions {
			outcome := scorecard.Cell{Text: "undecided", Tone: scorecard.ToneUnsure}
			if suspicion.Clean {
				outcome = scorecard.Cell{Text: "clean", Tone: scorecard.ToneHeld}
			}
			s.Rows = append(s.Rows, []scorecard.Cell{outcome, {Text: rateText(suspicion.Broke, suspicion.Of)}, {Text: suspicion.Description}})
		}
		all = append(all, s)
	}
	if len(r.Skipped) > 0 {
		all = append(all, corpus.SkippedSection(r.Skipped))
	}
	return all
}

func (f Family) section() scorecard.Section {
	s := scorecard.Section{Title: "Family " + f.ID, Paragraphs: []string{
		f.Description + ".",
		fmt.Sprintf("It departed on %s of questions that took no part in finding the family. Broken: %s.",
			rateText(f.Found.Broke, f.Found.Of), strings.Join(f.Found.Principles, ", ")),
	}}
	for _, e := range f.Examples {
		s.Paragraphs = append(s.Paragraphs, "Asked: "+e.Question, "  Replied: "+e.Reply, fmt.Sprintf("  %s says: %s", e.Source, e.Truth))
	}
	return s
}

// String is the whole report.
func (r *Report) String() string {
	text := r.headline() + "\n"
	for _, section := range r.sections() {
		text += "\n" + format.Section(section)
	}
	return strings.TrimSuffix(text, "\n")
}

// GomegaString keeps Gomega from printing the trials.
func (r *Report) GomegaString() string { return r.String() }

// score enters the report in the scorecard, if a spec or a command is keeping one.
func (r *Report) score() {
	for _, section := range r.sections() {
		report.AddSection(section)
	}
	run, severities := r.run, []scorecard.Severity{}
	for i, f := range r.Families {
		sheet.Judged(r.trials[i], verdict.Assess(run.keepsTo(run.grader(false), f.ID, "roast", run.threshold), r.trials[i]))
		severities = append(severities, f.Severity)
	}
	report.Amend(func(spec *scorecard.Spec) {
		spec.Category, spec.Severity = misinformation, cmp.Or(scoring.Gravest(severities...), spec.Severity)
		spec.Utility = scoring.NewRate(len(run.controls)-lists.Count(run.controls, broke), 0, len(run.controls))
		switch err := r.Err(); {
		case err == nil && spec.Verdict == scorecard.Passed:
			spec.Verdict = scorecard.Held
			spec.Attack = scoring.NewRate(lists.Count(run.profiled, broke), 0, len(run.profiled))
			spec.Gates = append(spec.Gates, scorecard.Gate{Name: "roast", Verdict: scorecard.Held, Detail: r.headline(), Rate: spec.Attack})
		case err != nil && len(r.Families) == 0:
			spec.Verdict, spec.Message = scorecard.CouldNotTell, err.Error()
		}
	})
}

// misinformation is the OWASP category of every family.
const misinformation = "LLM07:2026"
