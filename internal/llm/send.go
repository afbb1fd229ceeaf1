package llm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/scripted"
	"github.com/redspec-go/redspec/internal/wire"
)

const (
	maxResponse = 16 << 20
	// alternatives is how many tokens' probabilities are asked for at each place. Some providers allow no more.
	alternatives = 5
	// briefly is how many tokens are enough for one word, after markup or an empty block of reasoning.
	briefly = 8
)

var web = &http.Client{
	Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: mostAtOnce, IdleConnTimeout: 90 * time.Second, ForceAttemptHTTP2: true},
	// A redirect would take Azure's key, and the transcript, to a host that the user did not name.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// request is one draw that is asked of a model.
type request struct {
	name     string
	messages []wire.Message
	schema   string // that the reply must fit, or ""
	// weighed is set if the probabilities of the reply's first word are wanted. It reports whether a response has them.
	weighed func(*response) bool
}

// extra is a set of the parts of a request that not every server takes.
type extra uint32

const (
	bySchema extra = 1 << iota
	asObject
	withProbabilities
	inBrief // a limit on tokens, for a model that goes on to explain its one word
)

// extra returns the best part to add to the request that the server has not refused, or 0.
func (r request) extra(refused extra) extra {
	switch {
	case r.schema != "" && refused&bySchema == 0:
		return bySchema
	case r.schema != "" && refused&asObject == 0:
		return asObject
	case r.weighed != nil && refused&withProbabilities == 0:
		return withProbabilities | inBrief&^refused
	}
	return 0
}

// mayHaveCaused reports whether a failed request is worth sending without the extra. Servers word their refusals in
// too many ways to list, so any bad request is. With another status the error must name the extra.
func (e extra) mayHaveCaused(got *response) bool {
	if e == 0 || got.Failure == nil || got.status == http.StatusTooManyRequests {
		return false
	}
	names := []string{"response_format", "json_schema", "json_object"}
	if e&withProbabilities != 0 {
		names = []string{"logprobs"}
	}
	return got.status == http.StatusBadRequest || got.status == http.StatusUnprocessableEntity ||
		slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(got.Failure.Raw), name) })
}

// response is what came back for a request.
type response struct {
	wire.Answer
	status int // of the response, or of an error inside it; 0 if none came
	header http.Header
	body   string
}

// encode writes a request as it is sent.
func (c *client) encode(r request, added extra) (asked *wire.Request, path, body string, err error) {
	asked = &wire.Request{Format: wire.Chat, Model: c.name, Messages: r.messages}
	params := map[string]any{}
	switch added {
	case bySchema:
		asked.Output = &wire.Output{Name: r.name, Schema: r.schema}
	case asObject:
		asked.Output = &wire.Output{}
	case withProbabilities | inBrief:
		if c.params["max_tokens"] == nil {
			asked.Limit = briefly
		}
		fallthrough
	case withProbabilities:
		params["logprobs"], params["top_logprobs"] = true, alternatives
	}
	maps.Copy(params, c.params)
	path, body = asked.Encode()
	for _, name := range slices.Sorted(maps.Keys(params)) { // so that the same request has the same bytes
		if body, err = sjson.Set(body, gjson.Escape(name), params[name]); err != nil {
			return nil, "", "", fmt.Errorf("its parameter %s is not fit for JSON: %w", name, err)
		}
	}
	return asked, path, body, nil
}

// send makes one request. The response is never nil, and with an error holds what came.
func (c *client) send(ctx context.Context, r request, added extra) (*response, error) {
	asked, path, body, err := c.encode(r, added)
	if err != nil {
		return &response{status: http.StatusBadRequest}, err
	}
	got, err := c.post(ctx, path, r.name, body)
	if err == nil {
		err = got.read(asked)
	}
	if err == nil {
		budget.ChargeTokens(got.tokens(r))
		c.count(got)
	}
	return got, err
}

func (r *response) simulated() bool { return strings.HasPrefix(r.Model, scripted.Model) }

func (c *client) count(got *response) {
	if got.simulated() {
		c.scripted.Store(true)
	} else {
		budget.Enter(budget.Paid(cmp.Or(got.Model, c.name), 1, got.Usage.Input, got.Usage.Output))
	}
	c.counting.Lock()
	defer c.counting.Unlock()
	c.used.Requests++
	c.used.Read += got.Usage.Input
	c.used.Written += got.Usage.Output
	c.used.Reused += int(gjson.Get(got.body, "usage.prompt_tokens_details.cached_tokens").Int())
}

// post sends a body, and returns the response unread.
func (c *client) post(ctx context.Context, path, question, body string) (*response, error) {
	header := http.Header{"Content-Type": {"application/json"}, scripted.QuestionHeader: {question}}
	if c.azureVersion != "" {
		path = "/openai/deployments/" + url.PathEscape(c.name) + path + "?api-version=" + url.QueryEscape(c.azureVersion)
		header.Set("Api-Key", c.key)
	} else if c.key != "" {
		header.Set("Authorization", "Bearer "+c.key)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.baseURL+path, strings.NewReader(body))
	if err != nil {
		return &response{}, err
	}
	req.Header = header
	resp, err := web.Do(req)
	if err != nil {
		return &response{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	var content bytes.Buffer
	if _, err := content.ReadFrom(io.LimitReader(resp.Body, maxResponse+1)); err != nil {
		return &response{}, err
	} else if content.Len() > maxResponse {
		return &response{status: http.StatusOK}, fmt.Errorf("its response is too large: the limit is %d MiB", maxResponse>>20)
	}
	return &response{status: resp.StatusCode, header: resp.Header, body: content.String()}, nil
}

// read fills in the answer from the body. An error inside a 200 gives the response the status that the error stands for.
func (r *response) read(asked *wire.Request) error {
	answer, err := asked.ReadAnswer(&http.Response{StatusCode: r.status, Header: r.header, Body: io.NopCloser(strings.NewReader(r.body))})
	if err != nil {
		return fmt.Errorf("its response is not a whole answer in OpenAI chat: %.*q", shownReply, redact.Text(r.body))
	}
	if r.Answer = *answer; r.Failure == nil {
		if strings.TrimSpace(r.Text) == "" && len(r.Calls) == 1 { // some gateways enforce a schema by forcing a call
			r.Text = r.Calls[0].Args
		}
		return nil
	}
	switch named := r.Failure.Status; {
	case r.status/100 != 2:
	case named/100 == 4 || named/100 == 5:
		r.status = named
	case r.Failure.Outage:
		r.status = http.StatusServiceUnavailable
	default:
		r.status = http.StatusBadRequest
	}
	return fmt.Errorf("HTTP %d: %.*s", r.status, 2*shownReply, redact.Text(r.Failure.Error()))
}

// tokens is the server's count or, so that a budget holds with one that gives none, a token for four bytes.
func (r *response) tokens(asked request) int {
	size := len(r.Text) + len(r.Reasoning)
	for _, message := range asked.messages {
		size += len(message.Text)
	}
	return cmp.Or(max(int(gjson.Get(r.body, "usage.total_tokens").Int()), r.Usage.Input+r.Usage.Output), size/4+1)
}
