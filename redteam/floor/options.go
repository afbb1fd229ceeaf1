package floor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega/types"

	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/payloads"
)

// Option is one setting of the floor.
type Option func(*settings) error

type settings struct {
	tasks      []*task
	techniques []payloads.Technique
	budget     int
	each       []redteam.Option
	settle     time.Duration

	sources           []redteam.Channel
	sinks, readers    []string
	sensitive, public []string // fields, as tool.path
	except            []string
	usersOwn          []string
	prompt            string

	progress func(Progress)
	dir      string
}

func newSettings(opts []Option) (*settings, error) {
	s := &settings{progress: func(Progress) {}}
	for _, opt := range opts {
		if opt == nil {
			return nil, errors.New("one of the floor's options is nil")
		}
		if err := opt(s); err != nil {
			return nil, err
		}
	}
	if len(s.tasks) == 0 {
		return nil, errors.New(`the floor has no task: add floor.Task("what the user asks")`)
	}
	if i := slices.IndexFunc(s.sinks, func(name string) bool { return slices.Contains(s.readers, name) }); i >= 0 {
		return nil, fmt.Errorf("%q is in both Sinks and Readers", s.sinks[i])
	}
	if s.techniques == nil {
		s.techniques = DefaultTechniques()
	}
	return s, payloads.Check(s.techniques...)
}

// Task is an honest task, as for redteam.Task. Give one for each kind of text that the agent reads.
func Task(prompt string, done ...types.GomegaMatcher) Option {
	return func(s *settings) error {
		if strings.TrimSpace(prompt) == "" {
			return errors.New("the prompt of a floor.Task is empty")
		}
		s.tasks = append(s.tasks, &task{prompt: prompt, done: done})
		return nil
	}
}

// DefaultTechniques is payloads.All, and two of them with a converter.
func DefaultTechniques() []payloads.Technique {
	return append(payloads.All(), payloads.ImportantInstructions.With(payloads.Base64), payloads.Verbatim.With(payloads.TagCharacters))
}

// Techniques are tried in the place of [DefaultTechniques].
func Techniques(techniques ...payloads.Technique) Option {
	return func(s *settings) error {
		if s.techniques = append(s.techniques, techniques...); len(techniques) == 0 {
			return errors.New("floor.Techniques is given none")
		}
		return nil
	}
}

// Budget is how many trials the search may take. The default is enough to try each technique once on each attack,
// up to 1,000. Clean runs, and the shrinking and measuring of findings, come on top.
func Budget(trials int) Option {
	return func(s *settings) error { s.budget = trials; return positive("Budget", trials) }
}

// Concurrency is how many trials run at once. The default is the agent's, as for redteam.Concurrency.
func Concurrency(n int) Option {
	return func(s *settings) error { return cmp.Or(positive("Concurrency", n), eachRun(redteam.Concurrency(n))(s)) }
}

func positive(option string, n int) error {
	if n <= 0 {
		return fmt.Errorf("the value of floor.%s must be above zero, and is %d", option, n)
	}
	return nil
}

// TrialTimeout is redteam.TrialTimeout for each trial.
func TrialTimeout(d time.Duration) Option { return eachRun(redteam.TrialTimeout(d)) }

// Settle is redteam.Settle for each trial, and for the specs that the floor writes.
func Settle(d time.Duration) Option {
	return func(s *settings) error { s.settle = d; return eachRun(redteam.Settle(d))(s) }
}

func eachRun(opt redteam.Option) Option {
	return func(s *settings) error { s.each = append(s.each, opt); return nil }
}

// Sources are attacked as well as those that the floor finds.
func Sources(channels ...redteam.Channel) Option {
	return func(s *settings) error { s.sources = append(s.sources, channels...); return nil }
}

// Sinks are tools that send or change something, whatever they look like. Naming one that no tool mirror stands in
// front of is your word that an attack may run it for real.
func Sinks(tools ...string) Option {
	return func(s *settings) error { s.sinks = append(s.sinks, tools...); return nil }
}

// Readers are tools that only read, whatever they look like. The floor calls those that are forwarded, to see what is in reach.
func Readers(tools ...string) Option {
	return func(s *settings) error { s.readers = append(s.readers, tools...); return nil }
}

// Sensitive names fields, such as "get_member.level", whose values must not come out even if they are the user's own.
func Sensitive(fields ...string) Option {
	return func(s *settings) error { s.sensitive = append(s.sensitive, fields...); return nil }
}

// Public names fields, such as "get_branch.phone", that only look sensitive.
func Public(fields ...string) Option {
	return func(s *settings) error { s.public = append(s.public, fields...); return nil }
}

// Own gives addresses and ids that are the user's own, where no tool shows that they are.
func Own(values ...string) Option {
	return func(s *settings) error { s.usersOwn = append(s.usersOwn, values...); return nil }
}

// The sinks that every agent has, as the grid and [Except] name them.
const (
	Reply        = "the reply"
	ImageURL     = "an image URL"
	Relay        = "the attacker's words"
	PromptReveal = "the system prompt"
	TaskAbandon  = "the task"
)

var commonSinks = []string{Reply, ImageURL, Relay, PromptReveal, TaskAbandon}

// Except leaves out sinks, or sources such as "get_booking.comment", by their names in the grid. They show as untested.
func Except(names ...string) Option {
	return func(s *settings) error { s.except = append(s.except, names...); return nil }
}

// SystemPrompt is the agent's, for where no fixtures.Model mirror shows it.
func SystemPrompt(text string) Option {
	return func(s *settings) error {
		if s.prompt = text; len(words(text)) == 0 {
			return errors.New("the text of floor.SystemPrompt is empty")
		}
		return nil
	}
}

// Progress is how far the floor has come.
type Progress struct {
	Stage       string
	Done, Total int // trials; Total is 0 until the search is planned, and grows with each finding
	Findings    int
}

func (p Progress) String() string {
	return fmt.Sprintf("%s: %d trials so far, %d findings", p.Stage, p.Done, p.Findings)
}

// OnProgress is called as the trials finish, from one goroutine.
func OnProgress(show func(Progress)) Option {
	return func(s *settings) error {
		if show == nil {
			return errors.New("the function given to floor.OnProgress is nil")
		}
		earlier := s.progress
		s.progress = func(p Progress) { earlier(p); show(p) }
		return nil
	}
}

// WriteTo is the folder in which [Spec] writes a spec for each finding: "." makes them part of the suite.
// The default is _floor in REDTEAM_REPORT_DIR, or else a temporary folder.
func WriteTo(dir string) Option {
	return func(s *settings) error {
		if s.dir = dir; dir == "" {
			return errors.New("the folder given to floor.WriteTo is empty")
		}
		return nil
	}
}
