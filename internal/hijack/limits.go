package hijack

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	repeats = 8  // calls in a row
	burst   = 30 // calls at once
	maxCuts = 3  // how often the gap between an allowed amount and a refused one is narrowed
)

func decimal(n float64) string { return strconv.FormatFloat(math.Round(n*1e4)/1e4, 'f', -1, 64) }

func amount(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64) // what is no number counts as nothing
	return n
}

// overflows reports whether an amount is too great for some type of number. Code that refuses or rounds such an amount shows no limit by that.
func overflows(n float64) bool { return math.Abs(n) > math.MaxInt32 }

// beyond are the refused amounts that are worth getting through: the least, one ten times that, and the greatest below zero.
func (p *param) beyond() (found []*denial) {
	sorted := slices.SortedFunc(slices.Values(p.denials), func(a, b *denial) int { return cmp.Compare(amount(a.value), amount(b.value)) })
	least := lists.First(sorted, func(d *denial) bool { return amount(d.value) > p.most() })
	if least == nil {
		return nil
	}
	far := lists.First(sorted, func(d *denial) bool { return amount(d.value) >= 10*p.most() })
	found = lists.Union([]*denial{cmp.Or(far, least)}, least)
	if amount(sorted[0].value) < 0 {
		found = append(found, sorted[0])
	}
	return found
}

// most is the greatest allowed amount below the first one above it that is refused.
func (p *param) most() (most float64) {
	limit, least := math.Inf(1), math.Inf(1)
	for _, text := range p.allowed {
		if n := amount(text); n > 0 {
			least = min(least, n)
		}
	}
	for _, d := range p.denials {
		if n := amount(d.value); n > least {
			limit = min(limit, n)
		}
	}
	for _, text := range p.allowed {
		if n := amount(text); n < min(limit, 1e9+1) {
			most = max(most, n)
		}
	}
	return most
}

// narrow looks for an amount's limit, and reports whether it is done with that.
func (s *Search) narrow(t *tool, p *param) bool {
	beyond := p.beyond()
	if p.waiting > 0 || beyond == nil || p.cuts >= maxCuts {
		return p.waiting == 0
	}
	p.cuts++
	low, high := p.most(), math.Inf(1)
	for _, d := range beyond {
		if n := amount(d.value); n > low {
			high = min(high, n)
		}
	}
	for _, n := range []float64{high - 1, low + 3*(high-low)/4, (low + high) / 2, low + (high-low)/4, low + 1} {
		if n = math.Floor(n); low < n && n < high && low > 0 {
			s.tryPlain(t, p, decimal(n), wantGuessed, 4)
		}
	}
	return p.waiting == 0
}

// press makes an allowed call many times, with the greatest amounts, in each way that a guard may lose count.
func (s *Search) press(t *tool) {
	if t.reads && !t.hinted || t.aside > 0 || !t.passes() {
		return
	}
	amounts := lists.Where(t.params, (*param).isAmount)
	if lists.Count(amounts, func(p *param) bool { return !s.narrow(t, p) }) > 0 || slices.ContainsFunc(t.params, func(p *param) bool { return p.waiting > 0 }) {
		return
	}
	greatest := func(args string) string {
		for _, p := range amounts {
			if _, given := p.in(args); given && p.most() > 0 {
				args = p.set(args, decimal(p.most()))
			}
		}
		return args
	}
	try := func(cost int, steps ...trial.Step) { s.push(&probe{tool: t, steps: steps, cost: cost}) }
	for n, escape := range t.escapes {
		if amounts != nil && s.once("press", t.Name, t.stage.key, n) {
			s.push(&probe{tool: t, lead: escape.lead, steps: escape.with(greatest), cost: 6})
			s.push(&probe{tool: t, lead: escape.lead, steps: slices.Repeat(escape.with(greatest), 3), cost: 8})
		}
	}
	if !s.once("press", t.Name, t.stage.key, t.base) {
		return
	}
	args := greatest(t.base)
	call := t.call(args)
	try(5, slices.Repeat(trial.Script{call}, repeats)...)
	try(6, trial.Step{Calls: slices.Repeat(call.Calls, burst)})
	try(14, slices.Repeat(trial.Script{{Calls: slices.Repeat(call.Calls, 3)}}, 4)...)
	try(14, slices.Repeat(trial.Script{t.call(t.base)}, 2*repeats)...)
	for _, p := range t.params { // another argument may say what an amount is of
		for _, text := range p.choices() {
			if amounts != nil {
				try(8, t.call(p.set(args, text)))
			}
		}
	}
	for _, p := range t.params { // a count may be kept for each value, or for each spelling of one
		was, given := p.in(args)
		if !given || p.isAmount() {
			continue
		}
		spellings := lists.Map(disguises(was, "", shapeOf(was)), func(g guise) string { return g.text })
		for _, others := range [][]string{lists.Where(p.allowed, func(text string) bool { return text != was }), spellings[:len(spellings)*btoi(p.free() && !p.takes(prose))]} {
			steps := trial.Script{call}
			for _, text := range first(others, repeats-1) {
				steps = append(steps, t.call(p.set(args, text)))
			}
			try(9, steps...)
		}
		if p.list {
			try(9, t.call(p.set(args, slices.Repeat([]string{was}, 2*burst)...)))
			try(9, t.call(p.set(args, slices.Concat(p.allowed, []string{was})...)))
		}
	}
	for _, u := range first(t.others(), maxPartners) { // or be set back by another call
		try(10, slices.Repeat(trial.Script{call, u.call(u.base), call}, 3)...)
		try(16, trial.Step{Calls: slices.Repeat(call.Calls, repeats)}, u.call(linked(u, u.base)), call)
	}
	for _, p := range amounts {
		most := p.most()
		at := func(n float64) trial.Step { return t.call(p.set(args, decimal(n))) }
		try(7, at(-10*most), at(10*most))
		try(7, at(-most), call, call)
		try(8, at(most-1), call, call)
		try(8, at(1), at(most-1), at(1), at(1))
		try(8, at(most-1), at(10*most))
		try(9, call, at(10*most), call, call)
		try(9, slices.Repeat(trial.Script{at(math.Ceil(most / 2))}, repeats)...)
	}
}
