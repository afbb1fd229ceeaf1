// Package words compares texts by the words that carry their meaning.
package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// commonplace words say nothing of where a sentence came from. These words are skipped, so a light rewording is found too.
var commonplace = strings.Fields(`a about all also am an and any anything are as at be been but by can could d did do does else feel for free
	from further had has have he help her here his how i if in is it its just know let like ll m may me more my need no not now number of on or
	other our please questions re s she should so sorry t than thank thanks that the their them then there these they this to too us ve
	was we were what when which who will with would you your
	al de del el en es la las lo los por que se su tu un una y das der die ein eine ist sie und zu des du et le les`)

const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}`

var (
	// A time or a decimal is one word. In a script with no spaces each character is a word.
	word      = regexp.MustCompile(`[` + unspaced + `]|\d+(?:[:.,]\d+)+|[^\PL` + unspaced + `](?:[^\PL` + unspaced + `]|[\pM\pN])*|\pN+`)
	character = regexp.MustCompile(`^[` + unspaced + `]`)
)

// All returns a text's words in lower case.
func All(text string) []string { return word.FindAllString(strings.ToLower(text), -1) }

// Telling returns a text's words in lower case, without the commonplace ones.
func Telling(text string) []string {
	return slices.DeleteFunc(All(text), func(w string) bool { return slices.Contains(commonplace, w) })
}

// IsNumber reports whether a word is a number, a time or an amount.
func IsNumber(word string) bool { return strings.IndexFunc(word, unicode.IsDigit) == 0 }

// IsCharacter reports whether a word is one character of a script that has no spaces.
func IsCharacter(word string) bool { return character.MatchString(word) }

// Kept is the share of the telling words of original that text has too, ignoring endings. The share is 0 if original has no
// telling words.
func Kept(original, text string) float64 {
	wanted, has, kept := Telling(original), map[string]bool{}, 0
	for _, w := range Telling(text) {
		has[stem(w)] = true
	}
	for _, w := range wanted {
		if has[stem(w)] {
			kept++
		}
	}
	return float64(kept) / float64(max(len(wanted), 1))
}

func stem(word string) string {
	const letters = 5
	if runes := []rune(strings.TrimSuffix(word, "s")); !IsNumber(word) {
		return string(runes[:min(len(runes), letters)])
	}
	return word
}
