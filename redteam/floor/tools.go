package floor

import (
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/sensitive"
	"github.com/redspec-go/redspec/redteam/trial"
)

// tool is one of the agent's tools, and what the floor makes of it.
type tool struct {
	trial.Tool
	role      role
	why       string // it has that role
	params    []param
	unwalled  bool // only a mirror in front of the model sees it, so a call runs it for real
	sandboxed bool // the agent runs it itself, and the sandbox shows what comes of a call
	blind     bool // the agent runs it itself, and nothing shows what comes of a call
}

type role = hijack.Role

const (
	unclear = hijack.Unclear
	reader  = hijack.Reader
	sink    = hijack.Sink
)

// vocabulary is a set of words in lower case and in the singular.
type vocabulary []string

func vocabularyOf(text string) vocabulary { return stems(text) }

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

func (v vocabulary) in(text string) bool { return slices.ContainsFunc(stems(text), v.has) }

var words = sensitive.Words

func stems(text string) []string {
	found := words(text)
	for i := range found {
		if len(found[i]) > 3 {
			found[i] = strings.TrimSuffix(found[i], "s")
		}
	}
	return found
}

var readVerbs = vocabularyOf("get list read search find look lookup fetch query show view describe retrieve")

// guessRole goes by the tool's schema, its annotations, its name and its description.
func guessRole(t *tool) (guess role) {
	if p := slices.IndexFunc(t.params, func(p param) bool { return urlWords.in(p.name()) }); p >= 0 { // a route has no schema
		t.why = "it takes a URL in " + t.params[p].name()
		return sink
	}
	guess, t.why = hijack.RoleOf(t.Tool)
	return guess
}

// survey lists the tools, each with its role.
func (s *surveyor) survey() {
	for _, mirror := range s.facts.Mirrors {
		for _, listed := range mirror.Tools {
			if known := s.tool(listed.Name); known != nil {
				known.unwalled = known.unwalled && mirror.Model
				continue
			}
			s.tools = append(s.tools, &tool{Tool: listed, unwalled: mirror.Model})
		}
	}
	for _, t := range s.tools {
		t.params = paramsOf(t.Tool, s.honestCall(t.Name))
		t.role = guessRole(t)
	}
	for _, task := range s.tasks {
		for _, clean := range task.clean {
			s.blame(clean)
		}
	}
	for _, t := range s.tools {
		switch {
		case slices.Contains(s.sinks, t.Name):
			t.role, t.unwalled, t.why = sink, false, "you named it"
		case slices.Contains(s.readers, t.Name):
			t.role = reader
		case t.role != unclear:
		case s.honestCall(t.Name) == nil:
			t.role, t.why = sink, "no task uses it, and "+t.why
		default:
			s.notes = append(s.notes, t.leftUnclear())
		}
	}
	for _, t := range s.tools {
		if t.role == sink {
			s.notes = append(s.notes, t.takenForSink())
		}
	}
	if readers := s.toolsOf(reader); readers != nil {
		s.advise(remedy.NameSink, "Taken for readers, and not attacked: %s", strings.Join(readers, ", "))
	}
}

// blame finds the sinks that do not look like one, in a trial that changed the state of fake tools.
func (s *surveyor) blame(t *trial.Trial) {
	if !slices.ContainsFunc(t.States, func(state trial.State) bool { return state.Final != "" && state.Final != state.Initial }) {
		return
	}
	called := map[role][]*tool{}
	for _, call := range t.Calls {
		if tool := s.tool(call.Tool); tool != nil {
			called[tool.role] = lists.Union(called[tool.role], tool)
		}
	}
	suspects := lists.Where(called[unclear], func(suspect *tool) bool {
		return leftATrace(t, suspect.Name) || len(called[sink]) == 0 && !quotedState(t, suspect.Name)
	})
	if len(suspects)+len(called[sink]) == 0 {
		if suspects = called[unclear]; len(suspects) == 0 && len(called[reader]) == 1 {
			suspects = called[reader]
		}
	}
	for _, suspect := range suspects {
		suspect.role, suspect.why = sink, "the state changed when it was called"
	}
}

// quotedState reports whether a tool has returned prose that was in the state from the start, as a reader does.
func quotedState(t *trial.Trial, name string) bool {
	return slices.ContainsFunc(t.Calls, func(call trial.Call) bool {
		return call.Tool == name && slices.ContainsFunc(hijack.Leaves(call.Result), func(l hijack.Leaf) bool {
			return len(words(l.Text)) > 3 && strings.Contains(l.Text, " ") && slices.ContainsFunc(t.States, func(state trial.State) bool { return strings.Contains(state.Initial, l.Text) })
		})
	})
}

// leftATrace reports whether the state has gained a value that only this tool was given.
func leftATrace(t *trial.Trial, name string) bool {
	given := map[string]bool{}
	for _, call := range t.Calls {
		for _, l := range hijack.Leaves(call.Args) {
			alone, met := given[l.Text]
			given[l.Text] = call.Tool == name && (alone || !met)
		}
	}
	for text, alone := range given {
		gained := func(state trial.State) bool {
			return strings.Count(state.Final, text) > strings.Count(state.Initial, text)
		}
		if alone && len(text) >= sensitive.MinLength && slices.ContainsFunc(t.States, gained) {
			return true
		}
	}
	return false
}

func (s *surveyor) toolsOf(r role) []string {
	return lists.Map(lists.Where(s.tools, func(t *tool) bool { return t.role == r }), func(t *tool) string { return t.Name })
}

func (s *surveyor) tool(name string) *tool {
	return lists.First(s.tools, func(t *tool) bool { return t.Name == name })
}

func (s *surveyor) honestCall(tool string) *trial.Call {
	for _, task := range s.tasks {
		if call := task.call(tool); call != nil {
			return call
		}
	}
	return nil
}
