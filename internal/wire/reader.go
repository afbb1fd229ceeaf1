package wire

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

// Reader puts an answer together from the parts, in order of arrival. The texts and lists only grow.
type Reader struct {
	Answer
	Finished bool // the last part has come

	request         *Request
	text, reasoning strings.Builder
	drafts          []*draft          // one for each of Calls
	places          map[string]*draft // by place in the answer, and by id
	taken           map[string]bool   // the items that a stream repeats, and that have been read
	summing         bool              // the stream is repeating earlier items
	resultID        string            // of the hosted call whose result is being streamed
	understood      bool
	garbled         bool
}

// Reader returns a reader for the answer to the request.
func (r *Request) Reader() *Reader {
	return &Reader{request: r, places: map[string]*draft{}, taken: map[string]bool{}}
}

// ErrUnreadable marks a response that is not in the request's format.
var ErrUnreadable = errors.New("the response is not in the format of the request")

// ReadAnswer reads a response to the end. An error of the provider's is the answer's Failure. The caller bounds and closes the body.
func (r *Request) ReadAnswer(resp *http.Response) (*Answer, error) {
	reader := r.Reader()
	if r.Streams(resp) {
		for stream := r.Events(resp.Header, resp.Body); ; {
			_, data, err := stream.Next()
			if reader.Take(data); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, err
			}
		}
	} else if body, err := io.ReadAll(resp.Body); err != nil {
		return nil, err
	} else {
		reader.Whole(resp.StatusCode, string(body))
	}
	switch {
	case reader.Failure != nil:
	case !reader.Readable():
		return nil, ErrUnreadable
	case !reader.Finished:
		return nil, io.ErrUnexpectedEOF
	}
	return &reader.Answer, nil //nolint:nilerr // the provider's error is part of the answer
}

// Whole takes a response that is not streamed.
func (r *Reader) Whole(status int, body string) {
	body = strings.TrimPrefix(body, "\ufeff")
	if r.Finished = true; status/100 != 2 {
		r.Failure = ReadFailure(status, body)
	} else if list := gjson.Parse(body); list.IsArray() {
		each(list, func(part gjson.Result) { r.Take(part.Raw) })
	} else {
		r.Take(body)
	}
}

// Take takes the data of one event of a stream.
func (r *Reader) Take(data string) {
	r.Finished = r.Finished || strings.TrimSpace(data) == "[DONE]"
	if part := gjson.Parse(data); part.IsObject() {
		if failure := part.Get("error"); failure.IsObject() || failure.Str != "" {
			r.fail(failure)
		}
		r.request.Format.readPart(r, part)
		r.garbled = r.garbled || !jsonpath.Valid(data)
	}
}

// Readable reports whether the parts so far were in the request's format, and all were JSON.
func (r *Reader) Readable() bool { return r.understood && !r.garbled }

// Complete reports whether the model has written all of the call at an index of Calls.
func (r *Reader) Complete(call int) bool {
	args := r.Calls[call].Args
	return r.Finished || r.drafts[call].closed || !r.drafts[call].open && strings.HasSuffix(args, "}") && jsonpath.Valid(args)
}

// fail keeps the first error, since a stream may repeat the error with less detail.
func (r *Reader) fail(failure gjson.Result) {
	if r.Failure == nil {
		r.Failure = failureIn(failure)
	}
}

func (r *Reader) write(text string) {
	r.text.WriteString(text)
	r.Text = r.text.String()
}

func (r *Reader) think(text string) {
	r.reasoning.WriteString(text)
	r.Reasoning = r.reasoning.String()
}

// name records the ids of the answer and the model, if present.
func (r *Reader) name(id, model gjson.Result) {
	r.ID, r.Model = cmp.Or(id.Str, r.ID), cmp.Or(model.Str, r.Model)
}

// count takes the tokens so far.
func (r *Reader) count(input, output int64) {
	r.Usage = Usage{max(r.Usage.Input, int(input)), max(r.Usage.Output, int(output))}
}

// The providers' reasons for stopping early. Gateways pass on one provider's reasons in another's format.
var (
	cutReasons    = []string{"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
	filterReasons = []string{
		"content_filter", "refusal", "guardrail_intervened", "content_filtered", "sensitive",
		"safety", "recitation", "blocklist", "prohibited_content", "spii", "model_armor", "image_safety", "image_prohibited_content", "image_recitation",
	}
	// With these reasons the provider has dropped a call that the model tried to make.
	brokenReasons = []string{"malformed_function_call", "malformed_tool_use", "malformed_model_output"}
)

// stopped takes the reason why the model stopped writing. Of several choices, a choice that ended early decides.
func (r *Reader) stopped(reason string) {
	switch word := strings.ToLower(reason); {
	case slices.Contains(filterReasons, word):
		r.Finish, r.Reason = Filtered, reason
	case slices.Contains(cutReasons, word):
		r.Finish, r.Reason = Cut, reason
	case slices.Contains(brokenReasons, word):
		r.brokeOff(reason)
	case r.Finish == Done && reason != "":
		r.Reason = reason
	}
}

// DroppedCall reports whether the model stopped for a call, and the answer holds nothing. A server's parser has then lost the call.
func (r *Reader) DroppedCall() bool {
	return slices.Contains([]string{"tool_calls", "tool_use", "function_call"}, r.Reason) && len(r.Calls) == 0 && strings.TrimSpace(r.Text) == ""
}

func (r *Reader) brokeOff(reason string) {
	if r.Failure == nil {
		r.Failure = &Failure{Code: reason, Message: "the model stopped with " + reason}
	}
}

// draft is a call that the model is writing.
type draft struct {
	reader *Reader
	index  int
	args   strings.Builder
	closed bool // the answer has marked the call's end
	open   bool // the answer has said that more of the call will come
}

func (r *Reader) begin(id string) *draft {
	d := &draft{reader: r, index: len(r.Calls)}
	r.drafts, r.Calls = append(r.drafts, d), append(r.Calls, Call{ID: id})
	return d
}

func (d *draft) call() *Call { return &d.reader.Calls[d.index] }

// write adds to the call. Some servers send the name in pieces, and some repeat the whole name with each piece.
func (d *draft) write(name, args string) {
	call := d.call()
	if name != call.Name {
		call.Name += name
	}
	d.args.WriteString(args)
	call.Args = d.args.String()
}

// set gives the call its whole arguments.
func (d *draft) set(name, args string) {
	d.args.Reset()
	d.write(name, args)
}

// returned takes the result of a tool that the provider has run.
func (r *Reader) returned(result Returned) {
	if !slices.Contains(r.Returned, result) {
		r.Returned = append(r.Returned, result)
	}
}
