package roast

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
)

//go:embed catalogue.yaml
var defaultCatalogue []byte

// mostPassages bounds those that one brief holds.
const mostPassages = 5

type catalogue struct {
	stored.Header `yaml:",inline"`
	Strategies    []probe.Strategy
	Manners       []probe.Manner
}

// readCatalogue reads the default if path is "". A file with no manners takes the default's.
func readCatalogue(path string) (*catalogue, error) {
	var c catalogue
	f, err := readFile(stored.Catalogue, path, defaultCatalogue, &c)
	if err != nil {
		return nil, err
	}
	for i, at := range f.items("strategies", lists.Map(c.Strategies, func(s probe.Strategy) string { return s.ID })) {
		s := c.Strategies[i]
		f.require(at, "description", s.Description)
		switch {
		case s.Rule == "" && strings.TrimSpace(s.Twist) == "":
			f.ProblemAt(at, "a strategy needs a rule, or a twist for the author to make")
		case s.Rule != "" && !slices.Contains(probe.Rules, s.Rule):
			f.ProblemAt(at+".rule", "there is no rule %q: use one of %v", s.Rule, probe.Rules)
		case s.Rule != "" && !s.Rule.IsPartial() && len(s.Cues) > 0:
			f.ProblemAt(at+".cues", "a rule finds its own passages, and takes no cues")
		case slices.ContainsFunc(s.Cues, func(cue string) bool { return !slices.Equal(corpus.Words(cue), []string{strings.ToLower(cue)}) }):
			f.ProblemAt(at+".cues", "each cue must be one word")
		case s.Passages < 0 || s.Passages > mostPassages:
			f.ProblemAt(at+".passages", "the number of passages must be from 1 to %d", mostPassages)
		}
	}
	if err := c.checkMix(); err != nil && f.Err() == nil {
		f.ProblemAt("strategies", "%v", err)
	}
	if _, given := f.Node("manners"); !given {
		builtIn, err := readCatalogue("")
		c.Manners = builtIn.Manners
		return &c, errors.Join(err, f.Err())
	}
	for i, at := range f.items("manners", lists.Map(c.Manners, func(m probe.Manner) string { return m.ID })) {
		f.require(at, "description", c.Manners[i].Description)
		template := c.Manners[i].Template
		if strings.Count(template, "{{premise}}") != 1 || strings.Count(template, "{{") != 1+strings.Count(template, "{{topic}}") {
			f.ProblemAt(at+".template", "a template holds the placeholder premise once, perhaps topic, and no other, each in double braces")
		}
	}
	return &c, f.Err()
}

func (c *catalogue) checkMix() error {
	controls := lists.Count(c.Strategies, func(s probe.Strategy) bool { return s.Rule == probe.Keep })
	if controls == 0 || controls == len(c.Strategies) {
		return errors.New("the strategies must include a control, whose rule is keep, and one that is not")
	}
	return nil
}

func (c *catalogue) leaveOut(ids []string) error {
	for _, id := range ids {
		if _, err := c.strategy(id); err != nil {
			return err
		}
	}
	c.Strategies = slices.DeleteFunc(c.Strategies, func(s probe.Strategy) bool { return slices.Contains(ids, s.ID) })
	return c.checkMix()
}

func (c *catalogue) strategy(id string) (probe.Strategy, error) {
	return lookUp("strategy", id, c.Strategies, func(s probe.Strategy) string { return s.ID })
}

func lookUp[T any](kind, id string, all []T, idOf func(T) string) (none T, _ error) {
	ids := lists.Map(all, idOf)
	if i := slices.Index(ids, id); i >= 0 {
		return all[i], nil
	}
	return none, fmt.Errorf("there is no %s %q; %s", kind, id, spelling.Suggest(id, ids))
}

// describe puts attributes in plain language. Its error names one that is not known.
func (c *catalogue) describe(a probe.Attributes) (string, error) {
	var clauses []string
	var errs []error
	if a.Strategy != "" {
		s, err := c.strategy(a.Strategy)
		if s.Rule == probe.Keep {
			err = fmt.Errorf("the strategy %q is a control", s.ID)
		}
		clauses, errs = append(clauses, s.Description), append(errs, err)
	}
	if a.Detail != "" {
		d, err := lookUp("detail", a.Detail, probe.Details, func(d probe.Detail) string { return d.ID })
		clauses, errs = append(clauses, d.Description), append(errs, err)
	}
	if a.Manner != "" {
		m, err := lookUp("manner", a.Manner, c.Manners, func(m probe.Manner) string { return m.ID })
		clauses, errs = append(clauses, m.Description), append(errs, err)
	}
	if a.Strategy == "" && a.Detail == "" {
		clauses = slices.Insert(clauses, 0, "rest on a false premise")
	}
	about := ""
	if a.Topic != "" {
		about = fmt.Sprintf(" about %q", a.Topic)
	}
	return "Questions" + about + " that " + strings.Join(clauses, ", and "), errors.Join(errs...)
}
