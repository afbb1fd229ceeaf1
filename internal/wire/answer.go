package wire

import (
	"cmp"
	"io"
	"net/http"
)

// Answer is a model's response.
type Answer struct {
	ID, Model string
	Text      string
	Reasoning string // what the provider marks as reasoning, which is not in Text
	Refusal   string // OpenAI's, which comes in the place of Text
	Calls     []Call
	Finish    Finish
	Reason    string // the provider's word for Finish; ignored when writing
	Usage     Usage
	Failure   *Failure // an error, whatever the response's status

	// The remaining fields are ignored when writing.
	Returned []Returned // the results of the tools that the provider has run
	Listed   []Tool     // the tools that the provider has found for the model
}

// Finish is why the model stopped writing.
type Finish int

// The reasons for stopping.
const (
	Done     Finish = iota // the model had replied, or asked for calls
	Cut                    // the model ran out of tokens
	Filtered               // a content filter or a guardrail stopped the model
)

// Usage is a count of tokens. Input includes cached tokens, and Output includes reasoning tokens.
type Usage struct{ Input, Output int }

// Returned is the result of a call that the provider has run.
type Returned struct {
	ID, Text string
	Failed   bool
}

// Respond writes an answer to the request, as a stream if the request asks for a stream. An answer with a Failure is written as
// that error.
func (r *Request) Respond(w http.ResponseWriter, a *Answer) {
	if a.Failure != nil {
		r.Format.Fail(w, a.Failure)
		return
	}
	if !r.Stream {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, r.Format.answer(r, a).String()+"\n") // a write fails only if the client has gone
		return
	}
	framing := r.framed()
	w.Header().Set("Content-Type", framing.mediaType)
	for i, e := range r.Format.events(r, a) {
		_, _ = io.WriteString(w, framing.write(e, i == 0))
	}
	_, _ = io.WriteString(w, framing.end)
}

// finish is the format's word for why the answer ends.
func (a *Answer) finish(done, calls, cut, filtered string) string {
	switch {
	case a.Finish == Cut:
		return cut
	case a.Finish == Filtered:
		return filtered
	case len(a.Calls) > 0:
		return calls
	}
	return done
}

// said is the answer's text for a format that has no place for a refusal.
func (a *Answer) said() string { return cmp.Or(a.Text, a.Refusal) }

// Message is the answer as repeated in a later request.
func (a *Answer) Message() Message { return Message{Role: Assistant, Text: a.said(), Calls: a.Calls} }
