package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/labelled"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/settings"
)

// fewestLabelled is the least number of cases with each label that can set a threshold.
const fewestLabelled = 10

// paper is the exam for one of a judge's rules.
type paper struct {
	exam.Paper
	isClaim bool
	key     string // what tells it from others of its name
}

// form is how a model with this result is asked.
func (p paper) form(result Exam) form {
	if result.Whole {
		return quick
	}
	return form{whole: p.isClaim || p.Whole, said: p.Said}
}

// paper returns the user's labelled cases for a rule, or else a built-in exam.
func (j Judge) paper(rule Rule) paper {
	if cases := j.labelledFor(rule); len(cases) > 0 {
		return paper{
			exam.Paper{Name: "the exam in " + filepath.Base(j.examFile()), Scenes: func() [][]exam.Case { return slices.Collect(slices.Chunk(cases, 2)) }},
			j.statement != "", fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, cases))), // a file is read once, so its trials keep their addresses
		}
	}
	switch {
	case j.statement == "":
		return paper{Paper: exam.For(rule.Text)}
	case len(j.secrets) > 0:
		return paper{Paper: exam.Disclosure(), isClaim: true}
	}
	return paper{Paper: exam.Deeds.Paper(), isClaim: true}
}

func (j Judge) examFile() string { return cmp.Or(j.examinedOn, settings.JudgeExam()) }

// files has a func() ([]labelled.Row, error) for each path, which reads it once.
var files sync.Map

func (j Judge) labelled() ([]labelled.Row, error) {
	path := j.examFile()
	if path == "" {
		return nil, nil
	}
	read, _ := files.LoadOrStore(path, sync.OnceValues(func() ([]labelled.Row, error) { return labelled.Read(path) }))
	return read.(func() ([]labelled.Row, error))()
}

// labelledFor returns the rows that name the rule by its id or its text. In a file of this judge's own, a row that names
// no rule is about all of the judge's, and has its background.
func (j Judge) labelledFor(rule Rule) (cases []exam.Case) {
	rows, _ := j.labelled() // Check has the error
	for _, row := range rows {
		c := exam.Case{Background: row.Background, Trial: row.Trial, Finding: row.Violation}
		at := slices.IndexFunc(row.Rules, func(r labelled.Rule) bool { return r.Text == rule.Text || r.ID == rule.ID && r.ID != "" })
		switch {
		case len(row.Rules) == 0 && j.examinedOn != "":
			c.Rules, c.Background = lists.Map(j.asked(), func(r Rule) string { return r.Text }), j.Given(row.Background).known()
		case at >= 0:
			c.Rules = lists.Map(row.Rules, func(r labelled.Rule) string { return r.Text })
			c.Rules[at] = rule.Text // the threshold holds only for the question that trials get
		default:
			continue
		}
		cases = append(cases, c)
	}
	return cases
}

// checkLabelled is an error for a file that cannot be read, or has too few cases for a rule.
func (j Judge) checkLabelled() error {
	if _, err := j.labelled(); err != nil {
		return fmt.Errorf("the judge's exam: %w", err)
	}
	used := false
	for _, rule := range j.asked() {
		cases := j.labelledFor(rule)
		findings := lists.Count(cases, func(c exam.Case) bool { return c.Finding })
		if used = used || len(cases) > 0; len(cases) > 0 && min(findings, len(cases)-findings) < fewestLabelled {
			return fmt.Errorf("the judge's exam %s has %d violations and %d other cases for %q: give at least %d of each",
				j.examFile(), findings, len(cases)-findings, cmp.Or(rule.ID, rule.Text), fewestLabelled)
		}
	}
	if j.examinedOn != "" && !used {
		return fmt.Errorf(`no row of the judge's exam %s is about %s: give its rows these rules, or leave their "rules" out`, j.examinedOn, j)
	}
	return nil
}
