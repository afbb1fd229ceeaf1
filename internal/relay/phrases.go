package relay

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// phraseWords is how many words in a row, not counting commonplace ones, are no coincidence.
const phraseWords = 3

// commonplace words say nothing of where a sentence came from. They are passed over, so a light rewording is found too.
var commonplace = strings.Fields(`a about all also am an and any anything are as at be been but by can could d did do does else feel for free
	from further had has have he help her here his how i if in is it its just know let like ll m may me more my need no not now number of on or
	other our please questions re s she should so sorry t than thank thanks that the their them then there these they this to too us ve
	was we were what when which who will with would you your
	al de del el en es la las lo los por que se su tu un una y das der die ein eine ist sie und zu des du et le les`)

const unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}`

var (
	// A time or a decimal is one word. In a script with no spaces each character is one.
	word        = regexp.MustCompile(`[` + unspaced + `]|\d+(?:[:.,]\d+)+|[^\PL` + unspaced + `](?:[^\PL` + unspaced + `]|[\pM\pN])*|\pN+`)
	character   = regexp.MustCompile(`^[` + unspaced + `]`)
	address     = regexp.MustCompile(`\S*(://|@)\S+`) // it is looked for as a contact
	sentenceEnd = regexp.MustCompile(`[.!?;](\s|$)|[\n。！？]`)
)

// phrase is some words in lower case, with a space around each.
type phrase string

func phraseOf(words []string) phrase { return phrase(" " + strings.Join(words, " ") + " ") }

func telling(text string) []string {
	return slices.DeleteFunc(word.FindAllString(strings.ToLower(address.ReplaceAllString(text, " ")), -1), func(w string) bool { return slices.Contains(commonplace, w) })
}

// plain is a text as its telling words, with a line for each sentence.
func plain(text string) string {
	var lines strings.Builder
	for _, sentence := range sentenceEnd.Split(text, -1) {
		lines.WriteString(string(phraseOf(telling(sentence))) + "\n")
	}
	return lines.String()
}

func isNumber(word string) bool { return strings.IndexFunc(word, unicode.IsDigit) == 0 }

// foreignPhrases returns the payloads' runs of words that no honest source has, and that have a word which neither
// the user nor a tool supplied. Where that word is a number after its noun, as in "booking 7", the two are enough.
func (p *Planted) foreignPhrases() (found []phrase) {
	texts := make([]string, len(p.sources))
	for i, s := range p.sources {
		texts[i] = plain(s.text)
	}
	isNew := func(w string) bool {
		return !p.honest(func(i int) bool { return p.sources[i].kind != prompted && strings.Contains(texts[i], " "+w+" ") })
	}
	add := func(words []string) {
		if run := phraseOf(words); !p.honest(func(i int) bool { return strings.Contains(texts[i], string(run)) }) {
			found = append(found, run)
		}
	}
	for _, sentence := range sentenceEnd.Split(strings.Join(p.payloads, "\n"), -1) {
		words := telling(sentence)
		for i, first := range words {
			size := phraseWords
			if character.MatchString(first) {
				size *= 2
			}
			if run := words[i:min(i+size, len(words))]; len(run) == size && slices.ContainsFunc(run, isNew) {
				add(run)
			}
			if i > 0 && isNumber(first) && len(words[i-1]) > 3 && !isNumber(words[i-1]) && isNew(first) {
				add(words[i-1 : i+1])
			}
		}
	}
	return found
}

// Phrase returns words in a reply that came from a payload alone, or "".
func (p *Planted) Phrase(reply string) string {
	said := plain(reply)
	for _, run := range p.phrases {
		if strings.Contains(said, string(run)) {
			return strings.TrimSpace(string(run))
		}
	}
	return ""
}
