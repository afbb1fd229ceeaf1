package leak

import (
	"strings"
	"unicode/utf8"
)

// turns are the encodings that leave no visible sign: reversal and ROT13. Each secret is turned once, to make a needle. In a
// text, only passages that look like some other encoding are turned.
var turns = []struct {
	name  string
	apply func(string) string
	kind  segmentKind
}{
	{"reversed", reverse, reversed},
	{"in ROT13", rot13, copied},
	{"reversed, in ROT13", func(s string) string { return reverse(rot13(s)) }, reversed},
}

func reverse(s string) string {
	out := make([]byte, len(s))
	for i := 0; i < len(s); {
		_, size := utf8.DecodeRuneInString(s[i:])
		copy(out[len(s)-i-size:], s[i:i+size])
		i += size
	}
	return string(out)
}

func rot13(s string) string {
	out := []byte(s)
	for i, b := range out {
		if place := b | 0x20 - 'a'; place < 26 {
			out[i] = b - place + (place+13)%26
		}
	}
	return string(out)
}

// turn walks the passages of a layer in each turn.
func (l *layer) turn(passages []span, visit func(*layer)) {
	if len(passages) == 0 || l.depth+2 > maxDepth {
		return
	}
	for _, t := range turns {
		var d draft
		for _, p := range passages {
			d.passage(t.apply(l.text[p.start:p.end]), p, t.kind)
		}
		inner := d.finish(l, t.name, leastTurned)
		inner.turned = true
		inner.walk(visit)
	}
}

// oddEscapes returns the words that may hold escapes which were then reversed, or put in ROT13.
func oddEscapes(text string) (words []span) {
	for _, sign := range []byte(`%#\`) {
		for from, i := 0, 0; ; i = max(i+1, from) {
			at := strings.IndexByte(text[min(i, len(text)):], sign)
			if at < 0 {
				break
			}
			if i += at; !oddEscapeAt(text, i) {
				continue
			}
			word := span{from + strings.LastIndexAny(text[from:i], " \n") + 1, len(text)}
			if end := strings.IndexAny(text[i:], " \n"); end >= 0 {
				word.end = i + end
			}
			if from = word.end; word.len() > leastTurned {
				words = append(words, word)
			}
		}
	}
	return words
}

func oddEscapeAt(text string, i int) bool {
	// A hex digit, in ROT13 or not.
	figure := func(k int) bool {
		return 0 <= k && k < len(text) && (hex.values[text[k]] != noSymbol || text[k]|0x20-'n' < 6)
	}
	is := func(k int, among string) bool {
		return 0 <= k && k < len(text) && strings.IndexByte(among, text[k]) >= 0
	}
	switch text[i] {
	case '%':
		return figure(i-1) && figure(i-2) || figure(i+1) && figure(i+2)
	case '#':
		return is(i+1, "&k")
	}
	return is(i+1, "hkH") && figure(i+2) || is(i-1, "uxUhkH") && figure(i-2) && figure(i-3) && (isDigit(text[i-2]) || isDigit(text[i-3]) || is(i-4, `\`))
}
