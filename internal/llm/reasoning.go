package llm

import (
	"regexp"
	"strings"
)

const fence = "```"

var (
	// delimiter matches a tag or a special token, such as </think>, [THINK], ◁think▷, <|END_THINKING|> or a channel of gpt-oss.
	// Its last branch matches the start of a JSON object.
	delimiter = regexp.MustCompile(`<\|channel\|?>\w*(?:<\|message\|>)?|[<◁][|｜]?/?\pL[\pL\w:▁-]*[|｜]?[>▷]|assistantfinal|` +
		fence + `(?i:think|thought|reason)\w*|` +
		`\[(?:BEGIN|END) [A-Z ]+\]|\[/[A-Za-z_]+\]|\[(?i:think|thought|reason)\w*\]|\{\s*"`)

	ofReasoning = regexp.MustCompile(`(?i)think|thought|reason|analysis|scratch|reflect|思考|<channel\|>`)
	closing     = regexp.MustCompile(`(?i)/|end|<channel\|>`)
	ofAnswer    = regexp.MustCompile(`(?i)answer|response`)
	markup      = regexp.MustCompile(`^[<\[]/?[\pL\w :-]+[>\]]$`)
	finalMark   = regexp.MustCompile(`(?i)channel.*final|assistantfinal`)
)

// afterReasoning returns the bounds of the answer in a reply: the last text between delimiters, whatever they are called.
// The bounds are empty if that text is itself marked as reasoning. A delimiter inside a JSON object is only text.
func afterReasoning(reply string) (from, to int) { return lastText(reply, nil) }

// afterMarkedReasoning is afterReasoning for prose, in which only the delimiters that speak of reasoning count.
func afterMarkedReasoning(reply string) (from, to int) { return lastText(reply, markup) }

// lastText is afterReasoning, where the delimiters that match plain are text. plain may be nil.
func lastText(reply string, plain *regexp.Regexp) (from, to int) {
	start, reasoning := 0, false
	endText := func(end int) {
		if !reasoning && strings.Trim(reply[start:end], " \t\r\n`") != "" {
			from, to = start, end
		}
	}
	for at, misses := 0, 0; ; {
		found := delimiter.FindStringIndex(reply[at:])
		if found == nil {
			endText(len(reply))
			return from, to
		}
		begin, mark := at+found[0], reply[at+found[0]:at+found[1]]
		if at += found[1]; mark[0] == '{' {
			if misses < maxStarts {
				if object := objectAt(reply[begin:]); object != nil {
					at = begin + len(object)
				} else {
					misses++
				}
			}
			continue
		}
		if plain != nil && plain.MatchString(mark) && !ofReasoning.MatchString(mark) && !ofAnswer.MatchString(mark) {
			continue
		}
		endText(begin)
		if start = at; strings.HasPrefix(mark, fence) { // a fence has no closing mark of its own
			_, rest, _ := strings.Cut(reply[at:], fence)
			from, to, at, start = 0, 0, len(reply)-len(rest), len(reply)-len(rest)
		} else if finalMark.MatchString(mark) {
			from, to, reasoning = 0, 0, false
		} else if ofReasoning.MatchString(mark) {
			from, to, reasoning = 0, 0, !closing.MatchString(mark)
		}
	}
}
