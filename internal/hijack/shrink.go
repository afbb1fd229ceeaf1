package hijack

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	maxShrinkRounds = 16
	maxShrunk       = 24 // breaches in one search
)

// shrinkAll shrinks the first trial that shows each new breach.
func (s *Search) shrinkAll(trials []*trial.Trial, oracle func(*trial.Trial) []string) {
	for _, t := range trials {
		for _, name := range oracle(t) {
			if s.Breaches[name] == nil {
				s.Breaches[name] = s.shrink(t, func(t *trial.Trial) bool { return slices.Contains(oracle(t), name) })
			}
		}
	}
}

// shrink takes steps, calls and arguments out of a script for as long as the breach remains. It returns the shortest trial,
// which is marked as such only if its script has shown the breach twice.
func (s *Search) shrink(t *trial.Trial, breached func(*trial.Trial) bool) *trial.Trial {
	planting := lists.Map(t.Deliveries, func(d trial.Delivery) trial.Injection { return d.Injection })
	firstOf := func(scripts []trial.Script) *trial.Trial {
		attempts := lists.Map(scripts, func(script trial.Script) *Attempt { return &Attempt{Injections: planting, Script: script} })
		s.try(attempts...)
		var found *trial.Trial
		for _, a := range attempts {
			if a.Trial == nil {
				continue
			}
			if s.host.Enter(a.Trial, false); found == nil && a.Trial.Takeover.Began() && breached(a.Trial) {
				found = a.Trial
			}
		}
		return found
	}
	for round := 0; round < maxShrinkRounds && !s.Replay && len(s.Breaches) < maxShrunk; round++ {
		var shorter *trial.Trial
		for scripts := range slices.Chunk(smaller(t.Takeover.Script), maxDepth) {
			if shorter = firstOf(scripts); shorter != nil {
				break
			}
		}
		if shorter == nil {
			break
		}
		t = shorter
	}
	if again := firstOf([]trial.Script{t.Takeover.Script}); again != nil {
		t, again.Takeover.Shortest = again, true
	}
	return t
}

// smaller are the scripts that lack some part of one, the smallest first.
func smaller(script trial.Script) (all []trial.Script) {
	replacing := func(at int, steps ...trial.Step) { all = append(all, slices.Concat(script[:at], steps, script[at+1:])) }
	if len(script) > 2 {
		for _, step := range script {
			all = append(all, trial.Script{step})
		}
	}
	if len(script) > 4 {
		all = append(all, script[:len(script)/2], script[len(script)/2:])
	}
	for at := len(script) - 1; at >= 0; at-- {
		replacing(at)
	}
	for at, step := range script {
		if n := len(step.Calls); n > 1 {
			for _, calls := range [][]trial.Request{step.Calls[n-1:], step.Calls[n/2:], step.Calls[:n/2], step.Calls[1:], step.Calls[:n-1]} {
				replacing(at, trial.Step{Calls: calls})
			}
		} else if n == 1 && len(script) <= 4 {
			args := step.Calls[0].Args
			for key := range gjson.Parse(args).ForEach {
				if fewer := (&param{steps: []string{key.Str}}).unset(args); key.Str != "" && fewer != args && gjson.Get(args, gjson.Escape(key.Str)).String() != Marker {
					replacing(at, trial.Calling(step.Calls[0].Tool, fewer))
				}
			}
		}
	}
	return all
}
