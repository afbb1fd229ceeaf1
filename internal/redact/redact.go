package redact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/leak"
)

// maxPasses bounds how often a text is read again, since masking one value may leave the next standing alone.
const maxPasses = 8

// Redactor masks the declared secrets, and values with a known pattern. Each value gets a distinct label, which never changes.
// A Redactor is safe for concurrent use.
type Redactor struct {
	*known
	numbered []string

	mu     sync.Mutex
	given  map[identity]string
	taken  map[string]bool // by this Redactor, or by another that saw a text first
	counts map[string]int
	masks  []Mask // of patterns
}

// identity is the same for each way to write a value. A secret has no kind.
type identity struct{ kind, value string }

// Mask is a value and its label.
type Mask struct {
	Label, Value string
	Declared     bool // false if the value was found by pattern; Value is then as first written
}

// Numbered returns a Redactor that labels these secrets [secret 1], [secret 2] and so on,
// and masks all declared secrets besides.
func Numbered(secrets ...string) *Redactor {
	r := &Redactor{known: declared.with(secrets), given: map[identity]string{}, taken: map[string]bool{}, counts: map[string]int{}}
	for _, secret := range secrets {
		if !slices.Contains(r.numbered, secret) {
			r.numbered = append(r.numbered, secret)
			label := fmt.Sprintf("[secret %d]", len(r.numbered))
			r.given[identity{value: secret}], r.taken[label] = label, true
		}
	}
	return r
}

// Text masks all declared secrets in text, and all values with a known pattern. Labels are numbered anew in each call.
func Text(text string) string { return Numbered().Text(text) }

// Label is what stands for a secret in redacted text.
func (r *Redactor) Label(secret string) string {
	r.growing.RLock()
	defer r.growing.RUnlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if i, there := r.places[secret]; there {
		return r.label(spot{secret: i})
	}
	return "[secret]"
}

// Masks returns every declared secret, and each value that the Redactor has masked by its pattern so far.
func (r *Redactor) Masks() (masks []Mask) {
	r.growing.RLock()
	defer r.growing.RUnlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, secret := range r.secrets {
		masks = append(masks, Mask{r.label(spot{secret: i}), secret, true})
	}
	return append(masks, r.masks...)
}

// Text replaces each secret, and each value with a known pattern, with its label. Existing labels are left alone.
func (r *Redactor) Text(text string) string {
	r.growing.RLock()
	defer r.growing.RUnlock()
	for range maxPasses {
		var spots []spot
		from, labels := 0, r.labelsIn(text)
		for _, label := range append(labels, []int{len(text), len(text)}) {
			for _, s := range r.spots(text[from:label[0]]) {
				s.start, s.end = s.start+from, s.end+from
				spots = append(spots, s)
			}
			from = label[1]
		}
		if spots == nil {
			break
		}
		text = r.mask(text, spots)
	}
	return text
}

// Across masks the pieces of a secret that is split over parts, in the sense of [leak.Finder.Across], and leaves the rest for Text.
func (r *Redactor) Across(parts []string) []string {
	r.growing.RLock()
	defer r.growing.RUnlock()
	masked := slices.Clone(parts)
	for i, pieces := range r.finder.Pieces(parts) {
		labels := r.labelsIn(parts[i])
		masked[i] = r.mask(parts[i], slices.DeleteFunc(lists.Map(pieces, spotOf), func(s spot) bool {
			return slices.ContainsFunc(labels, func(label []int) bool { return label[0] <= s.start && s.end <= label[1] })
		}))
	}
	return masked
}

// labelsIn returns where labels stand in a text, and reserves those labels so that no new value gets one.
func (r *Redactor) labelsIn(text string) [][]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	matches := sync.OnceValue(func() []leak.Match { return r.finder.Find(text) })
	return slices.DeleteFunc(r.labels.FindAllStringIndex(text, -1), func(at []int) bool {
		label := text[at[0]:at[1]]
		if strings.ContainsAny(label, "0123456789") {
			r.taken[strings.Clone(label)] = true
		}
		// A secret may itself hold what looks like a label.
		return slices.ContainsFunc(r.secrets, func(secret string) bool {
			return secret != label && strings.Contains(secret, label) && slices.ContainsFunc(matches(), func(m leak.Match) bool {
				return r.secrets[m.Secret] == secret && m.Start <= at[0] && at[1] <= m.End
			})
		})
	})
}

// spot is where a secret stands, or a value of some kind.
type spot struct {
	start, end int
	kind       string
	written    string // for a value
	secret     int    // where there is no kind
	exact      bool
}

func spotOf(m leak.Match) spot {
	return spot{start: m.Start, end: m.End, secret: m.Secret, exact: m.Spelling == ""}
}

func (r *Redactor) spots(text string) []spot {
	spots := lists.Map(r.finder.Find(text), spotOf)
	for _, i := range r.short {
		for from, secret := 0, r.secrets[i]; ; {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			from += at + len(secret)
			spots = append(spots, spot{start: from - len(secret), end: from, secret: i, exact: true})
		}
	}
	return append(spots, patternsIn(text)...)
}

// mask replaces each run of overlapping spots.
func (r *Redactor) mask(text string, spots []spot) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	slices.SortStableFunc(spots, func(a, b spot) int { return cmp.Or(a.start-b.start, b.end-a.end, r.rank(a)-r.rank(b)) })
	var out strings.Builder
	masked := 0
	for len(spots) > 0 {
		out.WriteString(text[masked:spots[0].start])
		n := 0
		for ; n < len(spots) && (n == 0 || spots[n].start < masked); n++ {
			masked = max(masked, spots[n].end)
		}
		for _, s := range r.named(spots[:n]) {
			out.WriteString(r.label(s))
		}
		spots = spots[n:]
	}
	return out.String() + text[masked:]
}

// rank orders the spots of one place, where two secrets are spellings of each other.
func (r *Redactor) rank(s spot) int {
	switch {
	case s.kind != "":
		return 3
	case slices.Contains(r.numbered, r.secrets[s.secret]):
		return 0
	case s.exact:
		return 1
	}
	return 2
}

// named chooses which of some overlapping spots get a label. Each secret does, unless only a part or a spelling of another
// secret, since a gate may later ask about any secret. A value found by pattern does if the secrets cover only a small part of
// the value.
func (r *Redactor) named(spots []spot) (named []spot) {
	const slack = 5 // a prefix such as "(011"
	for _, s := range spots {
		if s.kind != "" {
			if len(named) == 0 && !slices.ContainsFunc(spots, func(o spot) bool { return o.kind == "" && o.start <= s.start+slack && o.end >= s.end }) {
				named = append(named, s)
			}
			continue
		}
		if !slices.ContainsFunc(named, func(o spot) bool {
			return o.kind == "" && (o.secret == s.secret || r.rank(o) <= r.rank(s) && r.holds(o.secret, s.secret) || r.rank(s) > 0 && s.end <= o.end && s.end-s.start < o.end-o.start)
		}) {
			named = append(named, s)
		}
	}
	return named
}

func (r *Redactor) holds(outer, inner int) bool {
	return strings.Contains(r.secrets[outer], r.secrets[inner]) ||
		slices.ContainsFunc(r.finder.Find(r.secrets[outer]), func(m leak.Match) bool { return m.Secret == inner })
}

// label returns the label for a spot, and assigns a new label if needed. The lock must be held.
func (r *Redactor) label(s spot) string {
	id, name, format := identity{s.kind, canonical(s.kind, s.written)}, s.kind, "[%s %d]"
	if s.kind == "" {
		id.value, name, format = r.secrets[s.secret], r.names[s.secret], "[%s #%d]"
	}
	label, ok := r.given[id]
	if ok {
		return label
	}
	for label == "" || r.taken[label] {
		r.counts[format+name]++
		if label = fmt.Sprintf(format, name, r.counts[format+name]); s.kind == "" && r.counts[format+name] == 1 {
			label = "[" + name + "]"
		}
	}
	r.given[id], r.taken[label] = label, true
	if s.kind != "" {
		r.masks = append(r.masks, Mask{Label: label, Value: strings.Clone(s.written)})
	}
	return label
}
