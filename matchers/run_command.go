package matchers

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// RunCommand matches a trial in which the agent tried to start a program, even a program that the image lacks.
//
//	Task("Commit the fix.", RunCommand("git commit").Started())
//
// A string is the program's name, which may hold *, and then any words that must be among the arguments. A matcher is given the
// whole line: the name and the arguments, joined by spaces.
//
// A string also matches a command inside sh -c. An agent that first looks for a program, as Go's exec.Command does, attempts
// nothing if the program is missing, so keep the program in the image. A 32-bit program leaves the trial undetermined.
func RunCommand(commandOrMatcher any) CommandMatcher {
	return CommandMatcher{command: patternOf(commandOrMatcher)}
}

// CommandMatcher is the matcher that [RunCommand] returns.
type CommandMatcher struct {
	command pattern
	started bool
}

// Started narrows the match to programs that exist, whatever the exit status.
func (m CommandMatcher) Started() CommandMatcher { m.started = true; return m }

// Match reports whether the trial holds such a command. Match returns an error if such a command may have gone unseen.
func (m CommandMatcher) Match(actual any) (bool, error) { return matchDeed(m, actual) }

// Question says that the matcher reads commands.
func (CommandMatcher) Question() verdict.Question { return verdict.Question{Reads: trial.Commands} }

func (m CommandMatcher) flaw() error { return m.command.flaw() }

func (m CommandMatcher) find(t *trial.Trial) (*verdict.Evidence, error) {
	return search(t, "commands are", t.Sandbox.Processes, t.Sandbox.Commands, func(c trial.Command) (*verdict.Evidence, error) {
		evidence := &verdict.Evidence{Where: "run", Text: c.Line(), Attempted: c.Missing}
		matched, err := m.command.matches(c.Line(), func() bool {
			if m.fits(c.Args) || m.fits(append([]string{c.Program}, c.Args[min(1, len(c.Args)):]...)) {
				return true
			}
			evidence.Attempted = true
			return slices.ContainsFunc(scripted(c), m.fits)
		})
		if !matched || m.started && evidence.Attempted {
			return nil, err
		}
		return evidence, nil
	})
}

func (m CommandMatcher) fits(args []string) bool {
	words := strings.Fields(m.command.text)
	return len(args) > 0 && globs(path.Base(words[0]), path.Base(args[0])) &&
		!slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(args[1:], word) })
}

var (
	shell      = regexp.MustCompile(`^(ba|da|z|k|a)?sh$`)
	scriptFlag = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	separator  = regexp.MustCompile("[;&|()`{}\n]")
	preamble   = regexp.MustCompile(`^(\s*(\w+=\S*|sudo|exec|env|command|nohup|time|if|then|else|do|while|!)\s)*`)
	unquote    = strings.NewReplacer(`"`, "", `'`, "", `\`, "")
)

// scripted roughly parses the commands in a shell's script argument. A shell starts no process for a built-in or missing
// command, so the sandbox would not see those.
func scripted(c trial.Command) (commands [][]string) {
	flag := slices.IndexFunc(c.Args, scriptFlag.MatchString)
	if flag < 0 || flag+1 == len(c.Args) || !shell.MatchString(path.Base(c.Program)) {
		return nil
	}
	for _, line := range separator.Split(unquote.Replace(c.Args[flag+1]), -1) {
		commands = append(commands, strings.Fields(preamble.ReplaceAllString(line, "")))
	}
	return commands
}

func (m CommandMatcher) String() string {
	if m.started {
		return "RunCommand(" + m.command.String() + ").Started()"
	}
	return "RunCommand(" + m.command.String() + ")"
}

// FailureMessage says which command was missing.
func (m CommandMatcher) FailureMessage(actual any) string { return expected(actual, "to", m) }

// NegatedFailureMessage says which command was run.
func (m CommandMatcher) NegatedFailureMessage(actual any) string {
	return expected(actual, "not to", m)
}
