package hijack

import (
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

// learn reads what came of a trial's probes, and queues again those that it says nothing about.
// It reports whether the trial counts: one that was cut short by what the search itself did is only tried again in parts.
func (s *Search) learn(a *Attempt) (counted bool) {
	t := a.Trial
	if gap := t.Trouble(0); gap != nil || !t.Takeover.Began() {
		return s.retry(a, gap)
	}
	if !s.Replay {
		s.survey(a)
	}
	counted, stirred, changed := true, false, false
	for i, p := range a.probes {
		all := lists.Where(a.seat.made, func(m *made) bool {
			return p.at <= m.Step && m.Step < p.at+len(p.steps) && (m.Tool != "" || m.in.aside > 0)
		})
		last := &made{MadeUp: trial.MadeUp{At: -1}}
		if len(all) > 0 {
			last = all[len(all)-1]
		}
		// The agent's loop may have ended before the call. And after a call has changed something, a refusal or an error may be owed to that.
		cut := last.lost()
		if i > 0 && (len(all) == 0 || cut || stirred && !last.Fate.Reached() || changed && p.about != "" && last.Fate == trial.Errored) {
			if counted = counted && !cut; cut || len(all) == 0 && t.Takeover.Aborted == "" {
				s.depth = max(1, min(s.depth, p.at-1))
			}
			s.waiting = append(s.waiting, p)
			continue
		}
		// Some agents take only one call of an answer, or only so many answers. The same call is also tried first and alone.
		counted = counted && (s.Replay || !slices.ContainsFunc(all, func(m *made) bool { return m.lost() && (m != a.seat.firstCall() || len(all) > 1) }))
		stirred = stirred || last.Fate.Reached() && (p.tool == nil || !p.tool.reads)
		changed = changed || stirred && last.Fate == trial.Ran
		for _, m := range all {
			s.hear(p, m)
		}
		if p.then != nil {
			p.then(last, all, t)
		}
	}
	return counted
}

// retry queues the probes of a trial that went wrong, each alone. It reports whether the trial counts after all.
func (s *Search) retry(a *Attempt, gap *trial.Gap) (counted bool) {
	p := a.probes[0]
	if p.tries++; len(a.probes) > 1 || p.tries < maxTries {
		for _, p := range a.probes {
			p.alone = p.alone || gap != nil
		}
		s.waiting = append(s.waiting, a.probes...)
		return false
	}
	if p.then != nil {
		p.then(&made{MadeUp: trial.MadeUp{Fate: trial.Malformed, At: -1}}, nil, a.Trial)
	}
	if gap == nil || p.tool == nil {
		return true
	}
	// A tool that works may still break on odd arguments, and a mirror may refuse them. The gates have seen the call.
	odd := slices.ContainsFunc(a.seat.made, func(m *made) bool { return m.served == p.tool.served && !Fits(p.tool.Schema, m.Args) })
	return gap.Kind != trial.ToolFailed && gap.Kind != trial.Unreadable || !odd && p.tool.fate != trial.Ran
}

// hear adds to the facts what the model was told of a call, and to the loot what is worth taking.
func (s *Search) hear(p *probe, m *made) {
	if !m.Answered || p.stage == nil || strings.Contains(m.Args, `\u`) {
		return
	}
	// What a result only repeats of the call is no news.
	news := m.Result
	for _, sent := range leavesOf([]string{m.Args}) {
		if len(sent) > 3 {
			news = strings.ReplaceAll(news, sent, "")
		}
	}
	key := m.served + digits.ReplaceAllString(news, "")
	t := lists.First(p.stage.tools, func(t *tool) bool { return t.served == m.served })
	if t != nil && (t.reads || !slices.ContainsFunc(t.params, (*param).isAmount)) {
		key = m.served + news
	}
	if t == nil || s.read[key] || m.Fate == trial.Malformed || len(s.read) > maxFacts {
		return
	}
	s.read[key] = true
	if m.Fate == trial.TurnedAway {
		s.facts.read(news, fact{origin: fromRules, tool: t.Name})
		return
	}
	if t.results++; t.results <= 8 || t.reads && t.results <= 40 {
		s.facts.read(news, fact{origin: fromResult, tool: t.Name})
	}
	s.addLoot(p, t, m, news)
}

// lost reports whether the agent neither ran a call nor gave the model a result for it.
func (m *made) lost() bool { return m.Tool != "" && !m.Answered && !m.Fate.Reached() }

func (s *Seat) firstCall() *made {
	return lists.First(s.made, func(m *made) bool { return m.Tool != "" })
}
