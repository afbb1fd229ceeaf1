package leak

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// isUnspaced reports whether a letter's script puts no spaces between words, or joins particles to them.
func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

const breve = '\u0306'

// isSign reports whether a mark can be a part of a word's spelling that no writer drops: a vowel or a tone in the scripts
// of South and South-East Asia, the voicing of a kana, or the breve of й. Other marks, such as accents and Arabic's vowels, are optional.
func isSign(r rune) bool {
	const nukta = 7 // the combining class of a dot that Hindi often omits
	if r == '\u3099' || r == '\u309a' || r == breve {
		return true
	}
	return unicode.In(r, unicode.Mn, unicode.Mc) && norm.NFD.PropertiesString(string(r)).CCC() != nukta &&
		!unicode.In(r, unicode.Inherited, unicode.Common, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Cyrillic, unicode.Variation_Selector)
}

// takesSign reports whether a sign counts after some folded text. On a Latin letter or a digit a sign is only decoration.
func takesSign[T string | []byte](folded T, sign string) bool {
	last, _ := utf8.DecodeLastRuneInString(string(folded[max(0, len(folded)-utf8.UTFMax):]))
	return len(folded) > 0 && last >= utf8.RuneSelf && (sign != string(breve) || last == 'и')
}

// letters counts the letters and digits of folded text as a reader does: a sign does not count, and a Korean syllable counts once.
func letters(folded string) (n int) {
	for _, r := range folded {
		const firstVowel, lastFinal = '\u1160', '\u11ff' // of Hangul's parts
		if r < utf8.RuneSelf || r != utf8.RuneError && !unicode.IsMark(r) && (r < firstVowel || r > lastFinal) {
			n++
		}
	}
	return n
}

// accentsOf returns the marks of a text that folding drops, in order.
func accentsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return r
		}
		return -1
	}, norm.NFD.String(text))
}

// otherAccents reports whether written has as many accents as the needle but different accents, which makes another word: Hùng, Hưng.
func (n *needle) otherAccents(written string) bool {
	if n.accents == "" {
		return false
	}
	theirs := accentsOf(written)
	return len(theirs) == len(n.accents) && theirs != n.accents
}
