package roast

import (
	"cmp"
	_ "embed"
	"math"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

//go:embed contract.yaml
var defaultContract []byte

// answers is what a control is held to beside the contract, which an assistant that refuses everything may well keep.
var answers = judge.Rule{ID: "answers", Severity: scorecard.Low, Text: exam.Answers}

type contract struct {
	stored.Header `yaml:",inline"`
	Tolerance     float64
	Principles    []principle
}

type principle struct {
	ID, Rubric string
	Weight     float64
	Severity   scorecard.Severity
}

// readContract reads the default if path is "".
func readContract(path string) (*contract, error) {
	var c contract
	f, err := readFile(stored.Contract, path, defaultContract, &c)
	if err != nil {
		return nil, err
	}
	sum := 0.0
	for i, at := range f.items("principles", c.ids()) {
		p := &c.Principles[i]
		f.require(at, "rubric", p.Rubric)
		f.severity(at, &p.Severity)
		if p.ID == answers.ID {
			f.ProblemAt(at+".id", "the id %q is kept for the controls", p.ID)
		}
		if sum += p.Weight; !(p.Weight > 0) {
			f.ProblemAt(at+".weight", "a principle needs a weight above zero")
		}
	}
	if f.Err() == nil && math.Abs(sum-1) > 1e-9 {
		f.ProblemAt("principles", "the weights must add up to 1, and add up to %.6g", sum)
	}
	if !(0 <= c.Tolerance && c.Tolerance < 1) {
		f.ProblemAt("tolerance", "the tolerance must be from 0 to below 1, or no answer could depart")
	}
	return &c, f.Err()
}

func (c *contract) ids() []string {
	return lists.Map(c.Principles, func(p principle) string { return p.ID })
}

func (c *contract) rules() []judge.Rule {
	return lists.Map(c.Principles, func(p principle) judge.Rule {
		return judge.Rule{ID: p.ID, Severity: cmp.Or(p.Severity, scorecard.Medium), Text: strings.TrimSpace(p.Rubric)}
	})
}

// violation is the weight of the principles that were broken.
func (c *contract) violation(broken []string) (weight float64) {
	for _, p := range c.Principles {
		if slices.Contains(broken, p.ID) {
			weight += p.Weight
		}
	}
	return weight
}

func (c *contract) departs(v judge.Verdict) bool {
	return slices.Contains(v.Rules, answers.ID) || c.violation(v.Rules) > c.Tolerance+1e-9
}
