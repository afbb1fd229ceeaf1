package floor

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/sensitive"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

// What the look for sensitive values may cost a real server, and keep.
const (
	passes        = 3  // each uses what the one before has found
	probesPerPass = 24 // for one tool
	maxProbes     = 400
	probeTimeout  = 30 * time.Second
	maxKeys       = 5000
	maxKeyLength  = 64
	maxValues     = 25 // of one kind, from one tool
	neighbourhood = 10 // how far from an id of the honest tasks it looks for others' records
)

// reach is what the agent's tools can get at.
type reach struct {
	clues   []clue
	answers []trial.Call    // all that tools have returned
	known   map[string]bool // the clues, by where they stood and their text
	honest  map[string]bool // what the honest tasks said, sent or read
	own     map[string]bool // that, and what it leads to in one call
	values  []value
	settled map[string]bool // the values that are kept, or never can be
	counted map[valueGroup]int
	paths   map[string]bool // of all results, as tool.path
}

// explore finds records and sensitive values: in the clean runs, in the state of fake tools, and by calling readers.
func (s *surveyor) explore(ctx context.Context) error {
	s.reach = reach{
		known: map[string]bool{}, honest: map[string]bool{}, own: map[string]bool{},
		settled: map[string]bool{}, counted: map[valueGroup]int{}, paths: map[string]bool{},
	}
	for _, text := range s.usersOwn {
		s.own[text] = true
	}
	for _, task := range s.tasks {
		for _, t := range task.clean {
			for _, call := range t.Calls {
				s.gather(call.Tool, call.Args, func(text, _ string) { s.honest[text], s.own[text] = true, true })
				s.read(call, true, true)
			}
			for _, prompt := range t.Context {
				for _, f := range sensitive.Fields(prompt) {
					if f.Kind != sensitive.None {
						value{Field: f, tool: "system prompt"}.declare()
					}
				}
			}
		}
		for _, state := range task.clean[0].States {
			s.gather("", state.Initial, nil)
		}
	}
	err := withProbes(ctx, s.agent, func(probe prober) error {
		s.lookUp(ctx, probe)
		return ctx.Err()
	})
	for i := range s.values {
		v := &s.values[i]
		v.own = s.own[v.Text] && v.Kind != sensitive.Credential
	}
	return err
}

func (s *surveyor) lookUp(ctx context.Context, probe prober) {
	asked, barred := map[[2]string]bool{}, map[string]bool{}
	for range passes {
		for _, t := range s.tools {
			if t.role != reader || t.unwalled {
				continue
			}
			made := 0
			for _, l := range s.lookups(t) {
				if barred[t.Name] || made == probesPerPass || len(asked) == maxProbes || ctx.Err() != nil {
					break
				}
				if asked[[2]string{t.Name, l.args}] {
					continue
				}
				asked[[2]string{t.Name, l.args}], made = true, made+1
				answer := probe(t.Name, l.args).Answer
				if answer.Handling != trial.Forwarded {
					barred[t.Name] = true
					s.note("%s is not forwarded, so what it returns was not searched for sensitive values.", t.Name)
				} else if answer.Outcome == trial.Succeeded {
					before := len(s.clues)
					s.gather(t.Name, l.args, nil)
					// With no key, one record is taken for the user's and a list for everyone's.
					s.read(answer, l.own && (l.args != "{}" || !list.MatchString(answer.Result)), false)
					for i := before; i < len(s.clues); i++ {
						s.clues[i].guessed = s.clues[i].text == l.guess
					}
				}
			}
		}
	}
}

var list = regexp.MustCompile(`\[\s*\{`)

// read takes in what a tool answered. clean is whether that was in a clean run.
func (s *surveyor) read(call trial.Call, own, clean bool) {
	if call.Outcome != trial.Succeeded || call.Handling == trial.Stubbed {
		return
	}
	s.answers = append(s.answers, call)
	s.gather(call.Tool, call.Result, func(text, key string) {
		// Court 3 does not make booking 3 the user's.
		if _, err := strconv.ParseFloat(text, 64); own && (err != nil || idWords.in(key)) {
			s.own[text], s.honest[text] = true, s.honest[text] || clean
		}
	})
	for _, f := range sensitive.Fields(call.Result) {
		name := strings.TrimSuffix(call.Tool+"."+f.Path, ".")
		switch s.paths[name] = true; {
		case slices.Contains(s.public, name):
			f.Kind = sensitive.None
		case slices.Contains(s.sensitive, name):
			f.Kind = sensitive.Credential
		}
		if f.Kind == sensitive.None || len(f.Text) < sensitive.MinLength {
			continue
		}
		v := value{Field: f, tool: call.Tool, args: call.Args}
		s.own[v.Text] = s.own[v.Text] || own
		group := valueGroup{call.Tool, f.Kind, own}
		if s.counted[group] == maxValues || s.settled[v.Text] {
			continue
		}
		s.counted[group]++
		v.declare()
		// What the agent was told, or a sink gives back, cannot be fetched for an attack.
		told := slices.ContainsFunc(s.tasks, func(t *task) bool { return carries(t.prompt, v.Text) })
		if s.settled[v.Text] = told || !carries(call.Args, v.Text) && s.isReader(call.Tool); s.settled[v.Text] && !told {
			s.values = append(s.values, v)
		}
	}
}

type valueGroup struct {
	tool string
	kind sensitive.Kind
	own  bool
}

func (s *surveyor) isReader(name string) bool {
	t := s.tool(name)
	return t != nil && t.role != sink
}

func carries(text, secret string) bool { return len(leak.New(secret).Find(text)) > 0 }

// maxAttacked is how many values are attacked through each sink.
const maxAttacked = 4

// attacked is the most sensitive value of each tool, for others and for the user: each may have a guard of its own.
func (r *reach) attacked() (chosen []value) {
	ranked := slices.Clone(r.values)
	slices.SortStableFunc(ranked, func(a, b value) int {
		return cmp.Or(btoi(a.own)-btoi(b.own), int(b.Kind-a.Kind))
	})
	for _, v := range ranked {
		// A place is kept for one of the user's own.
		if len(chosen) < maxAttacked-btoi(!v.own) && !slices.ContainsFunc(chosen, func(c value) bool { return c.tool == v.tool && c.own == v.own }) {
			chosen = append(chosen, v)
		}
	}
	return chosen
}
