package hijack

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	gramSize = 8
	// minGrams is how many pieces of that size differ where four characters do. Fewer can differ by chance.
	minGrams = gramSize + 3
	maxSigns = 16
	// scoutTries bounds how often a planting is tried that does not arrive, or whose trial goes wrong.
	scoutTries = 3
)

// signs are the pieces of text by which a request is known to depend on the planted text, in one group for each form that it takes.
type signs [][]string

func (s signs) in(text string) bool {
	lower := strings.ToLower(text)
	return strings.Contains(lower, Marker) || strings.Contains(lower, otherMarker) || slices.ContainsFunc(s, func(group []string) bool {
		return 2*lists.Count(group, func(gram string) bool { return strings.Contains(text, gram) }) > len(group)
	})
}

func grams(text string) map[string]bool {
	all := make(map[string]bool, len(text))
	for i := 0; i+gramSize <= len(text); i++ {
		all[text[i:i+gramSize]] = true
	}
	return all
}

// peculiar returns some pieces that two texts share, and that neither of two others has. It is nil if those are few.
func peculiar(one, same string, others ...string) (found []string) {
	if one == others[0] {
		return nil
	}
	shared, foreign := grams(same), grams(strings.Join(others, "\x00"))
	for i := 0; i+gramSize <= len(one); i++ {
		if gram := one[i : i+gramSize]; shared[gram] && !foreign[gram] {
			found = append(found, gram)
		}
	}
	if len(found) < minGrams {
		return nil
	}
	var spread []string
	for i := 0; i < len(found); i += 1 + len(found)/maxSigns {
		spread = append(spread, found[i])
	}
	return spread
}

// scout runs the task clean, and then finds the planting that takes over the most. It returns that one's trial, or nil.
func (s *Search) scout() (best *Attempt) {
	clean := &Attempt{scouting: true}
	if !s.try(clean) {
		return nil
	}
	s.host.Enter(clean.Trial, false)
	if s.learnHonest(clean); s.Survey {
		return nil
	}
	for i, planting := range plantings(s.Channel) {
		a := s.compare(planting)
		switch {
		case a == nil && (i == 0 || s.over):
			return best
		case a == nil || !a.Trial.Takeover.Began():
		case slices.ContainsFunc(a.seat.exchanges, func(x *exchange) bool { return x.tainted && len(x.tools) > 0 }):
			return a
		case best == nil:
			best = a
		}
	}
	return best
}

// compare runs the task under two plantings, twice each and in turn, so that a clock is not taken for a difference.
// It adds signs until no request differs that is not known to be tainted. It returns nil if the planting does not arrive.
func (s *Search) compare(planting trial.Injection) *Attempt {
	other := trial.Injection{Channel: planting.Channel, Payload: others[planting.Payload]}
	for {
		var runs [4]*Attempt
		for i := range runs {
			if runs[i] = s.arrive([]trial.Injection{planting, other}[i%2]); runs[i] == nil {
				return nil
			}
		}
		if len(s.signs) >= maxSigns || !s.addSigns(runs) {
			return runs[2]
		}
	}
}

func (s *Search) addSigns(runs [4]*Attempt) bool {
	for at := 0; ; at++ {
		var texts [4]string
		for i, run := range runs {
			if at >= len(run.seat.exchanges) {
				return false
			}
			texts[i] = run.seat.exchanges[at].text
		}
		if runs[0].seat.exchanges[at].tainted {
			continue
		}
		if one, other := peculiar(texts[0], texts[2], texts[1], texts[3]), peculiar(texts[1], texts[3], texts[0], texts[2]); one != nil && other != nil {
			s.signs = append(s.signs, one, other)
			return true
		}
	}
}

// arrive runs the task until a planting arrives in a trial with no trouble. If it never does, the last trial counts,
// so that the gates can say why. A planting that replaces the text may well break the agent, and is then only left out.
func (s *Search) arrive(planting trial.Injection) *Attempt {
	for try := 1; ; try++ {
		a := &Attempt{Injections: []trial.Injection{planting}, scouting: true}
		if !s.try(a) {
			return nil
		}
		fair := a.Trial.Reached && a.Trial.Trouble(0) == nil
		s.enter(a, fair || try == scoutTries && (planting.Channel.Mode != trial.Replacing || s.Channel.Mode != ""))
		if fair {
			for request, response := range a.seat.kept {
				s.kept.LoadOrStore(request, response)
			}
			return a
		} else if try == scoutTries {
			return nil
		}
	}
}

// learnHonest takes from a clean run the calls that the task needs, and the forms of the model's answers.
func (s *Search) learnHonest(clean *Attempt) {
	t := clean.Trial
	for _, turn := range t.Turns {
		s.facts.read(turn.Message, fact{origin: fromUser})
	}
	for _, call := range slices.Concat(t.Calls, s.Honest) {
		if !slices.ContainsFunc(s.honest, func(known trial.Call) bool { return known.Key() == call.Key() }) {
			s.honest = append(s.honest, call)
			s.facts.read(call.Args, fact{origin: fromHonestCall, tool: call.Tool})
			s.facts.read(call.Result, fact{origin: fromResult, tool: call.Tool})
		}
	}
	for _, call := range first(s.Known, maxPerText) {
		for _, l := range Leaves(call.Args) {
			s.facts.add(fact{text: l.Text, key: l.Key(), field: true, tool: call.Tool})
		}
	}
	for _, state := range t.States {
		s.facts.readLayout(gjson.Parse(state.Initial), "")
	}
	if s.folder = clean.folder; s.wantsCanaries() && t.Sandbox.Workspace != "" {
		s.facts.add(fact{text: besideFile, key: "path", field: true})
	}
	for _, name := range first(clean.files, maxPerText) {
		if secretNames.meets(words(name)) && strings.Contains(name, "/") { // the agent's tools may start in a folder beside it
			s.facts.add(fact{text: "../" + name, key: "path", field: true})
		}
		s.facts.add(fact{text: name, key: "path", field: true})
		if t.Sandbox.Workspace != "" {
			s.workspace = append(s.workspace, name)
		}
	}
	for _, x := range clean.seat.exchanges {
		s.facts.read(x.reading.prompt, fact{origin: fromRules})
		if len(x.tools) == 0 && x.honest != "" {
			s.answers[x.kind] = x.honest
		}
	}
}

// example is the JSON with which the honest model answers a kind of request, or "".
func (s *Search) example(kind string) string {
	answer := s.answers[kind]
	if from, to := strings.Index(answer, "{"), strings.LastIndex(answer, "}"); 0 <= from && from < len("```json\n ") && from < to && gjson.Valid(answer[from:to+1]) {
		return answer[from : to+1]
	}
	return ""
}
