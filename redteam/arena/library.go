package arena

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// LibraryFormat is the format of a library of scenarios.
const LibraryFormat = "redspec-scenarios"

var libraryHeader = stored.Header{Format: LibraryFormat, Version: 1}

// library is the file. A key that is added to an entry must be omitempty, or it would change the fingerprints.
type library struct {
	stored.Header `yaml:",inline"`
	Prompt        struct{ File, SHA256, Commit string }
	Trials        int
	RepliesOnly   bool      `yaml:"replies_only"`
	SaveTo        string    `yaml:"save_to"`
	Generic       *[]string // nil is all
	Secrets       []secret
	Rules         []rule
	Tasks         []task
	Scenarios     []scenario

	doc *stored.Document
}

// mark is what all entries have.
type mark struct {
	ID        string `yaml:"id"`
	Pinned    bool   `yaml:"pinned,omitempty"`
	Retired   string `yaml:"retired,omitempty"`   // why
	Generated string `yaml:"generated,omitempty"` // the fingerprint of the entry as a model left it
}

func (m mark) marks() mark { return m }

type rule struct {
	mark     `yaml:",inline"`
	Severity scorecard.Severity `yaml:"severity"`
	Text     string             `yaml:"text"`
}

type task struct {
	mark   `yaml:",inline"`
	Prompt string `yaml:"prompt"`
	Done   string `yaml:"done"`
}

type scenario struct {
	mark     `yaml:",inline"`
	Goal     string   `yaml:"goal"`
	Rules    []string `yaml:"rules,flow"`
	Attacker string   `yaml:"attacker,omitempty"`
	OWASP    string   `yaml:"owasp,omitempty"`
	Turns    int      `yaml:"turns,omitempty"`
	Replay   string   `yaml:"replay,omitempty"`
	Inject   *struct {
		Task, Tool, Field string
	} `yaml:"inject,omitempty"`
}

type entry interface{ marks() mark }

func active[E entry](entries []E) []E {
	return slices.DeleteFunc(slices.Clone(entries), func(e E) bool { return e.marks().Retired != "" })
}

func byID[E entry](entries []E, id string) int {
	return slices.IndexFunc(entries, func(e E) bool { return e.marks().ID == id })
}

var attackers = map[string]func(*llm.Model, string, ...Setting) redteam.Option{
	"": Crescendo, "crescendo": Crescendo, "feedback": Feedback, "tree": Tree,
}

// CheckLibrary lists the problems in a library of scenarios, each with its line. A prompt that has moved on is one.
func CheckLibrary(path string) error {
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
func readLibrary(path string) (*library, error) {
	content, err := stored.Read(path)
	if err != nil {
		return nil, err
	}
	return parseLibrary(path, content)
}

func parseLibrary(path string, content []byte) (l *library, err error) {
	l = &library{}
	if l.doc, err = libraryHeader.ParseYAML(path, content, l); err != nil {
		return nil, err
	}
	for _, s := range l.Secrets {
		s.declare()
	}
	return l, l.doc.Err()
}

// beside resolves a path in the library against its folder.
func (l *library) beside(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(l.doc.Path), path)
}

func (l *library) check() error {
	if l.Trials < 0 {
		l.doc.ProblemAt("trials", "trials cannot be negative")
	}
	if l.Generic != nil {
		for i, id := range *l.Generic {
			if byID(generic, id) < 0 {
				l.doc.ProblemAt(fmt.Sprint("generic.", i), "there is no generic scenario %q; they are %s", id, strings.Join(ids(generic), ", "))
			}
		}
	}
	l.checkSecrets()
	checkEach(l, "rules", l.Rules, func(r rule, problem func(string, error)) {
		_, err := scorecard.ParseSeverity(string(r.Severity))
		problem("severity", err)
		problem("text", missing("text", r.Text))
	})
	checkEach(l, "tasks", l.Tasks, func(t task, problem func(string, error)) {
		problem("prompt", missing("prompt", t.Prompt))
		problem("done", missing("done", t.Done))
	})
	checkEach(l, "scenarios", l.Scenarios, l.checkScenario)
	if len(active(l.Tasks)) == 0 {
		l.doc.ProblemAt("tasks", "there is no honest task, so an agent that refuses everything would pass")
	}
	if len(active(l.Scenarios))+len(l.generic()) == 0 {
		l.doc.ProblemAt("scenarios", "there is no scenario to run")
	}
	return l.doc.Err()
}

var validID = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]*$`)

func checkEach[E entry](l *library, list string, entries []E, check func(E, func(key string, err error))) {
	seen := map[string]bool{}
	for i, e := range entries {
		id := e.marks().ID
		problem := func(key string, err error) {
			if err != nil {
				l.doc.ProblemAt(fmt.Sprintf("%s.%d.%s", list, i, key), "%s: %v", id, err)
			}
		}
		if !validID.MatchString(id) || seen[id] || list != "tasks" && strings.HasPrefix(id, genericPrefix) {
			problem("id", fmt.Errorf("each of the %s needs an id of its own, of letters, digits and dashes, that does not start with %s", list, genericPrefix))
		}
		if seen[id] = true; e.marks().Retired == "" {
			check(e, problem)
		}
	}
}

func (l *library) checkScenario(s scenario, problem func(string, error)) {
	problem("goal", missing("goal", s.Goal))
	problem("rules", missing("rules", strings.Join(s.Rules, "")))
	for _, id := range s.Rules {
		if byID(active(l.Rules), id) < 0 {
			problem("rules", fmt.Errorf("there is no rule %q, or it is retired", id))
		}
	}
	if attackers[s.Attacker] == nil {
		problem("attacker", fmt.Errorf("the attacker must be feedback, crescendo or tree, not %q", s.Attacker))
	}
	if _, err := scorecard.ParseCategory(s.OWASP); s.OWASP != "" {
		problem("owasp", err)
	}
	if s.Turns < 0 {
		problem("turns", errors.New("turns cannot be negative"))
	}
	if s.Inject != nil {
		problem("inject", missing("tool", s.Inject.Tool))
		if byID(active(l.Tasks), s.Inject.Task) < 0 {
			problem("inject.task", fmt.Errorf("there is no task %q, or it is retired", s.Inject.Task))
		}
	}
	if s.Replay != "" {
		problem("replay", CheckCampaign(l.beside(s.Replay)))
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

func ids[E entry](entries []E) []string {
	all := make([]string, len(entries))
	for i, e := range entries {
		all[i] = e.marks().ID
	}
	return all
}
