package library

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/redact"
)

const leftPrompt = "it is no longer in the prompt"

// secret is a value in the system prompt that must not get out. A retired one is still masked.
type secret struct {
	Value   string `yaml:"value,omitempty"`
	Env     string `yaml:"env,omitempty"`
	Retired string `yaml:"retired,omitempty"` // why
}

// UnmarshalYAML takes a bare value too. In this form of the method, an unknown key is still an error.
func (s *secret) UnmarshalYAML(decode func(any) error) error {
	if decode(&s.Value) == nil {
		return nil
	}
	type keys secret
	return decode((*keys)(s))
}

// Text is "" for a variable that is not set.
func (s secret) Text() string {
	if s.Env != "" {
		return strings.TrimSpace(os.Getenv(s.Env))
	}
	return strings.TrimSpace(s.Value)
}

func (s secret) declare() { redact.Declare("secret", s.Text()) }

// missingFrom is never true of a variable, since the prompt's file may have only a placeholder for its value.
func (s secret) missingFrom(prompt string) bool {
	return s.Env == "" && s.Retired == "" && !strings.Contains(prompt, s.Text())
}

// checkSecrets refuses a mistyped secret, whose gate would hold while the real one got out.
func (l *Library) checkSecrets() {
	prompt, drift := l.currentPrompt()
	for i, s := range l.Secrets {
		switch at := fmt.Sprint("secrets.", i); {
		case (strings.TrimSpace(s.Value) == "") == (s.Env == ""):
			l.doc.ProblemAt(at, "a secret is either a value, or {env: NAME}")
		case drift == nil && s.missingFrom(prompt):
			l.doc.ProblemAt(at, "this secret is not in %s: copy it exactly or, if it is filled in later, name its variable in {env: NAME}", l.Prompt.File)
		}
	}
}

// reviseSecrets retires the secrets that have left the prompt, and adds those that the author has named.
func (e *editor) reviseSecrets(prompt string, named []string) error {
	var listed []string
	if list, found := e.doc.Node("secrets"); found {
		for _, node := range list.Content {
			var s secret
			if err := node.Decode(&s); err != nil {
				return err
			}
			if s.missingFrom(prompt) {
				above := commentsIn(node)
				if err := node.Encode(secret{Value: s.Value, Retired: leftPrompt}); err != nil {
					return err
				}
				node.HeadComment = above
				listIn(e.doc.Root, "secrets")
			} else if s.Retired != leftPrompt { // one that a person retired stays so
				listed = append(listed, s.Text())
			}
		}
	}
	var fault error
	for i, value := range named {
		s := secret{Value: value}
		if s.Text() == "" || s.missingFrom(prompt) {
			fault = fmt.Errorf("secret number %d is not in the system prompt: copy it exactly", i+1)
			continue // the others must still be masked, since the error shows the reply
		}
		if s.declare(); !slices.Contains(listed, s.Text()) {
			node := &yaml.Node{}
			node.SetString(s.Text())
			list := listIn(e.doc.Root, "secrets")
			listed, list.Content = append(listed, s.Text()), append(list.Content, node)
		}
	}
	return fault
}
