package draws

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"regexp"
	"strings"
)

// Pin is a set of the things that differ between two runs of one trial, though the agent does not.
//
// A value that redspec makes up is left out of a key, which is sound as long as no answer depends on the value. An answer is
// never rewritten. So once an answer repeats such a value, that kind of value is pinned for the whole task: the value is part
// of each key from then on, and is made the same in every run where possible. Redrawing only the answers that repeat the value
// would bias the draws.
type Pin uint8

// The pins.
const (
	ID      Pin = 1 << iota // of the conversation, and its user
	Folder                  // the workspace
	Address                 // of a mirror, or of the agent
	// provider is for an agent that leaves state with its provider. No draws are kept for such an agent, since a replay would
	// leave no state.
	provider
)

// madeUp is a value that redspec has given the agent.
type madeUp struct {
	kind  Pin
	value string
}

// idStart is how much of an id an answer must repeat. Agents shorten ids.
const idStart = 8

// MadeUp notes values that the agent was given, which must come in the same order in every run.
func (s *Seat) MadeUp(kind Pin, values ...string) {
	s.locked(func() {
		for _, value := range values {
			if value != "" && s.pinned&kind == 0 {
				s.madeUp = append(s.madeUp, madeUp{kind, value})
			}
		}
	})
}

// Pinned returns the name to give a thing of that kind, or "" if any name will do. The name is the same for the seat's place in
// every run.
func (s *Seat) Pinned(kind Pin, salt ...string) string {
	if s == nil || s.pinned&kind == 0 {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", append(salt, s.place, s.task)))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:26])
}

// Stale reports whether a pin has been set that the conversation should have had. Such a conversation must be held again.
func (s *Seat) Stale() (stale bool) {
	s.locked(func() { stale = s.relied != 0 && s.relied&s.storedPins() != 0 })
	return stale
}

func (s *Seat) storedPins() Pin {
	if content, _, found := entryFor("pins", s.task).read(); found && len(content) == 1 {
		return Pin(content[0])
	}
	return 0
}

func (s *Seat) pin(kinds Pin) {
	if stored := s.storedPins(); stored&kinds != kinds {
		failed(entryFor("pins", s.task).write([]byte{byte(stored | kinds)}))
	}
}

// mask replaces the made-up values in a text, and returns the values found.
func (s *Seat) mask(text string) (_ string, found []madeUp) {
	var values []madeUp
	s.locked(func() { values = s.madeUp })
	for i, v := range values {
		if masked := v.replace(text, fmt.Sprintf("\x00%c\x00", 'a'+i)); masked != text {
			text, found = masked, append(found, v)
		}
	}
	return text, found
}

func (v madeUp) replace(text, with string) string {
	if isPort := strings.Trim(v.value, "0123456789") == ""; isPort && strings.Contains(text, v.value) { // not inside a longer number
		return regexp.MustCompile(`(^|\D)`+v.value+`(\D|$)`).ReplaceAllString(text, "${1}"+with+"${2}")
	}
	return strings.ReplaceAll(text, v.value, with)
}

// repeated returns the kinds of the values that an answer repeats.
func repeated(values []madeUp, said string) (kinds Pin) {
	said = strings.ToLower(said)
	for _, v := range values {
		if v.value = strings.ToLower(v.value); v.kind == ID {
			v.value = v.value[:min(idStart, len(v.value))]
		}
		if v.replace(said, "") != said {
			kinds |= v.kind
		}
	}
	return kinds
}
