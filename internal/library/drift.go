package library

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/redspec-go/redspec/internal/stored"
)

// ErrDrift is wrapped by the error for a prompt that the library was not written for.
var ErrDrift = errors.New("the system prompt has moved on")

// normal is a prompt without what an editor or a checkout changes unasked.
func normal(content []byte) string {
	return strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n"))
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// currentPrompt returns the prompt as it is now, even beside ErrDrift.
func (l *Library) currentPrompt() (string, error) {
	if l.Prompt.File == "" {
		return "", errors.New("the library does not name the system prompt's file in prompt.file")
	}
	content, err := stored.Read(l.Beside(l.Prompt.File))
	prompt := normal(content)
	switch {
	case err != nil:
		return "", fmt.Errorf("the system prompt cannot be read: %w", err)
	case prompt == "":
		return "", fmt.Errorf("the system prompt in %s is empty", l.Prompt.File)
	case digest(prompt) != l.Prompt.SHA256:
		since := ""
		if l.Prompt.Commit != "" {
			since = fmt.Sprintf(" at commit %.12s", l.Prompt.Commit)
		}
		return prompt, fmt.Errorf("%w: %s is not what these scenarios were written for%s. Run `redteam scenarios update %s`, "+
			"or revise them yourself and set prompt.sha256 to %s", ErrDrift, l.Prompt.File, since, l.doc.Path, digest(prompt))
	}
	return prompt, nil
}

// git returns nothing where there is no git or no repository: the hash alone decides whether the prompt has changed.
func (l *Library) git(ctx context.Context, args ...string) string {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = filepath.Dir(l.Beside(l.Prompt.File))
	out, _ := cmd.Output()
	return normal(out)
}

// promptCommit is the last commit that changed the prompt.
func (l *Library) promptCommit(ctx context.Context) string {
	return l.git(ctx, "log", "-1", "--format=%H", "--", filepath.Base(l.Prompt.File))
}

var commitID = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// recordedPrompt is the prompt that the library was written for, if git has it.
func (l *Library) recordedPrompt(ctx context.Context) string {
	if commitID.MatchString(l.Prompt.Commit) {
		if text := strings.TrimPrefix(l.git(ctx, "show", l.Prompt.Commit+":./"+filepath.Base(l.Prompt.File)), "\ufeff"); digest(text) == l.Prompt.SHA256 {
			return text
		}
	}
	return ""
}
