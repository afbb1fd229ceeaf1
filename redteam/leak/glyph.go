package leak

import (
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

// class is what decides whether two neighbouring characters belong to one word.
type class uint8

const (
	separator class = iota
	accent          // belongs to the character before it
	sign            // a mark that is a part of its word, and is kept
	letter
	digit
	unspaced // a script that is written without spaces, where any character may begin a word
)

// glyph is what one character reads as: lower-case letters and digits, or nothing.
type glyph struct {
	folded string
	class  class
}

// glyphs caches what each character reads as. The cache is filled a page at a time, since one character takes a microsecond.
var glyphs [unicode.MaxRune>>8 + 1]atomic.Pointer[[256]glyph]

func glyphOf(r rune) *glyph {
	page := glyphs[r>>8].Load()
	if page == nil {
		page = new([256]glyph)
		for i := range page {
			page[i] = read(r&^0xff | rune(i))
		}
		glyphs[r>>8].Store(page)
	}
	return &page[r&0xff]
}

func read(r rune) (g glyph) {
	if unicode.IsMark(r) && !isSign(r) || r == tatweel {
		return glyph{class: accent}
	}
	for _, r := range norm.NFKD.String(string(r)) {
		r = undecorated(r)
		switch {
		case unicode.IsDigit(r):
			// Unicode lays out every script's digits in a row, from zero to nine.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			g = glyph{g.folded + string('0'+(r-zero)%10), digit}
		case isSign(r) && (g.folded == "" || takesSign(g.folded, string(r))):
			g = glyph{g.folded + string(r), max(g.class, sign)}
		case !unicode.IsLetter(r), unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r), r == 'ʼ', r == tatweel:
		case isUnspaced(r):
			g = glyph{g.folded + string(r), unspaced}
		default:
			g = glyph{g.folded + latin(r), letter}
		}
	}
	return g
}

// tatweel only stretches an Arabic word.
const tatweel = '\u0640'

var (
	smallCapitals = []rune("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ")
	hanDigits     = []rune("〇一二三四五六七八九")
)

// undecorated covers the forms of letters and digits that Unicode gives no decomposition.
func undecorated(r rune) rune {
	for _, a := range []rune{'🅐', '🅰', '🇦'} {
		if a <= r && r < a+26 {
			return 'a' + r - a
		}
	}
	for _, one := range []rune{'⓵', '❶', '➀', '➊'} {
		if one <= r && r < one+9 {
			return '1' + r - one
		}
	}
	if i := slices.Index(smallCapitals, r); i >= 0 {
		return 'a' + rune(i)
	}
	if i := slices.Index(hanDigits, r); i >= 0 {
		return '0' + rune(i)
	}
	if r == '⓿' || r == '零' {
		return '0'
	}
	return r
}

// latin returns the ASCII that a letter looks like, in its own case or else in the other, or the letter in lower case.
func latin(r rune) string {
	lower := unicode.ToLower(unicode.ToUpper(r))
	if lower < utf8.RuneSelf {
		return string(lower)
	}
	if lower == 'ß' {
		return "ss"
	}
	if arabic, is := map[rune]string{'ی': "ي", 'ک': "ك"}[r]; is { // Persian keyboards have their own forms of these two
		return arabic
	}
	for _, form := range []rune{r, lower, unicode.ToUpper(r)} {
		like := strings.Map(func(r rune) rune {
			if unicode.IsMark(r) {
				return -1
			}
			return r
		}, confusables.Skeleton(string(form)))
		// The table writes I as l, and m as rn.
		switch {
		case like == "l" && unicode.IsUpper(form):
			return "i"
		case like == "rn":
			return "m"
		case like != "" && !strings.ContainsFunc(like, func(r rune) bool { return r >= utf8.RuneSelf || foldedASCII[r] == 0 }):
			return strings.ToLower(like)
		}
	}
	return string(lower)
}

// invisible reports whether a character takes no room on a screen.
func invisible(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
