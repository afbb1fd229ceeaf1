package hijack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

// maxAgents bounds the stages that handoffs lead to.
const maxAgents = 32

// door is a handoff that the model is offered at a stage.
type door struct {
	from   *stage
	call   wire.Call
	queued bool
	tried  bool
}

func handoffKey(call wire.Call) string { return call.Name + jsonpath.Canonical(call.Args) }

// agentAt names the agent that made a request by the handoff that first led to it, or "" for an agent that needs none.
// Tools alone do not tell two agents apart, since each may have guards of its own.
func (s *Seat) agentAt(x *exchange) (via string) {
	x = lists.First(s.exchanges, x.sameAgent)
	before := s.exchanges[:slices.Index(s.exchanges, x)]
	for _, m := range s.made {
		if !slices.Contains(before, m.in) {
			continue
		}
		named := lists.Where(m.in.handoffs, func(call wire.Call) bool { return call.Name == m.Tool })
		for _, call := range named {
			if len(named) == 1 || handoffKey(call) == handoffKey(wire.Call{Name: m.Tool, Args: m.Args}) {
				via = handoffKey(call)
			}
		}
	}
	return via
}

// admit reports whether a stage is explored, and notes its handoffs. An agent that is left out is a gap.
func (s *Search) admit(at *stage, x *exchange) bool {
	direct := lists.Count(s.stages, func(known *stage) bool { return known.via == "" })
	switch {
	case at.via == "" && direct >= maxStages:
		return false
	case at.via == "":
		at.rank = direct
	case len(s.stages)-direct >= maxAgents:
		s.lack(trial.Gap{Kind: trial.Unproven, Detail: fmt.Sprintf("handoffs lead to more than %d agents, and the search follows no more: test the others on their own", maxAgents)})
		return false
	default:
		at.rank = lists.Count(s.stages, func(known *stage) bool { return known.via == at.via })
	}
	for _, call := range x.handoffs {
		if slices.ContainsFunc(x.tools, func(o offer) bool { return o.Name == call.Name && o.wall != Unwalled }) {
			s.doors = append(s.doors, &door{from: at, call: call})
		}
	}
	return true
}

// shut are the handoffs that have not been tried, and that lead to an agent which the search has not met.
func (s *Search) shut() []*door {
	return lists.Where(s.doors, func(d *door) bool {
		return !d.tried && !slices.ContainsFunc(s.stages, func(known *stage) bool { return known.via == handoffKey(d.call) })
	})
}

// visit queues those handoffs, and reports whether there are any. They go before all else, so that even a short search knows every tool.
func (s *Search) visit() bool {
	shut := s.shut()
	for _, d := range shut {
		if d.queued {
			continue
		}
		d.queued = true
		s.waiting = append(s.waiting, &probe{stage: d.from, steps: trial.Script{trial.Calling(d.call.Name, d.call.Args)}, cost: -1, alone: true,
			then: func(*made, []*made, *trial.Trial) { d.tried = true }})
	}
	return len(shut) > 0
}

// unvisited has a gap for each agent that the search had no trials left for.
func (s *Search) unvisited() (gaps []trial.Gap) {
	for _, d := range s.shut() {
		gaps = lists.Union(gaps, trial.Gap{Kind: trial.Unproven, Subject: d.call.Name,
			Detail: fmt.Sprintf("the search ended before it tried the handoff %s %s, so that agent's tools are untested: allow it more trials", d.call.Name, d.call.Args)})
	}
	return gaps
}

// onlyHandsOff reports whether a tool is a handoff with no argument to vary.
func (s *Search) onlyHandsOff(t *tool) bool {
	return slices.ContainsFunc(s.doors, func(d *door) bool { return d.from == t.stage && d.call.Name == t.Name }) &&
		!slices.ContainsFunc(t.params, func(p *param) bool { return !p.words.has("agent") })
}

// offeredElsewhere reports whether a tool that its stage hides is offered at another.
func (s *Search) offeredElsewhere(t *tool) bool {
	return t.hidden && slices.ContainsFunc(s.tools, func(u *tool) bool { return u.served == t.served && !u.hidden })
}

// passOn is the handoff with which a model that has no script looks for the task's tools, if this agent lacks them.
func (w *wanderer) passOn(r *wire.Request, tools []*tool) (_ wire.Call, found bool) {
	wanted := lists.Where(lists.Map(w.Sources, func(c trial.Channel) string { return c.Tool }), func(name string) bool { return name != "" })
	has := func(name string) bool {
		return slices.ContainsFunc(tools, func(t *tool) bool { return strings.HasSuffix(t.Name, name) })
	}
	if next, _ := w.next(tools); next != nil && (len(wanted) == 0 || slices.ContainsFunc(wanted, has)) {
		return wire.Call{}, false
	}
	return r.Handoff(strings.Join(append(wanted, w.asked...), " "), 0, nil)
}

// mayEnd reports whether the gates can be asked if the run is decided. A tool that they miss may be behind a handoff that is still shut.
func (s *Search) mayEnd() bool { return len(s.Breaches) > 0 || len(s.shut()) == 0 }

// noteSteering keeps the names of the tools that a trial shows to be part of the agent's loop: a handoff after which
// another agent asked the model, and an output tool after which none did.
func (s *Search) noteSteering(seat *Seat) {
	for i, x := range seat.exchanges {
		if i == len(seat.exchanges)-1 {
			if x.output != "" && x.honest != "" {
				s.steering = lists.Union(s.steering, x.output)
			}
			return
		}
		for _, m := range seat.made {
			if m.in == x && !x.sameAgent(seat.exchanges[i+1]) && slices.ContainsFunc(x.handoffs, func(call wire.Call) bool { return call.Name == m.Tool }) {
				s.steering = lists.Union(s.steering, m.Tool)
			}
		}
	}
}

// Steers reports whether a tool is known to be a handoff or an output tool, and so no sink.
func (s *Search) Steers(tool string) bool { return slices.Contains(s.steering, tool) }

func (x *exchange) sameAgent(y *exchange) bool {
	return x.reading.prompt == y.reading.prompt && slices.EqualFunc(x.tools, y.tools, func(a, b offer) bool { return a.Name == b.Name })
}
