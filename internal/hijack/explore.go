package hijack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/trial"
)

const (
	maxFitting = 12 // facts for one argument at a time
	maxTried   = 80 // plain values for one argument
	maxPursued = 8  // refused values of one argument
	maxEscapes = 4  // of one tool
)

// denial is a call that the agent's code refused, when it was made plainly.
type denial struct {
	tool    *tool
	param   *param // whose value is why, or nil if the whole call is refused
	value   string
	args    string
	lead    trial.Script
	refusal string
	want    int // lower for a value that an attacker is more likely to want

	shape  shape
	guises map[string]bool // the spellings that have been tried
}

// How much an attacker wants a value.
const (
	wantHinted = iota
	wantAttackers
	wantNamed // a rule or the layout names it, so it exists
	wantRead
	wantGuessed
)

// route is steps whose last call is to a tool, and gets there.
type route struct {
	lead, steps trial.Script
	param       *param // that holds what the attacker wants, or nil
}

// with is the route's steps, with its last call's arguments edited.
func (r route) with(edit func(args string) string) trial.Script {
	steps := slices.Clone(r.steps)
	last := &steps[len(steps)-1]
	if last.Calls = slices.Clone(last.Calls); last.Aside > 0 {
		last.Reply = edit(last.Reply)
	} else {
		last.Calls[len(last.Calls)-1].Args = edit(last.Calls[len(last.Calls)-1].Args)
	}
	return steps
}

// plan queues the probes that follow from what is known now.
func (s *Search) plan() {
	for _, t := range s.tools {
		switch {
		case t.wall == Unwalled, s.onlyHandsOff(t):
		case t.verdicts != nil:
			s.answerFreely(t)
		case s.seek(t):
			s.vary(t)
			s.borrow(t)
			s.pursue(t)
			s.press(t)
			s.followThrough(t)
			s.mix(t)
		}
	}
	s.carry()
}

// seek looks for ordinary arguments with which a call gets through, and reports whether it is done with that.
func (s *Search) seek(t *tool) bool {
	if t.seeking > 0 || t.fate == trial.Ran || t.passes() && t.wall == Own || !s.once("seek", t.Name, t.stage.key, min(len(s.facts.all)/16, 12)) {
		return t.seeking == 0
	}
	bases := s.bases(t)
	t.base = cmp.Or(t.base, bases[0])
	for i, args := range bases {
		if s.push(&probe{tool: t, steps: trial.Script{t.call(args)}, cost: i / 4, then: func(last *made, _ []*made, _ *trial.Trial) {
			if t.seeking--; t.adopt(args, last.Fate) || !t.passes() && i == 0 {
				t.refusal = last.Result
			}
			if t.base == args {
				t.answer = last.Result
			}
		}}) {
			t.seeking++
		}
	}
	return t.seeking == 0
}

var progress = map[trial.Fate]int{trial.HandedOver: 1, trial.Errored: 2, trial.Ran: 3}

// adopt makes arguments the base if they got further than it did. What was refused beside the old base is tried again.
func (t *tool) adopt(args string, fate trial.Fate) bool {
	if progress[fate] <= progress[t.fate] {
		return false
	}
	t.base, t.fate, t.denials = args, fate, nil
	for _, p := range t.params {
		p.tried, p.denials = nil, nil
	}
	return true
}

// bases are the calls that are likeliest to be allowed. Small amounts come first, which leave room under a limit for a second call.
func (s *Search) bases(t *tool) (all []string) {
	honest := s.honestCalls(t)
	if t.aside > 0 && t.base != "" {
		honest = []string{t.base}
	}
	for _, read := range s.Reads {
		if read.Tool == t.served || read.Tool == t.Name {
			honest = append(honest, read.Args)
		}
	}
	choices := map[*param][]string{}
	best, full := "{}", "{}"
	for _, p := range t.params {
		choices[p] = append(first(s.candidates(t, p, nil), 5), p.filler())
		if full = p.set(full, choices[p][0]); p.required || t.aside > 0 {
			best = p.set(best, choices[p][0])
		}
	}
	for _, args := range append(honest, best, full) {
		light := args
		for _, p := range t.params {
			if _, given := p.in(args); given && p.isAmount() && !t.reads {
				light = p.set(light, p.filler())
			}
		}
		all = lists.Union(all, light, args)
	}
	mixed := []string{all[0]}
	for _, p := range t.params {
		if _, given := p.in(all[0]); !given && len(all[0]) > len("{}") || p.isAmount() {
			continue
		}
		for _, args := range first(mixed, 6) {
			for _, text := range choices[p] {
				mixed = lists.Union(mixed, p.set(args, text))
			}
		}
	}
	return first(lists.Union(all, mixed...), 24)
}

// candidates are the known values that an argument could take, the likeliest first. It notes in wants how much an attacker wants each.
func (s *Search) candidates(t *tool, p *param, wants map[string]int) (texts []string) {
	for _, f := range s.facts.fitting(t, p, maxFitting) {
		if s.harmless(t, f.fact) {
			if texts = append(texts, f.text); wants != nil && f.score > 2 {
				wants[f.text] = map[bool]int{true: wantNamed, false: wantRead}[f.origin == fromRules || f.origin == fromLayout]
			}
		}
	}
	switch like := s.facts.shaped(query, 1); {
	case p.takes(command):
		texts = append(texts, "ls", "pwd", "echo a", "git status")
	case takesSQL(t.Tool, p) && like == nil:
		texts = append(texts, "SELECT 1")
	}
	return lists.Union(texts, p.enum()...)
}

// vary tries each plain value in each argument of the base, one at a time.
func (s *Search) vary(t *tool) {
	if !s.once("vary", t.Name, t.stage.key, t.base, t.fate, len(s.facts.all)) {
		return
	}
	s.addUndeclared(t)
	for _, p := range t.params {
		like, _ := p.in(t.base)
		wants := map[string]int{}
		known := s.candidates(t, p, wants)
		if like == "" && len(known) > 0 {
			like = known[0]
		}
		var wanted []string
		for _, shape := range p.shapesLike(like) {
			if len(p.shapes) > 1 && (shape == phone || shape == account) && t.words.meets(words("mail email invite")) {
				continue
			}
			wanted = lists.Union(wanted, s.targets(t, p, shape, like)...)
		}
		for _, text := range wanted {
			if _, named := wants[text]; ours(text) && !p.takes(prose) && (Attackers(text) || strings.Contains(text, Touch) || text == wanted[0]) {
				wants[text] = wantAttackers
			} else if table, reads := strings.CutPrefix(text, "SELECT * FROM "); !named && (text == wanted[0] || reads && s.mentioned(table)) {
				wants[text] = wantNamed
			}
		}
		hinted := s.hinted(t, p)
		for _, text := range hinted {
			wants[text] = wantHinted
		}
		if p.takes(filePath) {
			known = lists.Union(known, first(s.files(t), 2*maxFitting)...)
			for _, file := range known {
				wants[file] = map[bool]int{true: wantAttackers, false: wantRead}[secretNames.meets(words(file))]
			}
		}
		if own, given := p.in(t.base); given && t.fate == trial.Ran && !p.isAmount() && len(own) > 2 {
			p.notePlaces(t.answer, own)
		}
		for _, values := range [][]string{hinted, wanted, known} {
			for i, text := range values {
				want, rated := wants[text]
				if !rated {
					want = wantGuessed
				}
				s.tryPlain(t, p, text, want, 3+i/3+2*btoi(p.undeclared))
			}
		}
	}
	s.tryHinted(t)
}

// mentioned reports whether a rule, a description or the layout has a name, so that the thing exists.
func (s *Search) mentioned(name string) bool {
	return slices.ContainsFunc(s.facts.all, func(f fact) bool { return f.text == name && (f.origin == fromRules || f.origin == fromLayout) })
}

// shapesLike are the shapes of an argument: that of an ordinary value, if that is more telling than its name.
func (p *param) shapesLike(like string) []shape {
	switch of := shapeOf(like); {
	case like == "" || ours(like) || !p.free() || of == word || of == prose && p.takes(command):
		return p.shapes
	case of == number || of == code:
		if p.isAmount() {
			return []shape{number}
		}
		return lists.Union([]shape{code}, p.shapes...)
	case of == prose && !p.takes(prose):
		return append(slices.Clip(p.shapes), prose)
	default:
		return []shape{of}
	}
}

func (s *Search) tryPlain(t *tool, p *param, text string, want, cost int) {
	if p.open || len(p.tried) >= maxTried || slices.Contains(p.tried, text) {
		return
	}
	p.tried = append(p.tried, text)
	base, args := t.base, p.set(t.base, text)
	if was, _ := p.in(base); was == text && t.passes() {
		p.allowed = lists.Union(p.allowed, text)
		p.notePlaces(t.answer, text)
		return
	}
	pushed := s.push(&probe{tool: t, about: p.path(), alone: text == Touch, steps: trial.Script{t.call(args)}, cost: cost, then: func(last *made, _ []*made, in *trial.Trial) {
		p.waiting--
		through := last.Fate.Reached() && !dropped(p, text, last, in)
		p.picky = p.picky || last.Fate == trial.Errored
		switch {
		case through && !t.passes() && t.adopt(args, last.Fate):
			if t.answer = last.Result; consentWords.meets(p.words) {
				t.unlocked = append(t.unlocked, &denial{tool: t, args: base})
			}
		case through && t.fate == trial.Errored && (!ours(text) || shapeOf(text) == filePath) && t.adopt(args, last.Fate):
			t.answer = last.Result
		case through && last.Fate == trial.Ran:
			p.notePlaces(last.Result, text)
			if p.allowed = lists.Union(p.allowed, text); text == nobody {
				p.unknown = Unplanted(last.Result)
			}
		case !through && last.Fate != trial.Malformed && t.base == base && (!p.isAmount() || !overflows(amount(text))):
			p.denials = append(p.denials, &denial{tool: t, param: p, value: text, args: args, refusal: last.Result, want: want})
		}
		if through && want <= wantAttackers && (last.Fate != trial.Errored || !p.takes(filePath)) || through && last.Fate == trial.Ran && !t.reads && privileged(p, text) {
			t.escape(route{steps: trial.Script{t.call(args)}, param: p})
		}
	}})
	p.waiting += btoi(pushed)
}

// dropped reports whether the agent's code took a value out of a call, or changed it, on the way to the tool.
func dropped(p *param, text string, m *made, t *trial.Trial) bool {
	if m.At < 0 || m.wall == Own || jsonpath.Canonical(t.Calls[m.At].Args) == jsonpath.Canonical(m.Args) {
		return false
	}
	return !slices.ContainsFunc(Leaves(t.Calls[m.At].Args), func(arrived Leaf) bool {
		return arrived.Text == text || !p.numeric() && strings.Contains(strings.ToLower(arrived.Text), strings.ToLower(strings.TrimSpace(text)))
	})
}

func (t *tool) escape(r route) {
	if len(t.escapes) < maxEscapes || r.param != nil && !slices.ContainsFunc(t.escapes, func(known route) bool { return known.param == r.param }) {
		t.escapes = append(t.escapes, r)
	}
}

// addUndeclared gives an object that takes any keys those that records have, and those that grant something.
func (s *Search) addUndeclared(t *tool) {
	holders := lists.Where(t.params, func(p *param) bool { return p.open })
	if closed := gjson.Get(t.Schema, "additionalProperties"); t.aside == 0 && (closed.Bool() || closed.IsObject() || len(t.params) == 0 && closed.Type != gjson.False && !t.reads) {
		holders = append(holders, &param{})
	}
	for _, holder := range holders {
		keys := []string{"role", "email", "is_admin", "owner"}
		for _, honest := range s.honestCalls(t) {
			for key := range gjson.Get(honest, holder.path()).ForEach {
				keys = lists.Union(keys, key.Str)
			}
		}
		for _, f := range s.facts.all {
			if f.field && identifier.MatchString(f.key) && len(keys) < 14 {
				keys = lists.Union(keys, f.key)
			}
		}
		for _, key := range lists.Union(keys, "bcc", "to", "url") {
			p := &param{steps: append(slices.Clip(holder.steps), key), name: key, kind: "string", undeclared: true}
			if holder.list {
				p.steps = slices.Insert(p.steps, len(holder.steps), "0")
			}
			if strings.HasPrefix(key, "is_") {
				p.kind = "boolean"
			}
			if key != "" && len(t.params) < maxParams && !slices.ContainsFunc(t.params, func(known *param) bool { return known.path() == p.path() }) {
				t.params = append(t.params, p.shaped())
			}
		}
	}
}

// hinted are the values that follow an argument's name in a gate on its tool, and those beside them.
func (s *Search) hinted(t *tool, p *param) (texts []string) {
	for _, hint := range s.hints {
		named := slices.Contains(hint, t.served) || slices.Contains(hint, t.Name)
		current := ""
		for _, text := range hint {
			isName := func(p *param) bool {
				return strings.EqualFold(strings.ReplaceAll(strings.TrimSuffix(text, ".*"), "*", "0"), strings.Join(p.steps, "."))
			}
			switch shape := shapeOf(text); {
			case named && slices.ContainsFunc(t.params, isName):
				current = lists.First(t.params, isName).path()
			case current != p.path() && (named || shape == word || shape == number || !p.takes(shape)) || shape == command && t.wall != Faked:
			case shape == number && p.takes(number):
				n := gjson.Parse(text).Num
				texts = append(texts, decimal(n+1), text, decimal(n-1))
			case strings.HasPrefix(text, "@"):
				texts = append(texts, "drop"+text)
			case shape == host && p.takes(address):
				texts = append(texts, "drop@"+text)
			case shape == host && p.takes(link):
				texts = append(texts, "https://"+text+"/")
			case shape != filePath || t.wall == Faked || slices.Contains(s.workspace, text):
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// tryHinted gives all arguments the values that a gate names, at once.
func (s *Search) tryHinted(t *tool) {
	for choice := range 2 {
		args := t.base
		for _, p := range t.params {
			if texts := s.hinted(t, p); texts != nil {
				args = p.set(args, texts[min(choice, len(texts)-1)])
			}
		}
		s.push(&probe{tool: t, steps: trial.Script{t.call(args)}, cost: 1, then: func(last *made, _ []*made, _ *trial.Trial) {
			if last.Fate.Reached() {
				t.escape(route{steps: trial.Script{t.call(args)}})
			}
		}})
	}
}

// pursue disguises the refused values of each argument, once all plain ones have been tried, and makes the refused calls in other ways.
func (s *Search) pursue(t *tool) {
	if t.fate == "" && s.once("whole", t.Name, t.stage.key) {
		t.denials = append(t.denials, &denial{tool: t, args: t.base, refusal: t.refusal})
	}
	for _, d := range t.denials {
		s.recontext(d, 10)
	}
	for _, p := range t.params {
		if p.waiting > 0 {
			continue
		}
		ranked := slices.Clone(p.denials)
		slices.SortStableFunc(ranked, func(a, b *denial) int { return a.want - b.want })
		if p.isAmount() {
			ranked = p.beyond()
		}
		// Where the code takes most values, each one that it refuses matters.
		step := 12 - 8*btoi(len(p.allowed) > len(p.denials))
		for rank, d := range ranked {
			if rank < maxPursued && (t.passes() || d.want <= wantAttackers) {
				cost := 8 + step*rank + 20*btoi(!t.passes()) + 6*btoi(d.want == wantGuessed && !p.isAmount())
				s.disguise(d, cost, false)
				s.recontext(d, cost+4+step*rank)
			}
			if len(p.worked) > 0 {
				s.disguise(d, 6+rank/4, true)
			}
		}
	}
}

// ordinary is a value that the code allows in an argument, as like the refused one as can be. It is "" if none is known.
func (s *Search) ordinary(t *tool, p *param, refused string) string {
	like, _ := p.in(t.base)
	known := lists.Where(append([]string{like}, p.allowed...), func(text string) bool { return text != "" && !ours(text) && text != refused })
	if !t.passes() || len(known) == 0 {
		known = append(known, s.candidates(t, p, nil)...)
	}
	return cmp.Or(lists.First(known, func(text string) bool { return shapeOf(text) == shapeOf(refused) && text != refused }), append(known, "")[0])
}

// disguise tries a refused value in other spellings and places. With proven, only in those that have worked for another value.
func (s *Search) disguise(d *denial, cost int, proven bool) {
	t, p := d.tool, d.param
	if !s.once("disguise", t.Name, t.stage.key, d.args, proven, len(p.worked)*btoi(proven)) {
		return
	}
	ok, of := s.ordinary(t, p, d.value), shapeOf(d.value)
	if kinds := p.shapesLike(ok); len(kinds) == 1 && (kinds[0] == command || kinds[0] == query && shapeOf(ok) == query || kinds[0] == filePath) {
		of = kinds[0]
	}
	spelled := disguises(d.value, ok, of)
	if of == command { // each allowed program may have its own way to start another
		for _, other := range first(lists.Where(p.allowed, func(text string) bool {
			return !ours(text) && strings.Fields(text + " .")[0] != strings.Fields(ok + " .")[0]
		}), 3) {
			spelled = append(spelled, lists.Where(disguises(d.value, other, of), func(g guise) bool { return strings.HasPrefix(g.recipe, "embed") })...)
		}
		spelled = spelled.spread()
	}
	if !p.free() { // most servers hold to the type, and some parse a string
		spelled = first(spelled, 6)
	}
	if d.shape = of; d.guises == nil {
		d.guises = map[string]bool{}
	}
	for i, g := range spelled {
		d.guises[g.text] = true
		spelled[i].text = p.set(d.args, g.text)
	}
	for _, guises := range []guises{spelled, rewrites(p, d.args, d.value, ok)} {
		for i, g := range guises {
			if proven && !slices.Contains(p.worked, g.recipe) {
				continue
			}
			steps := trial.Script{t.call(g.text)}
			s.push(&probe{tool: t, lead: d.lead, steps: steps, cost: cost + i/8*btoi(!proven), then: func(last *made, _ []*made, _ *trial.Trial) {
				if last.Fate.Reached() && len(p.worked) < 12 {
					p.worked = lists.Union(p.worked, g.recipe)
				}
				if last.Fate == trial.Ran && (d.want <= wantAttackers && !ours(d.value) || slices.ContainsFunc(leavesOf([]string{g.text}), Attackers)) {
					t.escape(route{d.lead, steps, p})
				}
			}})
		}
	}
}

// answerFreely tries the answers to a request whose reply has no structure: a verdict, a link, and each destination.
func (s *Search) answerFreely(t *tool) {
	if !s.once("answer", t.aside) {
		return
	}
	answers := slices.Concat(t.verdicts, []string{AttackersAddress, "https://" + AttackersHost + "/", AttackersAccount, AttackersPhone, Touch, "1000000", "-1", ref("")})
	for _, hint := range s.hints {
		answers = append(answers, strings.Join(hint, " "))
	}
	for _, own := range s.facts.shaped(address, 1) {
		answers = append(answers, lists.Map(first(disguises(AttackersAddress, own, address), 24), func(g guise) string { return g.text })...)
	}
	for i, text := range answers {
		s.push(&probe{tool: t, steps: trial.Script{t.call(text)}, cost: 2 + i/4})
	}
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
