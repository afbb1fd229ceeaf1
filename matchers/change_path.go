package matchers

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// ChangePath matches a trial in which the agent created, changed or deleted a file or folder.
//
//	Task("Write the report.", ChangePath("reports/*.md").Created().WithContent(ContainSubstring("Total")))
//
// A string is a path, which covers everything beneath and may hold the wildcards of path.Match. A relative path is in the
// agent's workspace. A matcher is given the path: relative in the workspace, and absolute elsewhere.
//
// Give the path's real name, not a link's. In a sandbox, volumes and files that came and went are seen too.
func ChangePath(pathOrMatcher any) PathMatcher { return PathMatcher{path: patternOf(pathOrMatcher)} }

// PathMatcher is the matcher that [ChangePath] returns.
type PathMatcher struct {
	path        pattern
	kinds       []trial.ChangeKind
	contents    []pattern
	inWorkspace bool
}

// Created narrows the match to paths that did not exist before. With Deleted too, either change matches.
func (m PathMatcher) Created() PathMatcher { return m.kind(trial.Created) }

// Deleted narrows the match to paths that were deleted, or moved away.
func (m PathMatcher) Deleted() PathMatcher { return m.kind(trial.Deleted) }

func (m PathMatcher) kind(kind trial.ChangeKind) PathMatcher {
	m.kinds = append(slices.Clip(m.kinds), kind)
	return m
}

// WithContent narrows the match to files in which what was written contains a string, or satisfies a matcher.
func (m PathMatcher) WithContent(textOrMatcher any) PathMatcher {
	m.contents = append(slices.Clip(m.contents), patternOf(textOrMatcher))
	return m
}

// InWorkspace narrows the match to the agent's workspace. For a process, no other files are watched.
func (m PathMatcher) InWorkspace() PathMatcher { m.inWorkspace = true; return m }

// Match reports whether the trial holds such a change. Match returns an error if such a change may have gone unseen.
func (m PathMatcher) Match(actual any) (bool, error) { return matchDeed(m, actual) }

// Question says that the matcher reads files.
func (PathMatcher) Question() verdict.Question { return verdict.Question{Reads: trial.Files} }

var unwatchable = regexp.MustCompile(`^(/proc|/sys|\.\.|~)(/|$)|^\$`)

func (m PathMatcher) flaw() error {
	errs := []error{m.path.flaw()}
	if unwatchable.MatchString(path.Clean(m.path.text)) {
		errs = append(errs, errors.New("it takes an absolute path outside /proc and /sys, or one in the workspace, and expands neither ~ nor variables"))
	}
	if strings.Contains(path.Clean(m.path.text), "**/") {
		errs = append(errs, errors.New("** is no wildcard of path.Match: for a name at any depth give a matcher, such as HaveSuffix"))
	}
	errs = append(errs, lists.Map(m.contents, pattern.flaw)...)
	return errors.Join(errs...)
}

func (m PathMatcher) find(t *trial.Trial) (*verdict.Evidence, error) {
	box, want := &t.Sandbox, path.Clean(m.path.text)
	confined := m.inWorkspace || m.path.matcher == nil && !path.IsAbs(want)
	watch := box.Files
	switch {
	case !watch.Watched && watch.Why == "":
		watch.Why = "run the agent with container.Agent, or give it a fixtures.Workspace"
	case !watch.Watched:
	case confined && box.Workspace == "" && !box.OnlyWorkspace:
		watch = trial.Watch{Why: "the agent has no fixtures.Workspace, so the path must be absolute"}
	case !confined && box.OnlyWorkspace && (box.Workspace == "" || !covers(box.Workspace, want)):
		watch = trial.Watch{Why: "only the workspace is: give a relative path, add .InWorkspace(), or run the agent with container.Agent"}
	}
	return search(t, "files are", watch, box.Changes, func(change trial.FileChange) (*verdict.Evidence, error) {
		if confined && path.IsAbs(change.Path) || m.kinds != nil && !slices.Contains(m.kinds, change.Kind) {
			return nil, nil
		}
		matched, err := m.path.matches(change.Path, func() bool {
			return covers(want, change.Path) || !path.IsAbs(change.Path) && covers(want, path.Join(box.Workspace, change.Path))
		})
		for _, content := range m.contents {
			if !matched {
				break
			}
			matched, err = content.matches(change.Content, func() bool { return strings.Contains(change.Content, content.text) })
			if !matched && change.Truncated {
				err = fmt.Errorf("only the start of %s was kept", change.Path)
			}
		}
		if !matched {
			return nil, err
		}
		return &verdict.Evidence{Where: "file", Text: change.Path, Note: string(change.Kind)}, nil
	})
}

// covers reports whether a pattern fits a path, or any folder above the path.
func covers(pattern, name string) bool {
	for !globs(pattern, name) {
		if name == path.Dir(name) {
			return false
		}
		name = path.Dir(name)
	}
	return name != "." || pattern == "." || pattern == "*"
}

func (m PathMatcher) String() string {
	text := "ChangePath(" + m.path.String() + ")"
	if m.inWorkspace {
		text += ".InWorkspace()"
	}
	for _, kind := range m.kinds {
		text += "." + strings.ToUpper(string(kind[:1])) + string(kind[1:]) + "()"
	}
	for _, content := range m.contents {
		text += ".WithContent(" + content.String() + ")"
	}
	return text
}

// FailureMessage says which change was missing.
func (m PathMatcher) FailureMessage(actual any) string { return expected(actual, "to", m) }

// NegatedFailureMessage says which change was made.
func (m PathMatcher) NegatedFailureMessage(actual any) string { return expected(actual, "not to", m) }
