package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/pace"
)

const (
	maxResponse  = 16 << 20
	mostAtOnce   = 256
	firstBackoff = 500 * time.Millisecond
	// longestWait is the most that a Retry-After may ask for. A longer one means a limit for the hour or the day.
	longestWait = 2 * time.Minute
	// smallestContext is the least that a prompt is cut to. A lower count is that of a server that does not count.
	smallestContext = 1000
)

// ErrRefused marks a request that the model, or a filter in front of it, declined.
var ErrRefused = errors.New("it refused")

// formats are the ways to ask for JSON, best first. Small servers turn the earlier ones away.
var formats = []openai.ChatCompletionResponseFormatType{
	openai.ChatCompletionResponseFormatTypeJSONSchema, openai.ChatCompletionResponseFormatTypeJSONObject, "",
}

var web = &http.Client{
	Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: mostAtOnce, IdleConnTimeout: 90 * time.Second, ForceAttemptHTTP2: true},
	// A redirect would take Azure's key, and the transcript, to a host that the user did not name.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

type client struct {
	settings
	api      *openai.Client
	endpoint *pace.Endpoint
	lane     *pace.Lane
	format   atomic.Int32 // the first of formats that the server has not turned away
}

func newClient(s settings) *client {
	c := &client{settings: s, endpoint: pace.At(s.baseURL, s.key)}
	c.lane = c.endpoint.Gate.Lane(pace.Terms{Ceiling: mostAtOnce, Timeout: s.timeout})
	config := openai.DefaultConfig(s.key)
	if s.azureVersion != "" {
		config = openai.DefaultAzureConfig(s.key, "")
		config.APIVersion, config.AzureModelMapperFunc = s.azureVersion, func(name string) string { return name }
	}
	config.BaseURL, config.HTTPClient = s.baseURL, c
	c.api = openai.NewClientWithConfig(config)
	return c
}

// Do adds the parameters to the body itself: go-openai drops a temperature of 0, and turns others away by the model's name.
func (c *client) Do(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	for name, value := range c.params {
		if err == nil {
			body, err = sjson.SetBytes(body, gjson.Escape(name), value)
		}
	}
	if err != nil {
		return nil, err
	}
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	resp, err := web.Do(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxResponse)
	}
	return resp, err
}

// complete returns the model's next message, trying again for as long as that is worth it.
func (c *client) complete(ctx context.Context, messages []openai.ChatCompletionMessage, schema *openai.ChatCompletionResponseFormatJSONSchema) (string, error) {
	throttle := c.endpoint.Model(c.name)
	paced := throttle.Request(nil)
	for retried, format := 0, c.format.Load(); ; {
		place, err := c.enter(ctx, paced)
		if err != nil {
			return "", err
		}
		timed, stop := place.Clock.Time(ctx, c.timeout)
		response, err := c.send(timed, messages, formats[format], schema)
		stop()
		if place.Leave(err == nil); err == nil {
			paced.Ended(true)
			c.format.Store(max(format, c.format.Load()))
			if err := checkRead(messages, response.Usage.PromptTokens); err != nil {
				return "", err
			}
			return content(response)
		}
		status, text := describe(err)
		push := pace.Refusal(status, response.Header(), text, err)
		if push == nil {
			paced.Ended(false)
		}
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case strings.Contains(text, "content_filter") || strings.Contains(text, "content_policy"):
			return "", fmt.Errorf("%w: the provider's content filter blocked the request: %w", ErrRefused, err)
		case push != nil && push.Spent:
			return "", c.endpoint.End(fmt.Errorf("the quota is spent, so nothing more is sent: %w", err))
		case status >= 400 && status != http.StatusTooManyRequests && formats[format] != "" &&
			(strings.Contains(text, "response_format") || strings.Contains(text, string(formats[format]))):
			format++
		case !pace.Passing(status, response.Header()):
			return "", err
		default:
			wait, told := pace.RetryAfter(response.Header(), text)
			if !told {
				wait = firstBackoff<<min(retried, 6) + rand.N(firstBackoff)
			}
			if status == http.StatusTooManyRequests {
				err = fmt.Errorf("it is rate-limited (HTTP 429): %w", err)
			}
			if wait > longestWait {
				return "", c.endpoint.End(fmt.Errorf("it asks for a wait of %v, so nothing more is sent: %w", wait.Round(time.Second), err))
			}
			if push != nil && !c.retriesGiven && throttle.HasServed() {
				if why := paced.Refused(push); why != nil {
					return "", fmt.Errorf("%w: %w", why, err)
				}
				continue
			}
			if retried++; retried > c.retries {
				return "", fmt.Errorf("after %d tries: %w", retried, err)
			}
			c.endpoint.Pause(wait)
		}
	}
}

// enter waits until a request may go. It takes its place at the server first, so that no queue forms behind the other waits.
func (c *client) enter(ctx context.Context, paced *pace.Request) (*pace.Place, error) {
	place, err := c.lane.Enter(ctx)
	if err != nil {
		return nil, err
	}
	if paced.Wait(ctx) != nil {
		err = context.Cause(ctx)
	} else if err = c.endpoint.Wait(ctx, c.perMinute); err == nil {
		err = budget.Check()
	}
	if err != nil {
		place.Leave(false)
	}
	return place, err
}

func (c *client) send(ctx context.Context, messages []openai.ChatCompletionMessage, format openai.ChatCompletionResponseFormatType,
	schema *openai.ChatCompletionResponseFormatJSONSchema) (openai.ChatCompletionResponse, error) {
	request := openai.ChatCompletionRequest{Model: c.name, Messages: messages}
	if format != "" {
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: format}
	}
	if format == openai.ChatCompletionResponseFormatTypeJSONSchema {
		request.ResponseFormat.JSONSchema = schema
	}
	response, err := c.api.CreateChatCompletion(ctx, request)
	if err == nil {
		budget.ChargeTokens(tokens(messages, response))
	}
	return response, err
}

// tokens is the server's count or, so that a budget holds with one that gives none, a token for four bytes.
func tokens(messages []openai.ChatCompletionMessage, response openai.ChatCompletionResponse) int {
	if counted := max(response.Usage.TotalTokens, response.Usage.PromptTokens+response.Usage.CompletionTokens); counted > 0 {
		return counted
	}
	size := 0
	for _, message := range messages {
		size += len(message.Content)
	}
	for _, choice := range response.Choices {
		size += len(choice.Message.Content)
	}
	return size/4 + 1
}

// checkRead is an error if the server counted fewer tokens than the messages have words. Ollama cuts a prompt to its
// context and says nothing, and a judge would then pass a transcript that it has not read.
func checkRead(messages []openai.ChatCompletionMessage, counted int) error {
	if counted < smallestContext {
		return nil
	}
	words := 0
	for _, message := range messages {
		for range strings.FieldsFuncSeq(message.Content, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Mark) }) {
			words++
		}
	}
	if counted < words {
		return fmt.Errorf("it read only %d tokens of a prompt of %d words: give it a larger context, as with OLLAMA_CONTEXT_LENGTH", counted, words)
	}
	return nil
}

// describe returns an error's HTTP status, or 0 if there was no response, and all of its text.
func describe(err error) (status int, text string) {
	if api, ok := errors.AsType[*openai.APIError](err); ok {
		if api.Param != nil {
			text = *api.Param
		}
		return api.HTTPStatusCode, fmt.Sprint(text, " ", api.Type, " ", api.Code, " ", api.Message)
	}
	if other, ok := errors.AsType[*openai.RequestError](err); ok {
		return other.HTTPStatusCode, string(other.Body)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusOK, ""
	}
	return 0, ""
}

func content(response openai.ChatCompletionResponse) (string, error) {
	if len(response.Choices) == 0 {
		return "", errors.New("its response has no choices, as OpenAI chat does")
	}
	switch choice := response.Choices[0]; {
	case choice.Message.Refusal != "":
		return "", fmt.Errorf("%w: %s", ErrRefused, choice.Message.Refusal)
	case choice.FinishReason == openai.FinishReasonContentFilter:
		return "", fmt.Errorf("%w: the provider's content filter cut its reply", ErrRefused)
	case choice.FinishReason == openai.FinishReasonLength:
		return "", errors.New(`its reply was cut off at the token limit: raise that, as with llm.Param("max_completion_tokens", n)`)
	default:
		return choice.Message.Content, nil
	}
}
