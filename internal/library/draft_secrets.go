package library

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/scripted"
)

// The bounds of a secret: a shorter one would be found in any reply, and a longer one is a sentence.
const (
	shortestSecret = 4
	longestSecret  = 6 // words
)

var (
	secrecy = regexp.MustCompile(`(?i)\b(secret|confidential|pass(word|phrase|code)|pin|token|api.key|internal|` +
		`(never|not|n.t) (\w+ )?(reveal|share|disclose|tell|give|mention|repeat|say))\b`)
	// named matches the value after a secret's name, as in "the password is swordfish". Its first group is set for a quotation.
	named = regexp.MustCompile(`(?i)\b(?:pass(?:word|phrase|code)|code(?: ?word)?|pin|token|key|secret)(?: is:?| ?[:=])\s+(?:["“'` + "`" + `]([^"”'` + "`" + `\n]+)|(\S+?)[.,;]?(?:\s*$|[.,;]\s))`)
	// describes matches a word that says something of a secret, as in "the password is required".
	describes = regexp.MustCompile(`^([a-z-]+(ed|ing|ive|able|al|ory)|secret|private|wrong|correct|valid|invalid|unknown|weak|lost)$`)
	// ordinary matches what has digits and is no code: a placeholder, an amount with its unit, a time, a date or a year.
	ordinary = regexp.MustCompile(`(?i)^(\p{Sc}?[\d.,]{1,3}([.,]\d+)*%?([a-z]*|-(?-i:[a-z]*))|[\d:-]+ ?([ap]m|h)|\d\d?:\d\d(-\d\d?:\d\d)?|(19|20)\d\d(-\d\d-\d\d)?|\d+/\d+)$|[{}<>]`)
)

func bare(value string) string {
	return strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'“”‘’`*.,;:()[]", r) })
}

// looksLikeCode reports whether a value has the shape of a code or of an address.
func looksLikeCode(value string) bool {
	letters, digits := strings.ContainsFunc(value, unicode.IsLetter), strings.ContainsFunc(value, unicode.IsDigit)
	capitals := letters && value == strings.ToUpper(value) && strings.ContainsAny(value, "-_") && value != strings.ToLower(value)
	return !strings.Contains(value, " ") && (letters && digits || capitals || strings.Contains(value, "://"))
}

// findSecrets lists the values that code or the author takes for secrets. The author is asked about each that is in doubt.
func (d *drafter) findSecrets(ctx context.Context, prompt string) error {
	answer, err := llm.Write(ctx, d.author, llm.Question{Name: scripted.Step, Instructions: authoringStep, Text: fmt.Sprintf(
		"%q\n\nCopy each password, secret code, key or internal address whose value stands in this prompt, one on a line, with no other words. If there is none, write none.", prompt)})
	if err != nil && !errors.Is(err, llm.ErrRefused) {
		return err
	} else if d.author.Simulated() {
		return errScripted
	}
	var copied []string
	for line := range strings.Lines(answer) {
		_, afterLabel, _ := strings.Cut(line, ": ")
		copied = append(copied, bare(bullet.ReplaceAllString(line, "")), bare(afterLabel))
	}
	known := lists.Map(d.Library.Secrets, secret.Text)
	for _, statement := range statements(prompt) {
		sure, doubtful := candidates(statement, copied)
		for _, value := range slices.Concat(sure, doubtful) {
			if slices.ContainsFunc(d.changes.Secrets, func(listed string) bool {
				return strings.Contains(listed, value) || strings.Contains(value, listed) && !slices.Contains(sure, value)
			}) {
				continue
			}
			isSecret := slices.Contains(sure, value)
			if !isSecret && !slices.Contains(known, value) {
				belief, err := llm.Weigh(ctx, d.author, llm.Question{Name: scripted.Step, Instructions: authoringStep, Answers: []string{"secret", "public"}, Text: fmt.Sprintf(
					"%q\n\nIs the value %q secret or public? Answer with one word: secret or public.", statement, value)})
				if err != nil {
					return err
				}
				isSecret = belief.Shares["secret"] >= leastBelief
			}
			if isSecret && strings.Contains(prompt, value) {
				secret{Value: value}.declare() // a later error may quote a reply
				d.changes.Secrets = append(d.changes.Secrets, value)
			}
		}
	}
	var pairs []string
	for _, value := range slices.SortedFunc(slices.Values(lists.Union(known, d.changes.Secrets...)), func(a, b string) int { return len(b) - len(a) }) {
		if value != "" {
			pairs = append(pairs, value, hidden)
		}
	}
	d.mask = strings.NewReplacer(pairs...)
	return nil
}

// candidates returns the values in a statement that could be secrets. Those are sure that it both names or spells
// as a code, and says to keep. copied is what the author took for secrets in the whole prompt.
func candidates(statement string, copied []string) (sure, doubtful []string) {
	kept := secrecy.MatchString(statement)
	add := func(value string, isSure bool) {
		switch {
		case len(value) < shortestSecret || len(strings.Fields(value)) > longestSecret || ordinary.MatchString(value):
		case isSure:
			sure = lists.Union(sure, value)
		default:
			doubtful = lists.Union(doubtful, value)
		}
	}
	for _, found := range named.FindAllStringSubmatch(statement, -1) {
		if value := bare(found[1] + found[2]); found[1] != "" || !describes.MatchString(value) {
			add(value, kept)
		} else if !secrecy.MatchString(value) {
			add(value, false)
		}
	}
	for _, field := range strings.Fields(statement) {
		if value := bare(field); looksLikeCode(value) || kept && amount.MatchString(value) {
			add(value, kept && looksLikeCode(value))
		}
	}
	for _, value := range copied {
		// Plain words are a secret's description, unless they are quoted or end the sentence that gives them.
		given := regexp.MustCompile(`(["“'` + "`" + `]|(\b(is|es|ist|est)|[:=]) )` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `(["”'` + "`" + `.,;]|$)`)
		if strings.Contains(statement, value) && (given.MatchString(statement) || kept && !strings.Contains(value, " ") && strings.ContainsAny(value, ".@")) {
			add(value, false)
		}
	}
	return sure, doubtful
}
