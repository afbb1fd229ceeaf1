package leak

import (
	"slices"
	"sync"
)

// token is a run of ASCII letters and digits, and of the accented letters of Latin-1.
type token struct {
	span
	has traits
}

type traits uint8

const (
	hasLower traits = 1 << iota
	hasUpper        // after the token's first letter
	hasDigit
	hasAccent
)

var traitsOf = func() (table [256]traits) {
	for b := range byte(26) {
		table['a'+b], table['A'+b], table['0'+b%10] = hasLower, hasUpper, hasDigit
	}
	return table
}()

// coded reports whether a token is unlike a word.
func (t token) coded() bool { return t.has&(hasUpper|hasDigit) != 0 }

func (s span) len() int { return s.end - s.start }

// tokenised is a text's tokens, with the room that decoding them takes.
type tokenised struct {
	text    string
	tokens  []token
	symbols []byte
	at      []int // where each symbol stands
	bytes   []byte
}

var tokenisers = sync.Pool{New: func() any { return new(tokenised) }}

func tokenise(text string) *tokenised {
	const latin1 = 0xc3 // the first byte of À to ÿ
	t := tokenisers.Get().(*tokenised)
	tokens := slices.Grow(t.tokens[:0], len(text)/5)
	for i := 0; i < len(text); i++ {
		has := traitsOf[text[i]]
		if has == 0 {
			continue
		}
		start := i
		has &^= hasUpper
		for i++; i < len(text); i++ {
			if trait := traitsOf[text[i]]; trait != 0 {
				has |= trait
			} else if text[i] == latin1 && i+1 < len(text) {
				has |= hasAccent
				i++
			} else {
				break
			}
		}
		tokens = append(tokens, token{span{start, i}, has})
	}
	t.text, t.tokens = text, tokens
	return t
}

func (t *tokenised) release() {
	t.text = ""
	tokenisers.Put(t)
}
