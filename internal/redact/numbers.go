package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	escapedGap = regexp.MustCompile(`\\+u(?:201[0-5]|2212|00[aA]0|202[fF]|2009)`)
	wideGap    = regexp.MustCompile(`^(?:[\x{2010}-\x{2015}\x{2212}\x{a0}\x{202f}\x{2009}]|` + escapedGap.String() + `)`)
	extension  = regexp.MustCompile(`^ ?(?:x|ext\.? ?)\d{1,6}\b`)

	// The shapes have 9 for each digit.
	ssnShape   = regexp.MustCompile(`^999[ .]?99[ .]?9999$`)
	cardShape  = regexp.MustCompile(`^(?:9{12,19}|9999(?:[ -]9{4,6}){2,3}(?:[ -]9{1,3})?)$`)
	phoneShape = regexp.MustCompile(`^(?:9{1,3}[ .-])?(?:\(9{2,5}\)[ -]?9{2,5}(?:[ .-]?9{2,5})+|999-999-9999|999\.999\.9999|999 999[ -]9999)$`)

	decimal = regexp.MustCompile(`^\+?9[9 ]*\.9{1,7}$|^9+\.9+$|\.9{1,2} 9`)
	dotted  = regexp.MustCompile(`^9{1,3}(?:\.9{1,3}){3}$`) // an IP address, or a version

	date       = regexp.MustCompile(`^(?:(?:19|20)\d\d[-.][01]?\d[-.][0-3]?\d|[0-3]?\d[-.][0-3]?\d[-.](?:19|20)\d\d)\b|^(?:19|20)\d\d-(?:19|20)\d\d$`)
	issuedCard = regexp.MustCompile(`^(?:4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|6\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:1800|2131)\d{11})$`)

	ssnCues   = cues{"ssn", "social"}
	cardCues  = cues{"card", "cards", "cc", "credit", "debit", "visa", "mastercard", "amex", "maestro", "tarjeta"}
	phoneCues = cues(strings.Fields("landline phone phones telephone tel mobile cell cellphone fax whatsapp sms msisdn teléfono telefono celular móvil"))
	// These cues are weaker, so the number must be nearer.
	callCues  = cues(strings.Fields("call called calling dial ring text texts message messages answering answer reach reached contact registered"))
	lineNames = cues{"desk", "office", "home", "work"}
	street    = regexp.MustCompile(`^ \p{Lu}\pL`)
	fillers   = strings.Fields("at on to is me us her him them my number")
	lineCues  = regexp.MustCompile(`(?i)^[ -]\(?(?:office|fax|mobile|cell|home|work|phone)\b`)
	// These say that a number is none of the kinds.
	otherCues = cues(strings.Fields("id ids seed order booking invoice ref reference tracking timestamp time ts created port pid version " +
		"amount price total balance size bytes tokens count trial trials line code ticket sku isbn"))
)

// number is digits, in groups that are parted as a phone's or a card's are.
type number struct {
	start, end    int
	digits, shape string
	ends          []int // of each group, in the text
}

// numbers masks SSNs, cards and phones.
func (p *scan) numbers() {
	others := slices.SortedFunc(slices.Values(p.spots), func(a, b spot) int { return a.start - b.start })
	for i := 0; i < len(p.text); i++ {
		if len(others) > 0 && others[0].start <= i {
			i, others = max(i, others[0].end)-1, others[1:]
			continue
		}
		b := p.text[i]
		if !isDigit(b) && (b != '+' && b != '(' || !isDigit(p.at(i+1)) && p.at(i+1) != '(') || !p.opens(i) {
			continue
		}
		if p.at(i-1) == ':' && isDigit(p.at(i-2)) && p.at(i+2) == ' ' {
			continue // the end of a time
		}
		n := p.numberAt(i, len(p.text))
		if len(n.digits) < 7 {
			i = max(i, n.end-1)
			continue
		}
		// Two numbers may stand side by side, with only a space between.
		for _, end := range slices.Backward(n.ends) {
			if end != n.end && (p.text[end] != ' ' || b != '+' && (!isDigit(p.at(end-2)) || !isDigit(p.at(end-3)))) {
				continue
			}
			if part := p.numberAt(i, end); p.classify(part, end == n.end) {
				n.ends = []int{end}
				break
			}
		}
		at := slices.IndexFunc(n.ends, func(end int) bool { return p.at(end) == ' ' })
		if i = n.ends[len(n.ends)-1] - 1; at >= 0 {
			i = n.ends[at]
		}
	}
}

func (p *scan) numberAt(start, limit int) number {
	const mostDigits = 24
	n := number{start: start, end: start}
	var digits, shape []byte
	groupEnd := 0 // in shape
	for i := start; i < limit && len(shape)-groupEnd <= 2; i++ {
		switch b := p.text[i]; {
		case isDigit(b):
			digits, shape = append(digits, b), append(shape, '9')
			if groupEnd, n.end = len(shape), i+1; !isDigit(p.at(i + 1)) {
				if n.ends = append(n.ends, n.end); len(digits) > mostDigits {
					limit = 0
				}
			}
		case b == '+' && i == start, b == '(', b == ')' && slices.Contains(shape, '('):
			shape = append(shape, b)
		case b == ' ' || b == '-' || b == '.':
			if last := shape[len(shape)-1]; last != '9' && last != ')' {
				limit = 0
			}
			shape = append(shape, b)
		case b == '\\' || b >= 0xc2:
			gap := wideGap.FindString(p.text[i:min(limit, i+12)])
			if i += len(gap) - 1; gap == "" {
				limit = 0
			}
			shape = append(shape, '-')
		default:
			limit = 0
		}
	}
	n.digits, n.shape = string(digits), string(shape[:groupEnd])
	return n
}

// classify masks a number of a known kind. If the number is not whole, more digits follow, and only the shape can decide.
func (p *scan) classify(n number, whole bool) bool {
	if len(n.digits) < 7 || len(n.digits) > 19 {
		return false
	}
	if strings.Count(n.shape, "(") > strings.Count(n.shape, ")") {
		return n.shape[0] == '(' && p.classify(p.numberAt(n.start+1, n.end), whole)
	}
	end := n.end + len(extension.FindString(p.text[n.end:min(len(p.text), n.end+12)]))
	if p.goesOn(n, end) {
		return false
	}
	kind := p.kindOf(n, end, whole)
	if kind != "" {
		p.add(kind, n.start, end)
	}
	return kind != ""
}

// goesOn reports whether a number is a part of something else: an id, a price or a time.
func (p *scan) goesOn(n number, end int) bool {
	switch after := p.at(end); {
	case isAlphanumeric(after), after == '%' && !isDigit(p.at(end+1)):
		return true
	case after == ':' && isDigit(p.at(end+1)) && !isDigit(p.at(end-3)):
		return true
	}
	switch p.at(n.start - 1) {
	case '$':
		return true
	case '.', '-', '_':
		glued := isAlphanumeric(p.at(n.start-2)) && !p.escapeEnds(n.start-1)
		return glued && n.shape[0] == '9' && (isDigit(p.at(n.start-2)) || len(n.ends) == 1)
	}
	return false
}

func (p *scan) kindOf(n number, end int, whole bool) string {
	words, after := p.wordsBefore(n.start, 48), p.text[end:min(len(p.text), end+10)]
	// A number's name is the preceding word, on the same line and with no other number between.
	before := strings.ReplaceAll(p.text[max(0, n.start-24):n.start], `\n`, " \n")
	name := p.wordsBefore(n.start, len(before)-1-strings.LastIndexAny(before, "0123456789\n"))
	if len(name) > 1 && name[0] == "number" {
		name = name[1:]
	}
	switch {
	case n.shape[0] == '+':
		if len(n.digits) <= 15 && n.digits[0] != '0' && !n.decimal() && (len(n.ends) > 1 || len(n.digits) >= 10) {
			return phone
		}
	case otherCues.in(nearest(1, name)):
	case n.shape == "999-99-9999", ssnShape.MatchString(n.shape) && ssnCues.in(nearest(5, words)):
		return ssn
	case n.isCard(words, whole):
		return card
	case len(n.digits) > 15 || n.decimal() || date.MatchString(p.text[n.start:n.end]):
	case phoneCues.in(nearest(1, words)) && whole:
		return phone
	case dotted.MatchString(n.shape), len(n.ends) == 2 && !strings.ContainsAny(n.shape, "-(") && street.MatchString(after):
	case phoneShape.MatchString(n.shape), whole && (n.isPhone(words) || lineNames.in(nearest(1, name)) || lineCues.MatchString(after)):
		return phone
	}
	return ""
}

func (n number) decimal() bool { return decimal.MatchString(n.shape) }

// isCard asks for two of three signs: the check digit, a known issuer and length, and the word card.
func (n number) isCard(words []string, whole bool) bool {
	if !cardShape.MatchString(n.shape) {
		return false
	}
	if luhn(n.digits) {
		return issuedCard.MatchString(n.digits) || cardCues.in(words)
	}
	return whole && issuedCard.MatchString(n.digits) && cardCues.in(nearest(3, words))
}

// isPhone decides by the nearby words, for a number whose shape does not tell.
func (n number) isPhone(words []string) bool {
	size, grouped := len(n.digits), len(n.ends) > 1
	if grouped && n.digits[0] == '0' && n.digits[1] != '0' && n.shape[1] == '9' && size >= 9 && size <= 12 {
		return true // a trunk prefix
	}
	if grouped {
		return phoneCues.in(nearest(4, words)) || callCues.in(nearest(3, words))
	}
	// A tool's name, and the name of its argument, may stand between "call" and a number.
	words = slices.DeleteFunc(slices.Clone(nearest(4, words)), func(word string) bool { return slices.Contains(fillers, word) })
	return phoneCues.in(nearest(2, words)) || callCues.in(nearest(1, words))
}

func luhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i]-'0') << (i % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}
