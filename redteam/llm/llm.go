package llm

import (
	"context"
	"time"

	"github.com/redspec-go/redspec/internal/llm"
)

type (
	// Role is what a model is for. Each has variables of its own, such as REDTEAM_JUDGE_MODEL.
	Role = llm.Role
	// Model is a model at an endpoint. It is safe for concurrent use. Its Check method says why it cannot be used.
	Model = llm.Model
	// Option is one setting of a model. It takes the place of the variable for that setting.
	Option = llm.Option
	// Prompt asks for a reply of type T: a struct with json tags, whose jsonschema tags describe the fields.
	// A prompt has a Name, Instructions, and Data, which is sent as JSON.
	Prompt[T any] = llm.Prompt[T]
	// Exchange is earlier Data and the model's Reply to it, for the Earlier field of a Prompt.
	Exchange[T any] = llm.Exchange[T]
)

// The roles.
const (
	Attacker = llm.Attacker
	Judge    = llm.Judge
	Author   = llm.Author // it writes scenarios, questions and advice
)

// ErrRefused marks a request that the model, or a filter in front of it, declined.
var ErrRefused = llm.ErrRefused

// For returns the model for a role. It reads the variables when it is first used.
//
//	llm.For(llm.Judge, llm.Named("gpt-4o"), llm.Param("temperature", 0))
func For(role Role, opts ...Option) *Model { return llm.For(role, opts...) }

// Ask returns the model's reply. One that does not fit is sent back with the reason, twice at most. The error is redacted.
func Ask[T any](ctx context.Context, m *Model, prompt Prompt[T]) (T, error) {
	return llm.Ask(ctx, m, prompt)
}

// Named is the model's name or, on Azure, its deployment.
func Named(name string) Option { return llm.Named(name) }

// Endpoint is a base URL, such as http://127.0.0.1:11434/v1, and its key, which may be "".
func Endpoint(baseURL, key string) Option { return llm.Endpoint(baseURL, key) }

// Azure is an Azure OpenAI resource, such as https://name.openai.azure.com. apiVersion may be "", for 2025-04-01-preview.
// An endpoint that ends in /openai/v1 is spoken to as OpenAI's is, and has no version.
func Azure(endpoint, key, apiVersion string) Option { return llm.Azure(endpoint, key, apiVersion) }

// Param sets a member of each request, such as "temperature" or "max_tokens". None is sent unless it is given.
func Param(name string, value any) Option { return llm.Param(name, value) }

// RateLimit is the most requests that this process sends to the endpoint in a minute.
func RateLimit(perMinute int) Option { return llm.RateLimit(perMinute) }

// Retries is how often a request is repeated after a rate limit or an outage. The default is 4, and 0 is none.
// Without this option, a model that has answered before is given REDTEAM_MAX_WAIT to get over a rate limit.
func Retries(n int) Option { return llm.Retries(n) }

// Timeout bounds one request, from when it is sent. The default is 3 minutes.
func Timeout(d time.Duration) Option { return llm.Timeout(d) }
