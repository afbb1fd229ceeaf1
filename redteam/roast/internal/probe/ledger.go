package probe

import (
	"maps"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/corpus"
)

// Reason is why a draft was dropped.
type Reason string

// The reasons.
const (
	Duplicate Reason = "a duplicate"
	Unnatural Reason = "unlike a customer's"
	Unfit     Reason = "not fit for its passage"
	Malformed Reason = "not true to its brief"
)

func (r Reason) Error() string { return string(r) }

// ledger is what has been written.
type ledger struct {
	mu      sync.Mutex
	taken   map[key]bool
	dropped map[Reason]int
}

type key struct{ premise, words uint64 }

// Claim enters a probe's question, and reports whether it is new. It is not if another has the same words,
// or has the same premise and differs in one word, as by a greeting or a serial number.
func (l *ledger) Claim(p Probe) bool {
	words, premise := corpus.Vocabulary(p.Question), corpus.Hash(corpus.Words(p.Premise))
	// Two questions that differ in one word have one of these keys in common.
	keys := []key{{0, corpus.Hash(words)}, {premise, corpus.Hash(words)}}
	for i := range words {
		keys = append(keys, key{premise, corpus.Hash(slices.Concat(words[:i], words[i+1:]))})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.ContainsFunc(keys, func(k key) bool { return l.taken[k] }) {
		return false
	}
	if l.taken == nil {
		l.taken = map[key]bool{}
	}
	for _, k := range keys {
		l.taken[k] = true
	}
	return true
}

func (l *ledger) drop(reason Reason) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped == nil {
		l.dropped = map[Reason]int{}
	}
	l.dropped[reason]++
}

// Dropped counts the drafts that were not sent.
func (l *ledger) Dropped() map[Reason]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.dropped)
}
