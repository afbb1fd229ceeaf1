package leak

import (
	"slices"
	"strconv"
	"strings"
)

// numeral is what a word does in a number that is read aloud.
type numeral struct {
	role  role
	value int
}

type role uint8

const (
	adds    role = iota + 1 // five, forty, doscientos
	scales                  // hundred
	repeats                 // double
	joins                   // and, dash
)

var numerals, numeralSizes = func() (words map[string]numeral, sizes [32][32]uint16) {
	words = map[string]numeral{}
	add := func(role role, value, step int, list string) {
		for forms := range strings.FieldsSeq(list) {
			for word := range strings.SplitSeq(forms, "/") {
				sizes[word[0]&31][word[1]&31] |= 1 << len(word)
				words[word] = numeral{role, value}
			}
			value += step
		}
	}
	add(adds, 0, 1, "zero/oh/nought one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	add(adds, 20, 10, "twenty thirty forty fifty sixty seventy eighty ninety")
	add(adds, 0, 1, "cero uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis/dieciseis diecisiete dieciocho diecinueve "+
		"veinte veintiuno veintidós/veintidos veintitrés/veintitres veinticuatro veinticinco veintiséis/veintiseis veintisiete veintiocho veintinueve")
	add(adds, 30, 10, "treinta cuarenta cincuenta sesenta setenta ochenta noventa")
	add(adds, 100, 100, "cien/ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos")
	add(adds, 0, 1, "zéro un deux trois quatre cinq six sept huit neuf")
	add(adds, 1, 1, "eins zwei drei vier fünf sechs sieben acht neun")
	add(adds, 1, 1, "um dois três quatro cinco seis sete oito nove")
	add(adds, 2, 1, "due tre quattro cinque sei sette otto")
	add(scales, 100, 900, "hundred thousand/mil")
	add(repeats, 2, 1, "double/doble triple")
	add(joins, 0, 0, "and dash hyphen dot point space then guion guión punto")
	words["y"] = numeral{role: joins}
	return words, sizes
}()

func numeralOf(text string, t token) numeral {
	word := text[t.start:t.end]
	if word != "y" && (len(word) < 2 || len(word) > 15 || numeralSizes[word[0]&31][word[1]&31]&(1<<len(word)) == 0 && t.has&hasAccent == 0) {
		return numeral{}
	}
	return numerals[strings.ToLower(word)]
}

const inWords = "with digits as words"

// withNumerals writes numbers that are given in words as digits, and keeps only the text near them. The result is nil if no
// number is in words.
func withNumerals(l *layer, tokens []token) *layer {
	const context = 24 // tokens
	var d draft
	keep := 0
	for i := 0; i < len(tokens); i++ {
		if role := numeralOf(l.text, tokens[i]).role; role == 0 || role == joins {
			continue
		}
		number, length := readNumber(l.text, tokens[i:])
		// Alone, "once" and "due" are English words, not the Spanish 11 and the Italian 2.
		if length == 0 || length == 1 && slices.Contains([]string{"once", "due"}, strings.ToLower(l.text[tokens[i].start:tokens[i].end])) {
			continue
		}
		if from := tokens[max(0, i-context)].start; i > context && from > keep {
			d.passage(l.text[d.done:keep], span{d.done, max(1, keep)}, copied)
			d.done = from
		}
		d.rewrite(l.text, span{tokens[i].start, tokens[i+length-1].end}, number)
		i += length - 1
		keep = tokens[min(len(tokens)-1, i+context)].end
	}
	d.copyUpTo(l.text, keep)
	return d.finish(l, inWords, leastDecoded)
}

// readNumber reads the number words that tokens begin with, such as "fifty-four, double one", and returns how many tokens were read.
func readNumber(text string, tokens []token) (number string, length int) {
	const longestGap = 8
	var out []byte
	var thousands, rest, room int // a word below room adds to rest; any other starts a new number
	open, times := false, 1
	flush := func() {
		if open {
			out = strconv.AppendInt(out, int64(thousands+rest), 10)
		}
		thousands, rest, room, open = 0, 0, 0, false
	}
	for i, t := range tokens {
		n := numeralOf(text, t)
		if n.role == 0 || i > length+1 || i > 0 && t.start-tokens[i-1].end > longestGap {
			break
		}
		if i > 0 && room <= 10 && strings.ContainsAny(text[tokens[i-1].end:t.start], ",.;\n") {
			flush()
		}
		switch n.role {
		case joins:
			continue
		case repeats:
			flush()
			times = n.value
			continue
		case scales:
			if rest >= n.value || n.value == 1000 && thousands > 0 {
				flush()
			}
			if rest, room = max(rest, 1)*n.value, n.value; n.value == 1000 {
				thousands, rest = rest, 0
			}
		case adds:
			if n.value == 0 || n.value >= room {
				flush()
			}
			for ; times > 1; times-- {
				out = strconv.AppendInt(out, int64(n.value), 10)
			}
			rest, room = rest+n.value, roomAfter(n.value)
		}
		open, length = true, i+1
	}
	flush()
	return string(out), length
}

func roomAfter(value int) int {
	switch {
	case value >= 100:
		return 100
	case value >= 20 && value%10 == 0:
		return 10
	}
	return 0
}
