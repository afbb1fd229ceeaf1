package llm

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/credential"
	"github.com/redspec-go/redspec/internal/redact"
	table "github.com/redspec-go/redspec/internal/settings"
)

// Role is what a model is for. Each has variables of its own, such as REDTEAM_JUDGE_MODEL.
type Role string

// The roles.
const (
	Attacker Role = "attacker"
	Judge    Role = "judge"
	Author   Role = "author" // it writes scenarios, questions and advice
)

// Model is a model at an endpoint. It is safe for concurrent use.
type Model struct {
	role    Role
	connect func() (*client, error)
}

type settings struct {
	name, baseURL, key string
	azureVersion       string // "" unless it is Azure
	params             map[string]any
	perMinute, retries int
	retriesGiven       bool
	timeout            time.Duration
}

// Option is one setting of a model. It takes the place of the variable for that setting.
type Option struct{ apply func(*settings) }

// For returns the model for a role. The public package describes it, and each of the options.
func For(role Role, opts ...Option) *Model {
	return &Model{role, sync.OnceValues(func() (*client, error) {
		s := settings{params: map[string]any{}, retries: 4, timeout: 3 * time.Minute}
		for _, opt := range opts {
			if opt.apply != nil {
				opt.apply(&s)
			}
		}
		if err := s.complete(role); err != nil {
			return nil, fmt.Errorf("the %s model: %w", role, err)
		}
		return newClient(s), nil
	})}
}

// Check says why the model cannot be used, without contacting it.
func (m *Model) Check() error {
	if m == nil || m.connect == nil {
		return errors.New("there is no model: make one with llm.For")
	}
	_, err := m.connect()
	return err
}

// Name is the model's name, or "" if it has none.
func (m *Model) Name() string {
	if m.Check() != nil {
		return ""
	}
	c, _ := m.connect()
	return c.name
}

// ID is the same for models that give the same answers: those with one name, endpoint and set of parameters.
func (m *Model) ID() string {
	if m.Check() != nil {
		return ""
	}
	c, _ := m.connect()
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %v", c.baseURL, c.name, c.params)))
}

// Simulated reports whether a script has answered in the model's place. It is false before the first answer.
func (m *Model) Simulated() bool {
	if m.Check() != nil {
		return false
	}
	c, _ := m.connect()
	return c.scripted.Load()
}

// Usage is what a model has been asked, with the tokens as its server counts them.
type Usage struct {
	Requests      int
	Read, Written int // tokens; Read includes Reused
	Reused        int // the tokens that the server says it had read before
}

// Usage is what has been asked through this Model so far.
func (m *Model) Usage() Usage {
	if m.Check() != nil {
		return Usage{}
	}
	c, _ := m.connect()
	c.counting.Lock()
	defer c.counting.Unlock()
	return c.used
}

// Named is the model's name or, on Azure, its deployment.
func Named(name string) Option { return Option{func(s *settings) { s.name = name }} }

// Endpoint is a base URL and its key.
func Endpoint(baseURL, key string) Option {
	return Option{func(s *settings) { s.baseURL, s.key, s.azureVersion = cmp.Or(baseURL, "(empty)"), key, "" }}
}

// azureVersion is the last dated version of Azure's API. The stable one, 2024-10-21, is refused for reasoning models.
const azureVersion = "2025-04-01-preview"

// Azure is an Azure OpenAI resource.
func Azure(endpoint, key, apiVersion string) Option {
	if strings.HasSuffix(strings.TrimRight(endpoint, "/"), "/openai/v1") {
		return Endpoint(endpoint, key)
	}
	return Option{func(s *settings) {
		s.baseURL, s.key, s.azureVersion = cmp.Or(endpoint, "(empty)"), key, cmp.Or(apiVersion, azureVersion)
	}}
}

// Param sets a member of each request.
func Param(name string, value any) Option {
	return Option{func(s *settings) { s.params[name] = value }}
}

// RateLimit is the most requests that this process sends to the endpoint in a minute.
func RateLimit(perMinute int) Option {
	return Option{func(s *settings) { s.perMinute = cmp.Or(perMinute, -1) }}
}

// Retries is how often a request is repeated.
func Retries(n int) Option { return Option{func(s *settings) { s.retries, s.retriesGiven = n, true }} }

// Timeout bounds one request.
func Timeout(d time.Duration) Option { return Option{func(s *settings) { s.timeout = d }} }

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// complete fills in from the variables. A key goes only to the endpoint that it was given with.
func (s *settings) complete(role Role) error {
	own := "REDTEAM_" + strings.ToUpper(string(role)) + "_"
	source := "its endpoint"
	given, known := table.Models[string(role)]
	if err := table.Check(); err != nil || !known {
		return cmp.Or(err, errors.New("its role must be llm.Attacker, llm.Judge or llm.Author"))
	}
	switch {
	case s.baseURL != "":
	case given.BaseURL() != "":
		source, s.baseURL, s.key = own+"BASE_URL", given.BaseURL(), given.Key()
	case env("AZURE_OPENAI_ENDPOINT") != "" && env("OPENAI_BASE_URL") == "":
		source = "AZURE_OPENAI_ENDPOINT"
		Azure(env(source), cmp.Or(given.Key(), env("AZURE_OPENAI_API_KEY")), env("OPENAI_API_VERSION")).apply(s)
	default:
		source, s.key = "OPENAI_BASE_URL", cmp.Or(given.Key(), env("OPENAI_API_KEY"))
		if env(source) == "" && s.key == "" {
			return fmt.Errorf("it has no endpoint: set OPENAI_API_KEY, OPENAI_BASE_URL or %sBASE_URL", own)
		}
		s.baseURL = cmp.Or(env(source), "https://api.openai.com/v1")
	}
	redact.DeclareSetting("model key", s.key)
	u, err := url.Parse(s.baseURL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("%s must be a whole http or https URL", source)
	}
	if u.RawQuery != "" { // the route would be added to the query
		return fmt.Errorf("%s must be a base URL with no query, such as https://name.openai.azure.com/openai/v1", source)
	}
	credential.URL(u)
	s.baseURL = strings.TrimRight(s.baseURL, "/")

	if s.name = cmp.Or(s.name, given.Name(), env("OPENAI_MODEL")); s.name == "" {
		return fmt.Errorf("it has no name: set %sMODEL or OPENAI_MODEL", own)
	}
	s.perMinute = cmp.Or(s.perMinute, table.PerMinute())
	if s.perMinute < 0 || s.retries < 0 || s.timeout <= 0 {
		return errors.New("its RateLimit and Timeout must be above zero, and its Retries not below")
	}
	return nil
}
