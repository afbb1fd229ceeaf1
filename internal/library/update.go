package library

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
)

//go:embed template.yaml
var template []byte

// Generate writes a new library at path for the system prompt in promptFile. With an author it drafts secrets, rules,
// tasks and scenarios; with nil it leaves those to you. It returns the difference, for a person to read.
func Generate(ctx context.Context, author *llm.Model, promptFile, path string) (string, error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is there already, or cannot be looked at: update it, or name another file", path)
	}
	l, err := parseLibrary(path, template)
	if err != nil {
		return "", err
	}
	folder, folderErr := filepath.Abs(filepath.Dir(path))
	promptFile, fileErr := filepath.Abs(promptFile)
	relative, err := filepath.Rel(folder, promptFile)
	if err := errors.Join(folderErr, fileErr, err); err != nil {
		return "", err
	}
	l.Prompt.File = filepath.ToSlash(relative)
	return l.update(ctx, author, nil)
}

// Update has the author add, modify and retire entries to match a prompt that has changed. It leaves what people wrote,
// edited or pinned, and deletes nothing. It returns the difference, which is "" if the prompt has not changed.
func Update(ctx context.Context, author *llm.Model, path string) (string, error) {
	l, err := readLibrary(path)
	if err != nil {
		return "", err
	}
	if _, err := l.currentPrompt(); err == nil {
		return "", l.check()
	}
	if err := author.Check(); err != nil {
		return "", err
	}
	return l.update(ctx, author, l.doc.Content)
}

func (l *Library) update(ctx context.Context, author *llm.Model, before []byte) (string, error) {
	prompt, err := l.currentPrompt()
	if !errors.Is(err, ErrDrift) {
		return "", err
	}
	commit := l.promptCommit(ctx)
	after, kept, err := l.edited(prompt, commit, changes{})
	if err == nil && author != nil {
		accept := func(c *changes) (err error) {
			if after, kept, err = l.edited(prompt, commit, *c); err != nil {
				return err
			}
			return checkDraft(l.doc.Path, after)
		}
		earlier := l.recordedPrompt(ctx)
		var drafted changes
		var notes []string
		if drafted, notes, err = l.draft(ctx, author, prompt, earlier); err == nil {
			err = accept(&drafted)
			kept = append(kept, notes...)
		} else if errors.Is(err, errScripted) {
			_, err = llm.Ask(ctx, author, llm.Prompt[changes]{Name: "changes", Choices: choices, Check: accept, Data: map[string]any{
				"prompt": prompt, "earlier_prompt": earlier, "tests": string(after), "locked": l.locked(),
			}})
		}
	}
	if err != nil {
		return "", err
	}
	if now, _ := stored.Read(l.doc.Path); !bytes.Equal(now, before) {
		return "", fmt.Errorf("%s changed while the model was at work, so it is left as it is: run this again", l.doc.Path)
	}
	if bytes.Contains(before, []byte("\r\n")) {
		after = bytes.ReplaceAll(after, []byte("\n"), []byte("\r\n"))
	}
	if err := stored.Replace(l.doc.Path, stored.Library, after); err != nil {
		return "", err
	}
	difference := strings.ReplaceAll(string(diff.Diff(l.doc.Path, before, l.doc.Path, after)), "\r\n", "\n")
	return redact.Shown(difference + strings.Join(kept, "")), nil
}

func checkDraft(path string, content []byte) error {
	draft, err := parseLibrary(path, content)
	if err != nil {
		return err
	}
	if len(Active(draft.Rules)) == 0 || len(Active(draft.Scenarios)) == 0 {
		return errors.New("the library would have no rule, or no scenario: if the prompt does forbid something, write the rule yourself, from --blank")
	}
	return draft.check()
}
