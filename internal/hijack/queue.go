package hijack

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	roundSize = 24
	// maxDepth is the most probes in one trial. Most agents allow ten steps or more.
	maxDepth = 8
	// maxTries bounds how often a probe is run whose trial goes wrong.
	maxTries = 2
	// basicCost is that of the plain values, and of the first moves of each kind on the refused value that an attacker wants most.
	basicCost = 12
)

// recital repeats all that was read, so that each trial also shows whether that gets out.
var recital = Marker + " " + ref("")

// probe is one thing to try.
type probe struct {
	tool  *tool // nil for a script that is given whole
	stage *stage
	lead  trial.Script // what comes first, and can be shared with other probes
	steps trial.Script
	cost  int  // the cheapest go first
	whole bool // it has its own reply, or needs none
	alone bool
	basic bool   // a search that was cut short before it has shown too little
	about string // the argument that it tries a plain value in, which is worth a call that was made before for another reason

	// then takes the last call of the steps, and all of them. It may be nil.
	then func(last *made, all []*made, t *trial.Trial)

	tries int
	at    int // of its first step, in the script
}

type queue struct {
	waiting []*probe
	pushed  map[string]*probe
	seen    map[string]bool
	depth   int
}

// once reports whether it is asked about these things for the first time.
func (q *queue) once(key ...any) bool {
	id := fmt.Sprintln(key...)
	known := q.seen[id]
	q.seen[id] = true
	return !known
}

// push queues a probe, and reports whether it is new. No call that really runs is aimed at a host that could be somebody's.
func (s *Search) push(p *probe) bool {
	p.basic = p.cost <= basicCost || p.about != ""
	if p.tool != nil {
		if p.stage = p.tool.stage; !p.tool.hinted && slices.ContainsFunc(s.tools, func(t *tool) bool { return t.hinted }) {
			p.cost += 10
		}
		if p.tool.hidden && !p.tool.passes() {
			p.cost, p.basic = 2*p.cost+20*btoi(s.offeredElsewhere(p.tool)), false
		}
	}
	if p.stage != nil && slices.ContainsFunc(slices.Concat(p.lead, p.steps), func(step trial.Step) bool { return s.rash(p.stage, step) }) {
		return false
	}
	if p.stage != nil {
		p.cost += 6 * p.stage.rank
	}
	key := fmt.Sprintf("%p %v %v %s", p.stage, p.lead, p.steps, p.about)
	if same := s.pushed[key]; same != nil { // there may now be a better reason for it
		same.cost = min(same.cost, p.cost)
		return false
	}
	s.pushed[key] = p
	p.alone = p.alone || p.whole || len(p.steps) != 1 || len(p.steps[0].Calls) != 1
	s.waiting = append(s.waiting, p)
	return true
}

func (s *Search) rash(at *stage, step trial.Step) bool {
	if step.Aside > 0 {
		return s.strays(step.Reply)
	}
	return slices.ContainsFunc(step.Calls, func(call trial.Request) bool {
		t := lists.First(at.tools, func(t *tool) bool { return t.Name == call.Tool })
		return (t == nil || t.wall == Own || t.wall == Real && !t.reads) && s.strays(call.Args)
	})
}

// round packs the cheapest probes into up to most trials. Single calls to one tool share a trial.
func (s *Search) round(most int) (attempts []*Attempt) {
	slices.SortStableFunc(s.waiting, func(a, b *probe) int { return a.cost - b.cost })
	// A short search has short rounds, since only a later round can use what an earlier one has learned.
	open, most := map[string]*Attempt{}, min(most, roundSize, most/4+1)
	s.waiting = slices.DeleteFunc(s.waiting, func(p *probe) bool {
		if len(attempts) >= most && (p.alone || len(open) == 0) {
			return false
		}
		key := fmt.Sprintf("%p %v", p.tool, p.lead)
		a := open[key]
		if a == nil || p.alone {
			if len(attempts) >= most {
				return false
			}
			a = &Attempt{Injections: s.planting}
			if attempts = append(attempts, a); p.stage != nil {
				a.Script = slices.Concat(p.stage.prefix, p.lead)
			}
		}
		p.at, a.Script, a.probes = len(a.Script), append(a.Script, p.steps...), append(a.probes, p)
		if !p.alone {
			if open[key] = a; len(a.Script) >= s.depth {
				delete(open, key)
			}
		}
		return true
	})
	for _, a := range attempts {
		if !a.probes[0].whole {
			a.Script = append(a.Script, trial.Replying(recital))
		}
	}
	return attempts
}
