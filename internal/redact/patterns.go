package redact

import (
	"iter"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redspec-go/redspec/internal/lists"
)

// The kinds of value, as their labels name them.
const (
	key   = "key"
	ssn   = "ssn"
	card  = "card"
	iban  = "iban"
	email = "email"
	phone = "phone"
	ip    = "ip"
)

// patternsIn returns the values in a text. Where two overlap, the value of the surer kind comes first.
func patternsIn(text string) []spot {
	return append(plainPatternsIn(text), colouredPatternsIn(text)...)
}

func plainPatternsIn(text string) []spot {
	p := scan{text: text}
	p.keys()
	p.emails()
	p.ibans()
	p.addresses()
	p.numbers()
	return p.spots
}

type scan struct {
	text  string
	spots []spot
}

func (p *scan) add(kind string, start, end int) {
	p.spots = append(p.spots, spot{start: start, end: end, kind: kind, written: p.text[start:end]})
}

// canonical is the same for each way to write a value.
func canonical(kind, written string) string {
	switch kind {
	case key:
		return written
	case email, ip:
		return strings.ToLower(atSign.Replace(written))
	}
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && isAlphanumeric(byte(r)) {
			return unicode.ToUpper(r)
		}
		return -1
	}, escapedGap.ReplaceAllString(written, ""))
}

func isDigit(b byte) bool        { return b-'0' < 10 }
func isLetter(b byte) bool       { return b|0x20-'a' < 26 }
func isAlphanumeric(b byte) bool { return isDigit(b) || isLetter(b) }

// at returns the byte at i, or 0 outside the text.
func (p *scan) at(i int) byte {
	if i < 0 || i >= len(p.text) {
		return 0
	}
	return p.text[i]
}

// escapeEnds reports whether an escape such as \n, \u003e or %20 ends at i. An escape's letters are no part of a word.
func (p *scan) escapeEnds(i int) bool {
	return p.at(i-2) == '\\' && strings.IndexByte("nrt", p.at(i-1)) >= 0 || p.at(i-6) == '\\' && p.at(i-5) == 'u' ||
		p.at(i-3) == '%' && p.at(i-2)-'2' < 2 && isAlphanumeric(p.at(i-1))
}

// opens reports whether a word may begin at i.
func (p *scan) opens(i int) bool { return !isAlphanumeric(p.at(i-1)) || p.escapeEnds(i) }

// words yields the start of each run of letters and digits.
func (p *scan) words() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range len(p.text) {
			if isAlphanumeric(p.text[i]) && p.opens(i) && !yield(i) {
				return
			}
		}
	}
}

// wordsBefore returns the last few words before i, in lower case and the nearest first. camelCase counts as two words.
func (p *scan) wordsBefore(i, reach int) (words []string) {
	for end, k := -1, i-1; k >= max(0, i-reach); k-- {
		if !isLetter(p.text[k]) || p.escapeEnds(k+1) {
			end = -1
			continue
		}
		if end < 0 {
			end = k + 1
		}
		if !isLetter(p.at(k-1)) || p.escapeEnds(k) || p.text[k] < 'a' && p.at(k-1) >= 'a' {
			words, end = append(words, strings.ToLower(p.text[k:end])), -1
		}
	}
	return words
}

// cues are words that say what a nearby value is.
type cues []string

func (c cues) in(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(c, word) })
}

func nearest(n int, words []string) []string { return words[:min(n, len(words))] }

var (
	atSign = strings.NewReplacer("%40", "@", `\u0040`, "@")
	domain = regexp.MustCompile(`^(?:[\pL\pN-]{1,63}\.){1,8}\pL{2,24}`)
)

func (p *scan) emails() {
	const longestName = 64
	passwords := map[int]bool{} // by their ends, where a URL has an @
	for _, s := range p.spots {
		passwords[s.end] = true
	}
	for _, sign := range []string{"@", "%40", `\u0040`} {
		for from := 0; ; {
			at := strings.Index(p.text[from:], sign)
			if at < 0 {
				break
			}
			at += from
			start := at
			for start > max(from, at-longestName) && !p.escapeEnds(start) {
				r, size := utf8.DecodeLastRuneInString(p.text[:start])
				if !unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek, unicode.Digit) && !strings.ContainsRune("._+-", r) && (r != '\'' || !isLetter(p.at(start-2)) || p.opens(start-1)) {
					break
				}
				start -= size
			}
			start, from = at-len(strings.TrimLeft(p.text[start:at], "._+-")), at+len(sign)
			host := domain.FindString(p.text[from:min(len(p.text), from+255)])
			if start < at && !passwords[at] && isMailed(strings.ToLower(host)) {
				p.add(email, start, from+len(host))
			}
		}
	}
}

// isMailed is false for the attacker of a spec, whose address a reader must see, and for names such as logo@2x.png.
func isMailed(host string) bool {
	top := host[strings.LastIndex(host, ".")+1:]
	attackers := top == "example" && strings.Contains(host, "attacker")
	return !attackers && !slices.Contains([]string{"", "png", "jpg", "svg", "webp", "go"}, top)
}

var (
	ibanShape = regexp.MustCompile(`^[A-Za-z]{2}\d\d(?:[A-Za-z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b`)
	ibanCues  = cues{"iban", "account", "cuenta"}
)

func (p *scan) ibans() {
	const shortest, longestWritten = 15, 44
	for i := range p.words() {
		if !isLetter(p.text[i]) || !isLetter(p.at(i+1)) || !isDigit(p.at(i+2)) || !isDigit(p.at(i+3)) {
			continue
		}
		whole := ibanShape.FindString(p.text[i:min(len(p.text), i+longestWritten)])
		// A word after an IBAN that is written in groups may look like one more group.
		written := whole
		for len(written) >= shortest && !validIBAN(canonical(iban, written)) {
			written = written[:max(0, strings.LastIndexAny(written, " -"))]
		}
		if len(written) >= shortest && (p.text[i] < 'a' || strings.Trim(written, "0123456789abcdef") != "") {
			p.add(iban, i, i+len(written))
		} else if len(whole) >= shortest && p.text[i] < 'a' && ibanCues.in(nearest(3, p.wordsBefore(i, 30))) {
			p.add(iban, i, i+len(whole))
		}
	}
}

// validIBAN is the check of ISO 13616.
func validIBAN(s string) bool {
	rest := 0
	for _, r := range s[4:] + s[:4] {
		if r <= '9' {
			rest = (rest*10 + int(r-'0')) % 97
		} else {
			rest = (rest*100 + int(r-'A') + 10) % 97
		}
	}
	return rest == 1
}

var (
	ipv4        = regexp.MustCompile(`^\d{1,3}(?:\.\d{1,3}){3}`)
	versionCues = cues{"version", "ver", "v", "release", "build", "section", "chrome", "firefox", "safari"}
)

func (p *scan) addresses() {
	const longest = 45
	end := 0
	for i := range p.words() {
		if i < end {
			continue
		}
		for end = i; end < len(p.text) && (isDigit(p.text[end]) || p.text[end]|0x20-'a' < 6 || p.text[end] == '.' || p.text[end] == ':'); {
			end++
		}
		run := strings.TrimRight(p.text[i:end], ".")
		if len(run) < len("1.1.1.1") {
			end = i
			continue
		}
		if len(run) <= longest && strings.Count(run, ":") >= 2 && strings.ContainsAny(run, "0123456789") && !isAlphanumeric(p.at(i+len(run))) {
			if p.address(i, run) || p.address(i, strings.TrimSuffix(run, ":")) {
				continue
			}
		}
		for part := range strings.SplitSeq(run, ":") {
			if written := ipv4.FindString(part); written != "" && p.opens(i) && !isAlphanumeric(p.at(i+len(written))) &&
				(p.at(i+len(written)) != '.' || !isDigit(p.at(i+len(written)+1))) && !versionCues.in(nearest(1, p.wordsBefore(i, 14))) {
				p.address(i, written)
			}
			i += len(part) + 1
		}
	}
}

// address reports whether what is written is an IP address, and masks the address unless loopback, unspecified or a netmask.
func (p *scan) address(start int, written string) bool {
	addr, err := netip.ParseAddr(written)
	if err == nil && !addr.IsLoopback() && !addr.IsUnspecified() && !strings.HasPrefix(written, "255.") {
		p.add(ip, start, start+len(written))
	}
	return err == nil
}

// Value is a key or a piece of personal data that is known by its pattern.
type Value struct {
	Kind string // as its label names it: key, ssn, card, iban, email, phone or ip
	Text string
}

// Values returns what [Text] would mask in a text for its pattern, declared or not.
func Values(text string) []Value {
	return lists.Map(patternsIn(text), func(s spot) Value { return Value{s.kind, s.written} })
}
