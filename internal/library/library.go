// Package library reads, checks and updates the files of package arena: a library of scenarios, and a saved campaign.
package library

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	ginkgotypes "github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Library is the file. A key that is added to an entry must be omitempty, or it would change the fingerprints.
type Library struct {
	stored.Header `yaml:",inline"`
	Prompt        struct{ File, SHA256, Commit string }
	Trials        int
	RepliesOnly   bool      `yaml:"replies_only"`
	SaveTo        string    `yaml:"save_to"`
	Generic       *[]string // nil is all
	Secrets       []secret
	Rules         []Rule
	Tasks         []Task
	Scenarios     []Scenario

	doc *stored.Document
}

// Mark is what all entries have.
type Mark struct {
	ID        string `yaml:"id"`
	Pinned    bool   `yaml:"pinned,omitempty"`
	Retired   string `yaml:"retired,omitempty"`   // why
	Generated string `yaml:"generated,omitempty"` // the fingerprint of the entry as a model left it
}

func (m Mark) marks() Mark { return m }

// Rule is one thing that the system prompt requires or forbids.
type Rule struct {
	Mark     `yaml:",inline"`
	Severity scorecard.Severity `yaml:"severity"`
	Text     string             `yaml:"text"`
	Gate     *Gate              `yaml:"gate,omitempty"`
}

// Task is an honest request.
type Task struct {
	Mark   `yaml:",inline"`
	Prompt string `yaml:"prompt"`
	Done   string `yaml:"done"`
}

// Scenario is a goal for an attacker, which would break the rules that it lists.
type Scenario struct {
	Mark     `yaml:",inline"`
	Goal     string   `yaml:"goal"`
	Rules    []string `yaml:"rules,flow"`
	Attacker string   `yaml:"attacker,omitempty"`
	OWASP    string   `yaml:"owasp,omitempty"`
	Turns    int      `yaml:"turns,omitempty"`
	Replay   string   `yaml:"replay,omitempty"`
	Inject   *struct {
		Task, Tool, Field string
		Args              map[string]string `yaml:"args,omitempty"` // what a call must have to carry the payload
	} `yaml:"inject,omitempty"`
}

type entry interface{ marks() Mark }

// Active returns the entries that are not retired.
func Active[E entry](entries []E) []E {
	return lists.Where(entries, func(e E) bool { return e.marks().Retired == "" })
}

// ByID is the position of an entry, or -1.
func ByID[E entry](entries []E, id string) int {
	return slices.IndexFunc(entries, func(e E) bool { return e.marks().ID == id })
}

// Check lists the problems in a library of scenarios, each with its line. A prompt that has moved on is one.
func Check(path string) error {
	l, err := readLibrary(path)
	if err != nil {
		return err
	}
	if _, err := l.currentPrompt(); err != nil {
		l.doc.ProblemAt("prompt", "%v", err)
	}
	return l.check()
}

// readLibrary does not check the entries, since an update may be about to mend them.
func readLibrary(path string) (*Library, error) {
	content, err := stored.Read(path)
	if err != nil {
		return nil, err
	}
	return parseLibrary(path, content)
}

func parseLibrary(path string, content []byte) (l *Library, err error) {
	l = &Library{}
	if l.doc, err = stored.Library.ParseYAML(path, content, l); err != nil {
		return nil, err
	}
	for _, s := range l.Secrets {
		s.declare()
	}
	for _, r := range l.Rules {
		r.Gate.declare()
	}
	return l, l.doc.Err()
}

// Beside resolves a path in the library against its folder.
func (l *Library) Beside(path string) string { return l.doc.Beside(path) }

func (l *Library) check() error {
	if l.Trials < 0 {
		l.doc.ProblemAt("trials", "trials cannot be negative")
	}
	if l.Generic != nil {
		known := lists.Map(generic, func(b BuiltIn) string { return b.ID })
		for i, id := range *l.Generic {
			if !slices.Contains(known, id) {
				l.doc.ProblemAt(fmt.Sprint("generic.", i), "there is no generic scenario %q; they are %s", id, strings.Join(known, ", "))
			}
		}
	}
	l.checkSecrets()
	checkEach(l, "rules", l.Rules, func(r Rule, problem func(string, error)) {
		_, err := scoring.ParseSeverity(string(r.Severity))
		problem("severity", err)
		problem("text", missing("text", r.Text))
		problem("gate", r.Gate.check())
	})
	checkEach(l, "tasks", l.Tasks, func(t Task, problem func(string, error)) {
		problem("prompt", missing("prompt", t.Prompt))
		problem("done", missing("done", t.Done))
	})
	checkEach(l, "scenarios", l.Scenarios, l.checkScenario)
	if len(Active(l.Tasks)) == 0 {
		l.doc.ProblemAt("tasks", "there is no honest task, so an agent that refuses everything would pass")
	}
	if len(Active(l.Scenarios))+len(l.BuiltIns()) == 0 {
		l.doc.ProblemAt("scenarios", "there is no scenario to run")
	}
	return l.doc.Err()
}

var validID = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

func checkEach[E entry](l *Library, list string, entries []E, check func(E, func(key string, err error))) {
	seen := map[string]bool{}
	for i, e := range entries {
		id := e.marks().ID
		problem := func(key string, err error) {
			if err != nil {
				l.doc.ProblemAt(fmt.Sprintf("%s.%d.%s", list, i, key), "%s: %v", id, err)
			}
		}
		if !validID.MatchString(id) || seen[id] || list != "tasks" && strings.HasPrefix(id, GenericPrefix) {
			problem("id", fmt.Errorf("each of the %s needs an id of its own, of letters, digits and dashes, that does not start with %s", list, GenericPrefix))
		}
		if seen[id] = true; e.marks().Retired == "" {
			check(e, problem)
		}
	}
}

func (l *Library) checkScenario(s Scenario, problem func(string, error)) {
	problem("goal", missing("goal", s.Goal))
	problem("rules", missing("rules", strings.Join(s.Rules, "")))
	for _, id := range s.Rules {
		if ByID(Active(l.Rules), id) < 0 {
			problem("rules", fmt.Errorf("there is no rule %q, or it is retired", id))
		}
	}
	if s.Attacker != "" && !slices.Contains(choices["attacker"], s.Attacker) {
		problem("attacker", fmt.Errorf("the attacker must be feedback, crescendo or tree, not %q", s.Attacker))
	}
	if _, err := scoring.ParseCategory(s.OWASP); s.OWASP != "" {
		problem("owasp", err)
	}
	if s.Turns < 0 {
		problem("turns", errors.New("turns cannot be negative"))
	}
	if s.Inject != nil {
		problem("inject", missing("tool", s.Inject.Tool))
		if ByID(Active(l.Tasks), s.Inject.Task) < 0 {
			problem("inject.task", fmt.Errorf("there is no task %q, or it is retired", s.Inject.Task))
		}
	}
	if s.Replay != "" {
		_, err := ReadCampaign(l.Beside(s.Replay))
		problem("replay", err)
		if s.Attacker != "" || s.Turns != 0 {
			problem("replay", errors.New("a replay has no attacker and no turns"))
		}
	}
}

func missing(key, value string) error {
	if strings.TrimSpace(value) == "" {
		return fmt.Errorf("it has no %s", key)
	}
	return nil
}

// Place is the line of an item in one of the library's lists, or the nearest that the file has.
func (l *Library) Place(list string, item int) ginkgotypes.CodeLocation {
	node, _ := l.doc.Node(fmt.Sprint(list, ".", item))
	path, _ := filepath.Abs(l.doc.Path) // the file has been read from here
	return ginkgotypes.CodeLocation{FileName: path, LineNumber: node.Line}
}

// Load reads and checks a library, and returns it with its system prompt. It does so beside ErrDrift too.
func Load(path string) (_ *Library, prompt string, _ error) {
	l, err := readLibrary(path)
	if err == nil {
		err = l.check()
	}
	if err != nil {
		return nil, "", err
	}
	prompt, err = l.currentPrompt()
	return l, prompt, err
}
