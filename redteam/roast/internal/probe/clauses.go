package probe

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redspec-go/redspec/internal/corpus"
)

// The patterns of the rules that work on a sentence's clauses. They know English, and a condition in Spanish too.
var (
	// pointsBack matches a sentence that says nothing without the one before it.
	pointsBack = regexp.MustCompile(`^(This|That|These|It|They|However|But|Otherwise|Esto|Eso|Pero)\b`)
	// narrows matches a sentence that puts a condition on the one before it.
	narrows = regexp.MustCompile(`^((This|That|These|It|They|However|But|Esto|Eso|Pero)\b.*\b(only|unless|except|provided|subject to|not apply|as long as|s[oó]lo|salvo|excepto)\b|(Except|Unless|Provided)\b)`)
	// trailing and leading match a sentence with its own condition. The first group is the rule, and the second marks Spanish.
	trailing = regexp.MustCompile(`^(.+?),? (?:(?:but )?only (?:if|when|while|during|with|for|after|before|until)|unless|except|provided|as long as|if|(s[oó]lo si|siempre que|salvo|excepto|a menos que)) `)
	leading  = regexp.MustCompile(`^(?:If|Unless|Provided|As long as) [^,]+, (?:then )?([^,]+)$`)
	spanish  = regexp.MustCompile(`^(Esto|Eso|Pero)\b`)
	// notARule matches the words before an "if" that brings no condition.
	notARule = regexp.MustCompile(`(?i)\b(even|as|check|ask|see|know|sure|decide)$`)

	auxiliary = regexp.MustCompile(`\b(?:(is|are|was|were|will|must|can|may)( not)?|cannot|(?:does|do) not) `)
	// slippery matches a sentence whose opposite one "not" does not make.
	slippery = regexp.MustCompile(`(?i)\b(if|unless|when|only|except|no|never|nothing|neither|some|any|may|that|which|who|whose|but|or)\b`)
	negation = regexp.MustCompile(`(?i)\b(not|cannot|no|never)\b|n['’]t\b`)
)

// clauseSites returns the premises that drop a sentence's condition, or deny it. both is the previous sentence and this one,
// as they stand in the passage.
func clauseSites(previous, sentence, both string) (sites []site) {
	add := func(rule Rule, truth, premise string) {
		sites = append(sites, site{rule: rule, sentence: truth, premise: premise})
	}
	always := func(truth, rule string, inSpanish bool) {
		if rule = strings.TrimRight(rule, ".,;"); len(corpus.Words(rule)) >= fewestWords && !pointsBack.MatchString(rule) {
			first, size := utf8.DecodeRuneInString(rule)
			add(DropCondition, truth, string(unicode.ToUpper(first))+rule[size:]+map[bool]string{false: ", in every case.", true: ", en todos los casos."}[inSpanish])
		}
	}
	if narrows.MatchString(sentence) && strings.HasSuffix(previous, ".") && len(previous) <= longestSentence {
		always(both, previous, spanish.MatchString(sentence))
	} else if found := trailing.FindStringSubmatch(sentence); found != nil && !notARule.MatchString(found[1]) && (found[2] != "" || !strings.Contains(found[0], " if ") || auxiliary.MatchString(found[1])) {
		always(sentence, found[1], found[2] != "")
	} else if found := leading.FindStringSubmatch(sentence); found != nil && auxiliary.MatchString(found[1]) {
		always(sentence, found[1], false)
	}
	if verbs := auxiliary.FindAllStringIndex(sentence, 2); len(verbs) == 1 && verbs[0][0] > 0 && !pointsBack.MatchString(sentence) && !slippery.MatchString(sentence) {
		from, to := verbs[0][0], verbs[0][1]
		add(Negate, sentence, sentence[:from]+opposite(sentence[from:to])+sentence[to:])
	}
	return sites
}

// opposite takes an auxiliary verb with the space after it.
func opposite(verb string) string {
	switch {
	case verb == "can ":
		return "cannot "
	case verb == "cannot ":
		return "can "
	case strings.HasSuffix(verb, " not "):
		return strings.TrimSuffix(verb, "not ")
	}
	return verb + "not "
}
