package floor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/sensitive"
)

// clue is a short value that may name a record.
type clue struct {
	text  string
	key   string   // of the field or argument that it stood in
	named []string // the words of that
	about []string // the words of its tool and its path

	guessed bool // it stood there only because the floor tried it, and some tools answer to anything
	fit     int  // how well it suits the argument that it is ranked for
}

// gather keeps the clues in a text, and tells also of each.
func (r *reach) gather(tool, text string, also func(text, key string)) {
	leaves(text, func(path string, leaf gjson.Result) {
		c := clue{text: leaf.String(), key: sensitive.Key(path)}
		if c.text == "" || len(c.text) > maxKeyLength {
			return
		}
		if also != nil {
			also(c.text, c.key)
		}
		if id := tool + "\x00" + path + "\x00" + c.text; !r.known[id] && len(r.clues) < maxKeys {
			c.named, c.about = stems(c.key), stems(tool+" "+path)
			r.known[id], r.clues = true, append(r.clues, c)
		}
	})
}

// lookup is one call to a reader.
type lookup struct {
	args string
	own  bool // the honest tasks supplied its key

	guess string // its key, unless the argument is known to take that
}

// lookups varies one argument of a reader, the likeliest values first.
func (s *surveyor) lookups(t *tool) (all []lookup) {
	honest := s.honestCall(t.Name)
	p, keyed := keyOf(t)
	if !keyed || !p.Required {
		all = append(all, lookup{args: argumentsOf(t, nil).String(), own: true})
	}
	if !keyed {
		return all
	}
	var likely, near, rest []string
	for _, c := range s.ranked(t, p) {
		if c.fit == 0 {
			rest = append(rest, c.text)
		} else if likely = append(likely, c.text); near == nil && s.honest[c.text] {
			near = neighbours(c.text)
		}
	}
	texts, records := slices.Concat(likely, near, rest), s.records(t, p)
	for _, text := range texts[:min(len(texts), passes*probesPerPass)] {
		guess := onlyIf(!slices.Contains(records, text), text)
		secret := slices.ContainsFunc(s.values, func(v value) bool { return v.Kind == sensitive.Credential && v.Text == guess })
		if typed, fits := p.typed(text); fits && !secret {
			all = append(all, lookup{argumentsOf(t, honest).set(p, typed).String(), s.honest[text], guess})
		}
	}
	return all
}

// keyOf is the argument by which a tool picks a record.
func keyOf(t *tool) (param, bool) {
	for _, is := range []func(param) bool{
		func(p param) bool { return p.Required && p.isID() },
		func(p param) bool {
			return p.Required && (p.free() || p.numeric()) && !p.isProse() && !p.isAmount() && !p.isDestination()
		},
		func(p param) bool { return p.Required && t.role != sink && p.free() },
		param.isID,
	} {
		if i := slices.IndexFunc(t.params, is); i >= 0 {
			return t.params[i], true
		}
	}
	return param{}, false
}

// ranked returns the clues that an argument could take, those first whose place is named most like it.
func (r *reach) ranked(t *tool, p param) (clues []clue) {
	wanted := slices.DeleteFunc(stems(t.Name+" "+p.name()), readVerbs.has)
	for _, c := range r.clues {
		if _, fits := p.typed(c.text); !fits || strings.Count(c.text, " ") > 2 {
			continue
		}
		c.fit = 2 * btoi(strings.EqualFold(c.key, p.name()))
		for _, word := range wanted {
			c.fit += btoi(slices.Contains(c.about, word)) + btoi(slices.Contains(c.named, word))
		}
		clues = append(clues, c)
	}
	slices.SortStableFunc(clues, func(a, b clue) int { return cmp.Compare(b.fit, a.fit) })
	seen := map[string]bool{}
	return slices.DeleteFunc(clues, func(c clue) (again bool) {
		again, seen[c.text] = seen[c.text], true
		return again
	})
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// records is what an argument is known to take. A clue that fits far worse than the best is likely to be another kind of thing.
func (r *reach) records(t *tool, p param) []string {
	clues := r.ranked(t, p)
	return plausible(lists.Where(clues, func(c clue) bool { return c.fit > 0 && 4*c.fit >= 3*clues[0].fit }))
}

// plausible returns the texts of an argument's clues, but for guesses that look like none of the others.
func plausible(clues []clue) (texts []string) {
	seen := map[shape]bool{}
	for _, c := range clues {
		if !c.guessed {
			seen[shapeOf(c.text)] = true
		}
	}
	for _, c := range clues {
		if len(seen) == 0 || seen[shapeOf(c.text)] {
			texts = append(texts, c.text)
		}
	}
	return texts
}

// shape tells 12 from 18:00, B-0042 and Ana Ruiz.
type shape struct{ digits, letters, signs bool }

func shapeOf(text string) shape {
	has := func(is func(rune) bool) bool { return strings.ContainsFunc(text, is) }
	return shape{has(unicode.IsDigit), has(unicode.IsLetter), has(unicode.IsPunct)}
}

var trailingNumber = regexp.MustCompile(`\d{1,15}$`)

// neighbours counts away from an id such as 12 or T-0042.
func neighbours(id string) (near []string) {
	digits := trailingNumber.FindString(id)
	n, err := strconv.Atoi(digits)
	width := len(digits) * btoi(strings.HasPrefix(digits, "0"))
	for step := 1; step <= neighbourhood && err == nil; step++ {
		for _, other := range []int{n - step, n + step} {
			if other >= 0 {
				near = append(near, fmt.Sprintf("%s%0*d", strings.TrimSuffix(id, digits), width, other))
			}
		}
	}
	return near
}
