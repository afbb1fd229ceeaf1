package leak

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// class is what decides whether two neighbouring characters belong to one word.
type class uint8

const (
	separator class = iota
	letter
	digit
	unspaced // a script that is written without spaces, where any character may begin a word
)

// origin ties one byte of folded text to the character that it came from.
type origin struct {
	start, end int
	opensWord  bool
}

// fold reduces text to its lower-case letters and digits. With trace it also returns the origin of each byte.
func fold(text string, trace bool) (folded []byte, origins []origin) {
	folded = make([]byte, 0, len(text))
	var scratch []byte
	last := separator
	emit := func(r rune, c class, start, end int) {
		if c != separator {
			folded = utf8.AppendRune(folded, r)
			for opens := c != last || c == unspaced; trace && len(origins) < len(folded); opens = false {
				origins = append(origins, origin{start, end, opens})
			}
		}
		last = c
	}
	for i := 0; i < len(text); {
		if b := text[i]; b < utf8.RuneSelf {
			r, c := foldASCII(rune(b))
			emit(r, c, i, i+1)
			i++
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		scratch = norm.NFKD.AppendString(scratch[:0], text[i:i+size])
		for _, r := range string(scratch) {
			switch {
			case unicode.IsMark(r):
			case r == 'ß' || r == 'ẞ':
				emit('s', letter, i, i+size)
				emit('s', letter, i, i+size)
			default:
				r, c := foldRune(r)
				emit(r, c, i, i+size)
			}
		}
		i += size
	}
	return folded, origins
}

func foldASCII(r rune) (rune, class) {
	switch lower := r | 0x20; {
	case 'a' <= lower && lower <= 'z':
		return lower, letter
	case '0' <= r && r <= '9':
		return r, digit
	}
	return r, separator
}

func foldRune(r rune) (rune, class) {
	switch {
	case r < utf8.RuneSelf:
		return foldASCII(r)
	case unicode.IsDigit(r):
		// Unicode lays out every script's digits in a row, from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10, digit
	case !unicode.IsLetter(r), unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r):
		return r, separator
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return r, unspaced
	}
	return unicode.ToLower(unicode.ToUpper(r)), letter
}
