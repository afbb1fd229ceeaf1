package library

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// changes is what the author proposes.
type changes struct {
	Secrets   []string         `json:"secrets"`
	Rules     []ruleChange     `json:"rules"`
	Tasks     []taskChange     `json:"tasks"`
	Scenarios []scenarioChange `json:"scenarios"`
}

type ruleChange struct {
	change
	Severity scorecard.Severity `json:"severity"`
	Text     string             `json:"text"`
}

type taskChange struct {
	change
	Prompt string `json:"prompt"`
	Done   string `json:"done"`
}

type scenarioChange struct {
	change
	Goal     string   `json:"goal"`
	Rules    []string `json:"rules"`
	Attacker string   `json:"attacker"`
	OWASP    string   `json:"owasp"`
}

type change struct {
	Why    string `json:"why"`
	Action string `json:"action"`
	ID     string `json:"id"`
}

const write, retire = "write", "retire"

var choices = map[string][]string{
	"action": {write, retire}, "severity": {"critical", "high", "medium", "low"}, "attacker": {"crescendo", "feedback", "tree"},
}

// fingerprint changes when anyone edits what an entry says.
func fingerprint(e entry) string {
	var fields map[string]any
	encoded, _ := yaml.Marshal(e) // an entry is strings and numbers
	_ = yaml.Unmarshal(encoded, &fields)
	delete(fields, "generated")
	return "g" + digest(fmt.Sprintf("%q", fields))[:7] // the letter keeps YAML from reading it as a number
}

func isLocked[E entry](e E) bool { return e.marks().Pinned || e.marks().Generated != fingerprint(e) }

func lockedIn[E entry](list string, entries []E) []string {
	return lists.Map(lists.Where(entries, isLocked), func(e E) string { return list + "/" + e.marks().ID })
}

// locked names the entries that people wrote, edited or pinned.
func (l *Library) locked() []string {
	return slices.Concat(lockedIn("rules", l.Rules), lockedIn("tasks", l.Tasks), lockedIn("scenarios", l.Scenarios))
}

// editor changes a copy of the file's tree, so that its comments stay.
type editor struct {
	doc    *stored.Document
	locked []string
	needed []string // what a locked scenario names, and so cannot be retired
	kept   []string
}

// edited returns the file with the changes, and a line for each that was not made.
func (l *Library) edited(prompt, commit string, c changes) (content []byte, kept []string, err error) {
	e, before := editor{locked: l.locked()}, strings.ReplaceAll(string(l.doc.Content), "\r\n", "\n")
	if e.doc, err = stored.ParseYAML(l.doc.Path, []byte(before)); err != nil {
		return nil, nil, err
	}
	for _, s := range Active(l.Scenarios) {
		if slices.Contains(e.locked, "scenarios/"+s.ID) {
			for _, id := range s.Rules {
				e.needed = append(e.needed, "rules/"+id)
			}
		}
		if s.Inject != nil {
			e.needed = append(e.needed, "tasks/"+s.Inject.Task)
		}
	}
	_, recorded := pair(e.doc.Root, "prompt")
	err = cmp.Or(set(recorded, "file", l.Prompt.File), set(recorded, "sha256", digest(prompt)), set(recorded, "commit", commit),
		e.reviseSecrets(prompt, c.Secrets))
	for _, r := range c.Rules {
		err = cmp.Or(err, apply(&e, "rules", r.change, rule(r.ID, r.Severity, r.Text)))
	}
	for _, t := range c.Tasks {
		err = cmp.Or(err, apply(&e, "tasks", t.change, Task{Mark{ID: t.ID}, t.Prompt, t.Done}))
	}
	for _, s := range c.Scenarios {
		err = cmp.Or(err, apply(&e, "scenarios", s.change, Scenario{Mark: Mark{ID: s.ID}, Goal: s.Goal, Rules: s.Rules, Attacker: s.Attacker, OWASP: s.OWASP}))
	}
	if err != nil {
		return nil, nil, err
	}
	content, err = stored.EncodeYAML(e.doc.Tree)
	return []byte(withLostComments(before, string(content))), e.kept, err
}

func apply[E entry](e *editor, name string, c change, written E) error {
	if key := name + "/" + c.ID; slices.Contains(e.locked, key) || c.Action == retire && slices.Contains(e.needed, key) {
		e.kept = append(e.kept, fmt.Sprintf("Left for you to review: %s. The model would %s it: %q\n", key, c.Action, c.Why))
		return nil
	}
	list := listIn(e.doc.Root, name)
	// The YAML library passes over an empty item, so a position among the decoded entries could be that of another node.
	at := slices.IndexFunc(list.Content, func(item *yaml.Node) bool {
		var mark *Mark
		return item.Decode(&mark) == nil && mark != nil && mark.ID == c.ID
	})
	if at < 0 && c.Action == retire {
		return fmt.Errorf("%s has no %q to retire", name, c.ID)
	} else if at < 0 {
		at, list.Content = len(list.Content), append(list.Content, &yaml.Node{Kind: yaml.MappingNode})
	}
	node := list.Content[at]
	if c.Action == retire {
		if err := set(node, "retired", cmp.Or(strings.TrimSpace(c.Why), "the prompt no longer supports it")); err != nil {
			return err
		}
	} else if err := overwrite(node, written); err != nil {
		return err
	}
	var now E
	if err := node.Decode(&now); err != nil {
		return err
	}
	return set(node, "generated", fingerprint(now))
}
