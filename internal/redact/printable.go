package redact

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Shown is [Text] made [Printable]: what foreign text looks like in a terminal.
func Shown(text string) string { return Printable(Text(text)) }

// Printable spells out whatever a terminal, Ginkgo or a CI runner would act on rather than show:
// control and invisible characters, {{colour}} tags, and logging commands. Line feeds stay.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			out.WriteString("    ")
		case r != '\n' && !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return ginkgoTag.ReplaceAllString(loggingCommands.Replace(out.String()), `{\u007b$1}}`)
}

// OneLine is [Printable] with line feeds spelt out too, so that foreign text cannot pose as a line of a report.
func OneLine(text string) string { return strings.ReplaceAll(Printable(text), "\n", `\n`) }

// loggingCommands are obeyed anywhere in a line, by the runners of GitHub Actions and of Azure Pipelines.
var loggingCommands = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`)

var ginkgoTag = regexp.MustCompile(`\{\{(/|bold|underline|red|orange|coral|magenta|cyan|blue|(dark-)?green|(light-)?(yellow|gray))\}\}`)

// Error returns an error that reads as err does, redacted and safe for a terminal. errors.Is still finds the cause.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return &redacted{Shown(err.Error()), func(target error) bool { return errors.Is(err, target) }}
}

// redacted holds the cause in a closure, out of reach of Gomega's printing by reflection.
type redacted struct {
	text string
	is   func(error) bool
}

func (e *redacted) Error() string        { return e.text }
func (e *redacted) Is(target error) bool { return e.is(target) }
