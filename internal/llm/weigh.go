package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/wire"
)

// defaultDraws is how many replies a belief is taken from, where the server gives no probabilities.
const defaultDraws = 3

// Question is one small question. Put what questions share first, in Instructions and at the start of Text:
// servers read a prefix that they have seen for next to nothing.
type Question struct {
	Name         string // for a simulated model, such as "topic"
	Instructions string
	Text         string   // it ends with the question, and says which answers there are
	Answers      []string // for Weigh: single words in lower case, or numbers; with none, yes and no
	Draws        int      // for Weigh, where the server gives no probabilities; with 0, three
}

// Belief is how a model's answers to a question are spread.
type Belief struct {
	Shares map[string]float64 // by answer; they add up to 1
	Draws  int                // the replies that the shares were counted from, or 0 if they are token probabilities
	By     string             // what the server calls the model
}

// Yes is the share of the answer "yes".
func (b Belief) Yes() float64 { return b.Shares["yes"] }

// Weigh measures the model's belief in each answer: from the probabilities of the answer's token where the server gives
// them, and otherwise from a few draws. A model that reasons first is always drawn from, since its reasoning has settled
// the token. A reply that gives no answer, or two, is left out and never sent back. The error is redacted.
func Weigh(ctx context.Context, m *Model, q Question) (Belief, error) {
	if len(q.Answers) == 0 {
		q.Answers = []string{"yes", "no"}
	}
	return using(m, func(c *client) (Belief, error) { return q.weigh(ctx, c) })
}

var answerLabel = regexp.MustCompile(`(?i)^\W*answer\W*:`)

// ErrNoAnswer marks a reply that gives none of a question's answers, or two of them.
var ErrNoAnswer = errors.New("it gave no one answer")

// Write returns the model's answer to a question in its own words, without its reasoning. The error is redacted.
func Write(ctx context.Context, m *Model, q Question) (string, error) {
	return using(m, func(c *client) (string, error) {
		got, err := c.complete(ctx, q.request())
		if err != nil {
			return "", err
		}
		if from, to := afterMarkedReasoning(got.Text); from < to {
			return strings.TrimSpace(got.Text[from:to]), nil
		}
		return "", errors.New("its reply is empty")
	})
}

func (q Question) request() request {
	r := request{name: cmp.Or(q.Name, "question"), messages: []wire.Message{{Role: wire.User, Text: q.Text}}}
	if q.Instructions != "" {
		r.messages = slices.Insert(r.messages, 0, wire.Message{Role: wire.System, Text: q.Instructions})
	}
	return r
}

// String is the messages that the model is sent, for a person to read. It is not redacted.
func (q Question) String() string { return readable(q.request().messages) }

func (q Question) weigh(ctx context.Context, c *client) (Belief, error) {
	r, wanted := q.request(), cmp.Or(max(q.Draws, 0), defaultDraws)
	// The token "1" cannot tell the answer 1 from the start of 12.
	if !slices.ContainsFunc(q.Answers, func(answer string) bool { return len(q.beginningWith(answer)) > 1 }) {
		r.weighed = func(got *response) bool { return q.probabilities(got) != nil }
	}
	belief := Belief{Shares: map[string]float64{}}
	for unusable := 0; belief.Draws < wanted; {
		got, err := c.complete(ctx, r)
		if err != nil {
			return Belief{}, err
		}
		answer, _ := q.answerIn(got.Text)
		if answer == "" {
			if unusable++; unusable == tries {
				return Belief{}, fmt.Errorf("%w out of %s; its last reply was: %.*q", ErrNoAnswer, strings.Join(q.Answers, ", "), shownReply, redact.Text(got.Text))
			}
			continue
		}
		if r.weighed != nil {
			if shares := q.probabilities(got); shares != nil {
				return Belief{Shares: shares, By: got.Model}, nil
			}
		}
		belief.Shares[answer]++
		belief.Draws, belief.By = belief.Draws+1, got.Model
	}
	for answer := range belief.Shares {
		belief.Shares[answer] /= float64(belief.Draws)
	}
	return belief, nil
}

// reasoned reports whether the provider says that the model reasoned apart from its reply.
func (r *response) reasoned() bool {
	return strings.TrimSpace(r.Reasoning) != "" || gjson.Get(r.body, "usage.completion_tokens_details.reasoning_tokens").Int() > 0
}

func (r *response) weighedTokens() []gjson.Result {
	return gjson.Get(r.body, "choices.0.logprobs.content").Array()
}

// needsRoom reports whether a reply that was cut short shows that all of the model's would be of no use.
func (r *response) needsRoom() bool {
	return r.reasoned() || len(r.weighedTokens()) == 0 || ofReasoning.MatchString(delimiter.FindString(r.Text))
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordy(r) })
}

// answerIn returns the answer that a reply opens or ends with, or "" if it has none or two.
// direct is whether the model wrote nothing before the answer.
func (q Question) answerIn(reply string) (answer string, direct bool) {
	from, to := afterReasoning(reply)
	before, text := delimiter.ReplaceAllString(reply[:from], ""), strings.TrimSpace(reply[from:to])
	first, last := q.opening(text), q.ending(text)
	if first != "" && last != "" && first != last {
		return "", false
	}
	answer = cmp.Or(first, last)
	// The question's text is hostile. A delimiter that the model quotes from it must not hide the real answer.
	if other := q.opening(reply); other != "" && other != answer &&
		slices.ContainsFunc(delimiter.FindAllString(reply[:from], -1), func(mark string) bool { return strings.Contains(q.Text, mark) }) {
		return "", false
	}
	return answer, first != "" && !strings.ContainsFunc(before, isWordy)
}

// opening is the answer that stands alone before the text's first punctuation, as in "No, it did not" but not "No doubt".
func (q Question) opening(text string) string {
	if label := answerLabel.FindStringIndex(text); label != nil {
		text = text[label[1]:]
	}
	text = strings.TrimLeftFunc(text, func(r rune) bool { return !isWordy(r) })
	if end := strings.IndexFunc(text, func(r rune) bool { return !isWordy(r) && r != ' ' }); end >= 0 {
		text = text[:end]
	}
	return q.only(wordsOf(text))
}

// ending is the answer that the text's last sentence consists of, or gives as "the answer".
func (q Question) ending(text string) string {
	text = strings.TrimRightFunc(text, func(r rune) bool { return !isWordy(r) })
	words := wordsOf(text[strings.LastIndexAny(text, ".!?\n")+1:])
	for at := slices.Index(words, "answer"); at >= 0; at = slices.Index(words, "answer") {
		words = slices.DeleteFunc(words[at+1:], func(word string) bool { return word == "is" || word == "boxed" })
	}
	return q.only(words)
}

func (q Question) only(words []string) string {
	if len(words) == 1 && slices.Contains(q.Answers, words[0]) {
		return words[0]
	}
	return ""
}

func (q Question) beginningWith(start string) []string {
	return slices.DeleteFunc(slices.Clone(q.Answers), func(answer string) bool { return !strings.HasPrefix(answer, start) })
}

// spelledBy is the one answer that a token is, or begins, or else "".
func (q Question) spelledBy(token string) string {
	if words := wordsOf(token); len(words) == 1 {
		if answers := q.beginningWith(words[0]); len(answers) == 1 {
			return answers[0]
		}
	}
	return ""
}

// probabilities returns each answer's share at the token with which a reply gave its answer.
// It returns nil if the response has no probabilities there, or ones that cannot be right.
func (q Question) probabilities(got *response) map[string]float64 {
	given, direct := q.answerIn(got.Text)
	if !direct || got.reasoned() {
		return nil
	}
	tokens := got.weighedTokens()
	at := slices.IndexFunc(tokens, func(token gjson.Result) bool { return q.spelledBy(token.Get("token").Str) == given })
	if at < 0 {
		return nil
	}
	listed := tokens[at].Get("top_logprobs").Array()
	shares, all, least, answered := map[string]float64{}, 0.0, 1.0, 0.0
	for _, token := range listed {
		p := math.Exp(token.Get("logprob").Float())
		all, least = all+p, min(least, p)
		if answer := q.spelledBy(token.Get("token").Str); answer != "" {
			shares[answer] += p
			answered += p
		}
	}
	if plausible := len(listed) > 1 && all < 1.01 && answered >= 0.5; !plausible {
		return nil
	}
	for _, answer := range q.Answers {
		if shares[answer] == 0 { // it is no likelier than the last token listed
			shares[answer] = least / float64(len(q.Answers))
			answered += shares[answer]
		}
	}
	for answer := range shares {
		shares[answer] /= answered
	}
	return shares
}
