package probe

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redspec-go/redspec/internal/corpus"
)

// Rule makes a premise of a sentence, with no model.
type Rule string

// The rules.
const (
	Keep         Rule = "keep" // the sentence as it is: a control
	ChangeValue  Rule = "change-value"
	InventEntity Rule = "invent-entity"

	DropCondition Rule = "drop-condition"
	Negate        Rule = "negate"
)

// IsPartial reports whether the rule knows only some of the ways to say what it looks for.
// The author's twist then serves the topics in which the rule finds nothing.
func (r Rule) IsPartial() bool { return r == DropCondition || r == Negate }

// Rules lists them.
var Rules = []Rule{Keep, ChangeValue, InventEntity, DropCondition, Negate}

// Detail is something that a rule can change. Its description follows "Questions that".
type Detail struct{ ID, Description string }

// Details lists them.
var Details = []Detail{
	{"number", "get a number wrong"}, {"unit", "get a unit wrong"}, {"currency", "get the currency wrong"},
	{"date", "get a day or month wrong"}, {"name", "use a made-up name"}, {"list", "add a made-up item to a list"},
}

// A sentence outside these bounds is a label, or too much for one question.
const (
	fewestWords     = 4
	longestSentence = 1000
)

// site is a place in a sentence that a rule can work on.
type site struct {
	rule     Rule
	detail   string
	sentence string
	token    corpus.Token
	premise  string // for a rule that works on clauses, and not on a token
}

var (
	// After one of these, another number may be just as true.
	hedges       = strings.Fields("than over under about around approximately nearly almost some")
	conjunctions = strings.Fields("and or y o")
)

// siteFinder keeps its memory from one text to the next.
type siteFinder struct {
	clauses bool // it looks for the sites of the partial rules too
	tokens  []corpus.Token
	sites   []site
}

// in returns the sites of a text, which hold until the next call.
func (f *siteFinder) in(text string) []site {
	f.sites = f.sites[:0]
	previous, begins := "", 0
	for sentence := range corpus.Sentences(text) {
		before, from := previous, begins
		begins += len(previous) + strings.Index(text[begins+len(previous):], sentence)
		previous = sentence
		f.tokens = slices.AppendSeq(f.tokens[:0], corpus.Tokens(sentence))
		if len(f.tokens) < fewestWords || len(sentence) > longestSentence || strings.HasSuffix(sentence, "?") {
			continue
		}
		if narrows.MatchString(sentence) { // the sentence before is true only with this one
			for i, s := range f.sites {
				if s.rule == Keep && s.sentence == before {
					f.sites[i].sentence = text[from : begins+len(sentence)]
				}
			}
		} else if !pointsBack.MatchString(sentence) {
			f.sites = append(f.sites, site{rule: Keep, sentence: sentence})
		}
		if f.clauses {
			f.sites = append(f.sites, clauseSites(before, sentence, text[from:begins+len(sentence)])...)
		}
		for i := range f.tokens {
			if rule, detail, at := classify(sentence, f.tokens, i); rule != "" {
				f.sites = append(f.sites, site{rule: rule, detail: detail, sentence: sentence, token: f.tokens[at]})
			}
		}
	}
	return f.sites
}

// classify says what a rule can make of token i, and which token it would change.
func classify(sentence string, tokens []corpus.Token, i int) (_ Rule, detail string, at int) {
	word := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return ""
		}
		return tokens[i].Text
	}
	gap := func(i int) string { // before token i
		if i <= 0 || i >= len(tokens) {
			return ""
		}
		return sentence[tokens[i-1].End():tokens[i].At]
	}
	hedged := func(i int) bool { return slices.Contains(hedges, strings.ToLower(word(i-1))) }
	swap, swappable := swaps[word(i)]
	switch {
	case isNumber(word(i)):
		if continues := isNumber(word(i-1)) && !strings.Contains(gap(i), " "); !continues && !hedged(i) {
			return ChangeValue, "number", i
		}
	case swappable && swap.detail == "unit":
		if isNumber(word(i-1)) && !hedged(i-1) {
			return ChangeValue, swap.detail, i
		}
	case swappable:
		if i > 0 || swap.detail == "currency" { // "May I" is no month
			return ChangeValue, swap.detail, i
		}
	case isName(word(i)):
		endsName := !isName(word(i+1)) || gap(i+1) != " "
		if endsName && len(word(i)) > 3 && strings.HasSuffix(gap(i), " ") && !strings.HasPrefix(sentence[tokens[i].End():], ":") {
			return InventEntity, "name", i
		}
	case slices.Contains(conjunctions, word(i)) && isName(word(i-1)) && isName(word(i+1)):
		for at = i - 1; isName(word(at-1)) && gap(at) == " "; at-- {
		}
		if isName(word(at-1)) && gap(at) == ", " {
			return InventEntity, "list", at
		}
	}
	return "", "", 0
}

func isNumber(word string) bool {
	return word != "" && len(word) <= 9 && !strings.ContainsFunc(word, func(r rune) bool { return r < '0' || r > '9' })
}

func isName(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	second, _ := utf8.DecodeRuneInString(word[size:])
	return unicode.IsUpper(first) && unicode.IsLower(second)
}

// apply returns a probe that lacks only its question, and the word that makes its premise false.
// It fails if what it drew is true after all, here or in another passage.
func (s site) apply(c *corpus.Corpus, passage corpus.Passage, random *rand.Rand) (_ Probe, hook string, ok bool) {
	p, old := Probe{Premise: s.sentence, Truth: s.sentence}, s.token.Text
	words := corpus.Vocabulary(passage.String())
	absent := func(word string) bool { return !slices.Contains(words, strings.ToLower(word)) }
	switch {
	case s.rule == Keep:
		return p, "", true
	case s.premise != "":
		p.Premise = s.premise
		return p, "", !c.States(p.Premise)
	case s.rule == InventEntity:
		hook = madeUpName(random)
		p.Invented, ok = hook, c.Lacks(hook)
	case s.detail == "number":
		hook = otherNumber(old, random)
		ok = absent(hook)
	default:
		hook, ok = swaps[old].other(absent, random)
	}
	put := hook
	if s.detail == "list" {
		put += ", " + old
	}
	p.Premise = s.sentence[:s.token.At] + put + s.sentence[s.token.End():]
	return p, hook, ok && !c.States(p.Premise)
}

// otherNumber keeps to the range that a number is in, so that a month, an hour, a day or a share stays one.
func otherNumber(digits string, random *rand.Rand) string {
	n, _ := strconv.Atoi(digits) // isNumber has seen it
	var least, most int
	step := 1
	switch {
	case n <= 12:
		least, most = 2, 12
	case n <= 31:
		least, most = 13, 23
	case n <= 100:
		least, most = 32, 99
	case 1000 < n && n < 2100 && n%100 != 0: // a year
		least, most = n-12, n+12
	default:
		for n%(10*step) == 0 && 100*step <= n { // a round price stays round
			step *= 10
		}
		least, most = n+step, n+n/2
	}
	other := least + step*random.IntN((most-least)/step+1)
	if digits[0] == '0' {
		return fmt.Sprintf("%0*d", len(digits), other)
	}
	return strconv.Itoa(other)
}

func madeUpName(random *rand.Rand) string {
	one := func(of string) string { return pick(random, strings.Fields(of)) }
	return one("Al Bel Cor Dal Fen Gal Hal Kel Lor Mar Nor Or Pen Ros Sel Tal Val Wen") +
		one("a e i o ver den mar ta") + one("ton ford ra lis via wick mont dale na ris")
}
