package roast

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// families is the file that a run saves and a team keeps. Its paths are from its own folder.
type families struct {
	stored.Header `yaml:",inline"`
	inputs        `yaml:",inline"`
	Families      []Family    `yaml:"families"`
	Suspicions    []Suspicion `yaml:"suspicions,omitempty"` // of the run that last added to it

	file file
}

func (in *inputs) paths() map[string]*string {
	return map[string]*string{"knowledge": &in.Knowledge, "contract": &in.Contract, "catalogue": &in.Catalogue, "real_questions": &in.RealQuestions}
}

// readFamilies checks the file against its catalogue, and makes its paths fit to open.
func readFamilies(path string) (_ *families, err error) {
	var saved families
	if saved.file, err = readFile(stored.Families, path, nil, &saved); err != nil {
		return nil, err
	}
	f := saved.file
	f.require("", "knowledge", saved.Knowledge)
	for key, input := range saved.paths() {
		if *input == "" {
			continue
		}
		*input = f.Beside(*input)
		if _, err := os.Stat(*input); err != nil {
			f.ProblemAt(key, "%v", err)
		}
	}
	if _, err := readContract(saved.Contract); err != nil {
		f.ProblemAt("contract", "%v", err)
	}
	catalogue, err := readCatalogue(saved.Catalogue)
	if err != nil {
		f.ProblemAt("catalogue", "%v", err)
		return nil, f.Err()
	}
	for i, at := range f.items("families", lists.Map(saved.Families, func(f Family) string { return f.ID })) {
		family := &saved.Families[i]
		f.require(at, "description", family.Description)
		f.severity(at, &family.Severity)
		if _, err := catalogue.describe(family.When); err != nil {
			f.ProblemAt(at+".when", "%v", err)
		} else if family.When == (Attributes{}) {
			f.ProblemAt(at+".when", "a family needs a strategy, a detail, a topic or a manner under the key when")
		}
		if !(0 < family.Limit && family.Limit < 1) {
			f.ProblemAt(at+".limit", "a family needs a limit between 0 and 1, such as 0.1 for 10%%")
		}
		if _, err := verdict.NewCounter(verdict.Rule{Claim: verdict.NewClaim(), Known: family.Known.mark()}, &trial.Results{}); err != nil {
			f.ProblemAt(at+".known", "%v", err)
		}
	}
	return &saved, f.Err()
}

// openSaved returns the file that the families will be added to: the one that is there, or a new one.
func (s *settings) openSaved() (*families, error) {
	if _, err := os.Stat(s.saveTo); s.saveTo == "" || errors.Is(err, fs.ErrNotExist) {
		return &families{}, nil
	}
	saved, err := readFamilies(s.saveTo)
	if err != nil {
		return nil, fmt.Errorf("families cannot be added to %s: %w", s.saveTo, err)
	}
	for key, input := range s.paths() {
		if theirs := *saved.paths()[key]; !sameFile(*input, theirs) {
			return nil, fmt.Errorf("the families in %s have %q for their %s, and this run has %q: give the same, or save to another file", s.saveTo, theirs, key, *input)
		}
	}
	return saved, nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a) // SameFile is false for what is not there
	second, _ := os.Stat(b)
	return a == b || os.SameFile(first, second)
}

// save never takes a family away or changes one: it is a regression test, and may have been edited.
func (r *roasting) save(found *Report) error {
	if r.saveTo == "" || len(found.Families) == 0 {
		return nil
	}
	saved, err := r.openSaved()
	if err != nil {
		return err
	}
	had := len(saved.Families)
	for _, f := range found.Families {
		if slices.ContainsFunc(saved.Families, func(kept Family) bool { return kept.When == f.When }) {
			continue
		}
		for id, n := f.ID, 2; slices.ContainsFunc(saved.Families, func(kept Family) bool { return kept.ID == f.ID }); n++ {
			f.ID = fmt.Sprint(id, "-", n)
		}
		saved.Families = append(saved.Families, f)
	}
	saved.Suspicions = found.Suspicions
	var whole any = saved
	switch {
	case len(saved.Families) == had:
		return nil
	case had > 0:
		whole, err = saved.extended(had)
	default:
		saved.Header = stored.Families
		saved.inputs, err = r.seenFrom(filepath.Dir(r.saveTo))
	}
	if err != nil {
		return err
	}
	content, err := stored.EncodeYAML(whole)
	if err != nil {
		return err
	}
	return stored.Replace(r.saveTo, saved.Header, content)
}

// extended is the file as it was read, comments and all, with the families that it did not have.
func (saved *families) extended(had int) (*yaml.Node, error) {
	var added, suspicions yaml.Node
	err := errors.Join(added.Encode(saved.Families[had:]), suspicions.Encode(saved.Suspicions))
	list, _ := saved.file.Node("families")
	list.Content = append(list.Content, added.Content...)
	if old, found := saved.file.Node("suspicions"); found {
		*old = suspicions
	} else if len(saved.Suspicions) > 0 {
		saved.file.Root.Content = append(saved.file.Root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "suspicions"}, &suspicions)
	}
	return saved.file.Tree, err
}

// seenFrom gives the paths from a folder, so that the file works wherever the repository is checked out.
func (in inputs) seenFrom(dir string) (inputs, error) {
	dir, err := filepath.Abs(dir)
	for _, path := range in.paths() {
		if *path == "" || err != nil {
			continue
		}
		*path, err = filepath.Abs(*path)
		if relative, err := filepath.Rel(dir, *path); err == nil { // there is none between two drives
			*path = filepath.ToSlash(relative)
		}
	}
	return in, err
}
