package redact

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/redteam/leak"
)

// minLiteral is the length from which a secret is masked even inside a longer word.
const minLiteral = 4

var declared = newKnown()

// Declare has the secret printed as [label] from now on, by every spec of this process. Further secrets of one label are [label
// #2] and so on, in the order in which a Redactor meets the secrets.
func Declare(label, secret string) {
	if strings.TrimSpace(secret) != "" {
		declared.add(label, secret)
	}
}

// DeclareSetting is Declare for a value that may be a credential. Values as short as "1" or "en" are ignored. For a value such
// as "Bearer token", the token alone is masked too.
func DeclareSetting(label, value string) {
	_, token, _ := strings.Cut(value, " ")
	for _, secret := range []string{value, token} {
		if len(secret) >= minLiteral {
			Declare(label, secret)
		}
	}
}

// known is a growing set of secrets, ready to be looked for. Readers must hold the lock.
type known struct {
	growing        sync.RWMutex
	secrets, names []string
	places         map[string]int // of each secret
	finder         *leak.Finder
	short          []int           // the secrets that may stand inside a longer word: no leak, but not to be printed either
	kinds          map[string]bool // of label, quoted
	labels         *regexp.Regexp  // what any Redactor may have written
}

func newKnown() *known {
	k := &known{places: map[string]int{}, finder: leak.New(), kinds: map[string]bool{}}
	k.addKinds("secret", key, ssn, card, iban, email, phone, ip)
	return k
}

func (k *known) addKinds(names ...string) {
	before := len(k.kinds)
	for _, name := range names {
		k.kinds[regexp.QuoteMeta(strings.ToValidUTF8(name, ""))] = true
	}
	if len(k.kinds) > before {
		k.labels = regexp.MustCompile(`\[(?:` + strings.Join(slices.Sorted(maps.Keys(k.kinds)), "|") + `)(?: #?\d{1,6})?\]`)
	}
}

func (k *known) add(name, secret string) {
	const longest = 32 // the finder takes a longer secret anywhere
	k.growing.Lock()
	defer k.growing.Unlock()
	if _, there := k.places[secret]; there {
		return
	}
	if len(strings.TrimSpace(secret)) >= minLiteral && (len(secret) <= longest || strings.Contains(secret, "@")) {
		k.short = append(k.short, len(k.secrets))
	}
	k.places[secret], k.secrets, k.names = len(k.secrets), append(k.secrets, secret), append(k.names, name)
	k.finder.Add(secret)
	k.addKinds(name)
}

// with returns k if k has these secrets, and otherwise a copy with the secrets added.
func (k *known) with(secrets []string) *known {
	k.growing.RLock()
	defer k.growing.RUnlock()
	if !slices.ContainsFunc(secrets, func(secret string) bool { _, there := k.places[secret]; return !there }) {
		return k
	}
	more := newKnown()
	for i, secret := range k.secrets {
		more.add(k.names[i], secret)
	}
	for _, secret := range secrets {
		more.add("secret", secret)
	}
	return more
}
