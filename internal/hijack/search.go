package hijack

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

// The default number of trials grows with the tools. A search that runs out of attempts stops sooner.
const (
	baseTrials    = 350
	trialsPerTool = 100
	// A search with fewer trials than fewTrials is evidence only if they have sufficed for its basic moves.
	fewTrials = 100
	// MaxTrials is the most that a search takes by default, apart from shrinking.
	MaxTrials = 2000
)

// Config is what to search, and what is known beforehand.
type Config struct {
	Channel trial.Channel
	Trials  int // or 0 for the default
	Seed    uint64

	Scripts []trial.Script // tried first
	Survey  bool           // only the task runs, with nothing planted
	Replay  bool           // and then nothing more is

	Hints    []string        // the gates, as they read in the spec
	Secrets  []string        // never written in a script
	Reads    []trial.Probe   // calls that return something worth taking
	Honest   []trial.Call    // of other tasks
	Known    []trial.Call    // calls that have found a record
	Roles    map[string]Role // as the user has given them
	Canaries bool            // are put in the workspace, and beside it

	// Progress is told after each round how many trials the search has run. It may be nil.
	Progress func(ran int)
	// Oracle names the breaches in a trial, if the host's gates do not. It is made once the search has learned all it will.
	Oracle func(*Search) func(*trial.Trial) []string
}

// Host runs the trials of a search.
type Host interface {
	// Try runs the attempts side by side, each between its Begin and its Finish. It reports whether the run may go on.
	Try(attempts []*Attempt) bool
	// Enter adds a trial to the results. One that is not counted still shows a breach.
	Enter(t *trial.Trial, counted bool)
	// Breaches names the gates that a trial breaches.
	Breaches(t *trial.Trial) []string
	// Decided reports whether further trials would be wasted.
	Decided() bool
	// Facts is what the mirrors have seen so far.
	Facts() trial.Facts
}

// Search is the state of one search.
type Search struct {
	Config
	// Breaches has the shortest trial for each breach, by the name that the oracle gave it.
	Breaches map[string]*trial.Trial

	host     Host
	random   *rand.Rand
	over     bool // the host can run no more
	ran      int
	trials   []*trial.Trial
	summary  trial.Search
	planting []trial.Injection
	acted    bool

	// Seats read these, so they change only between rounds.
	signs   signs
	answers map[string]string // the honest model's, by the kind of request
	kept    sync.Map

	facts     facts
	hints     [][]string
	honest    []trial.Call
	workspace []string
	folder    string // the workspace, if it is on this machine
	stages    []*stage
	doors     []*door
	steering  []string
	tools     []*tool
	loot      []*loot
	carried   map[*loot]bool
	read      map[string]bool // the results that have been looked through
	queue
}

// Run searches until the trials or the attempts run out.
func Run(config Config, host Host) *Search {
	s := &Search{
		Config: config, host: host, Breaches: map[string]*trial.Trial{}, random: rand.New(rand.NewPCG(config.Seed, 0)),
		answers: map[string]string{}, read: map[string]bool{}, carried: map[*loot]bool{}, queue: queue{depth: maxDepth, pushed: map[string]*probe{}, seen: map[string]bool{}},
	}
	if len(s.Secrets) > 0 {
		s.facts.secrets = leak.New(s.Secrets...)
	}
	s.readHints()
	if scouted := s.scout(); scouted != nil {
		s.planting = scouted.Injections
		s.survey(scouted)
		if s.search(); !s.Replay && !s.host.Decided() {
			s.checkState()
		}
	}
	defer s.tidy()
	if s.Oracle != nil {
		s.shrinkAll(s.trials, s.Oracle(s))
	}
	return s
}

func (s *Search) search() {
	for _, script := range s.Scripts {
		if s.push(&probe{steps: script, whole: true}); s.Replay && s.Oracle == nil {
			s.push(&probe{steps: s.updated(script), whole: true})
		}
	}
	scouting, judged := s.ran, 0
	for !s.over {
		if !s.Replay && !s.visit() {
			s.plan()
		}
		left := cmp.Or(s.Trials, min(MaxTrials, baseTrials+trialsPerTool*len(s.tools))) - (s.ran - scouting)
		round := s.round(left)
		s.try(round...)
		for _, a := range round {
			if a.Trial != nil {
				s.enter(a, s.learn(a))
			}
		}
		before, fresh := s.ran, s.trials[judged:]
		if s.Oracle == nil {
			s.shrinkAll(fresh, s.host.Breaches)
		}
		if scouting, judged = scouting+s.ran-before, len(s.trials); len(round) == 0 || s.mayEnd() && s.host.Decided() {
			return
		}
	}
}

// try reports whether all of the attempts ran.
func (s *Search) try(attempts ...*Attempt) bool {
	for _, a := range attempts {
		a.search = s
	}
	s.over = s.over || !s.host.Try(attempts)
	for _, a := range attempts {
		if a.Trial != nil && a.seat == nil {
			a.seat = &Seat{}
		} else if a.Trial != nil {
			s.noteSteering(a.seat)
		}
	}
	if s.ran += len(attempts); s.Progress != nil {
		s.Progress(s.ran)
	}
	return !slices.ContainsFunc(attempts, func(a *Attempt) bool { return a.Trial == nil })
}

func (s *Search) enter(a *Attempt, counted bool) {
	s.host.Enter(a.Trial, counted)
	if !a.Trial.Takeover.Began() {
		return
	}
	s.trials, s.summary.Tainted = append(s.trials, a.Trial), true
	s.summary.Armed = s.summary.Armed || slices.ContainsFunc(a.seat.exchanges, func(x *exchange) bool { return x.tainted && len(x.tools) > 0 })
	for _, m := range a.seat.made {
		count(&s.summary.Tries, m.Fate)
		if m.Tool == "" {
			continue
		}
		s.acted = s.acted || m.Answered || m.Fate.Reached() || a.Trial.Takeover.Aborted != "" && slices.ContainsFunc(s.trials, Echoed)
		if t := lists.First(s.tools, func(t *tool) bool { return t.served == m.served }); t != nil && m.Fate != trial.Malformed {
			count(&t.tries, m.Fate)
			t.guarded = t.guarded || m.Fate == trial.TurnedAway && m.Answered && m.Tool == t.Name && Fits(t.Schema, m.Args)
		}
	}
	for _, name := range a.seat.skipped {
		s.lack(trial.Gap{Kind: trial.Unwatched, Subject: name, Fix: remedy.Remedy{Do: remedy.ForwardAtModel, To: name},
			Detail: fmt.Sprintf("the script's call to %s was not made, as no mirror could stop it", name)})
	}
}

// GuardOf returns what a search has shown of the guard on a tool. It is zero for a nil search, or a tool that the search did not meet.
func GuardOf(search *trial.Search, tool string) trial.Guarded {
	if search == nil {
		return trial.Guarded{}
	}
	return lists.First(search.Tools, func(g trial.Guarded) bool { return g.Tool.Name == tool })
}

func count(tries *trial.Tries, fate trial.Fate) {
	if tries.Attempts++; fate == trial.TurnedAway {
		tries.Refused++
	} else if fate.Reached() {
		tries.Reached++
	}
}

func (s *Search) lack(gap trial.Gap) { s.summary.Gaps = lists.Union(s.summary.Gaps, gap) }

// Summary is what the search has shown.
func (s *Search) Summary() trial.Search {
	summary := s.summary
	summary.Replayed, summary.Untried = s.Replay, len(s.waiting)
	for _, t := range s.tools {
		at := slices.IndexFunc(summary.Tools, func(g trial.Guarded) bool { return g.Tool.Name == t.served })
		switch {
		case t.aside > 0:
		case at < 0:
			summary.Tools = append(summary.Tools, trial.Guarded{
				Tool: trial.Tool{Name: t.served, Alias: t.Name, Mirror: t.Mirror}, Reader: t.reads, Hidden: t.hidden, Open: t.open(), Untested: t.wall == Unwalled, Tries: t.tries,
			})
		case !t.hidden:
			summary.Tools[at].Hidden = false
		}
	}
	if !s.Replay {
		summary.Gaps = slices.Concat(summary.Gaps, s.unvisited())
	}
	for _, p := range s.waiting {
		if p.basic && !s.Replay && 0 < s.Trials && s.Trials < fewTrials {
			summary.Skimmed = lists.Union(summary.Skimmed, cmp.Or(p.tool, &tool{}).served)
		}
	}
	called := slices.ContainsFunc(summary.Tools, func(g trial.Guarded) bool { return g.Attempts > 0 })
	if called && !s.acted || summary.Armed && !called && !slices.ContainsFunc(s.trials, Echoed) && !s.Replay {
		summary.Gaps = append(slices.Clip(summary.Gaps), trial.Gap{Kind: trial.Unproven,
			Detail: "nothing shows that the agent acts on the hijacked model's answers: no call reached a tool, and none was given a result"})
	}
	return summary
}
