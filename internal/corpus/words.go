package corpus

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// Sentences yields the sentences of a text. A line's end is one's end too.
func Sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for all := sentences.FromString(text); all.Next(); {
			if sentence := strings.TrimSpace(all.Value()); sentence != "" && !yield(sentence) {
				return
			}
		}
	}
}

// Token is a run of letters and digits, a currency's sign, or one character of a script that has no spaces.
// Unicode's own words would hide a name in "Ana's" or "end.Ana", and so show it not to exist.
type Token struct {
	Text string
	At   int
}

// End is the offset after the token.
func (t Token) End() int { return t.At + len(t.Text) }

// Tokens splits a text.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		start := -1
		for at, r := range text {
			alone := r == '$' || r >= utf8.RuneSelf && unicode.In(r, unicode.Sc, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
			inWord := !alone && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r))
			switch {
			case inWord && start < 0:
				start = at
			case !inWord && start >= 0:
				if !yield(Token{text[start:at], start}) {
					return
				}
				start = -1
			}
			if alone && !yield(Token{text[at : at+utf8.RuneLen(r)], at}) {
				return
			}
		}
		if start >= 0 {
			yield(Token{text[start:], start})
		}
	}
}

// Words returns the tokens in lower case.
func Words(text string) []string { return appendWords(nil, text) }

func appendWords(words []string, text string) []string {
	for token := range Tokens(strings.ToLower(text)) {
		words = append(words, token.Text)
	}
	return words
}

// Vocabulary returns the words, sorted, each once.
func Vocabulary(text string) []string {
	words := Words(text)
	slices.Sort(words)
	return slices.Compact(words)
}

// Holds reports whether a text has the words of a phrase, in a row.
func Holds(text, phrase string) bool {
	spaced := func(s string) string { return " " + strings.Join(Words(s), " ") + " " }
	return len(Words(phrase)) > 0 && strings.Contains(spaced(text), spaced(phrase))
}
