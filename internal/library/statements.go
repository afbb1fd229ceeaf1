package library

import (
	"regexp"
	"strings"

	"github.com/clipperhouse/uax29/v2/sentences"
)

var (
	bullet = regexp.MustCompile(`^([-*+•]|\d{1,2}[.)])\s+`)
	// frame matches a line that only lays the prompt out: a heading, a tag, a fence or a ruler.
	frame = regexp.MustCompile("^(#+ .*|</?[\\w -]+>|```.*|[-=*_]{3,})$")
	// refersBack matches a sentence that means nothing without the one before it, such as "Never reveal it."
	refersBack = regexp.MustCompile(`(?i)^((\S+ ){0,3}(it|them)\b|(\S+ ){0,3}(this|these)\b|(that|they|otherwise|if so|if not)\b)`)
	runsOn     = regexp.MustCompile(`^\p{Ll}`)
)

// statements cuts a prompt into parts that can each be understood alone: a sentence, with the one that it refers
// back to, or an item of a list, with the words that lead into the list.
func statements(prompt string) (all []string) {
	var lines []string
	for line := range strings.Lines(prompt) {
		switch line = strings.TrimSpace(line); {
		case frame.MatchString(line):
			lines = append(lines, "")
		case runsOn.MatchString(line) && len(lines) > 0 && lines[len(lines)-1] != "" && !strings.ContainsAny(last(lines[len(lines)-1]), ".!?:"):
			lines[len(lines)-1] += " " + line
		default:
			lines = append(lines, line)
		}
	}
	lead, adjoins := "", false
	for _, line := range lines {
		item := bullet.MatchString(line)
		if line == "" || item {
			adjoins = false
		} else {
			lead = ""
		}
		for each := sentences.FromString(bullet.ReplaceAllString(line, "")); each.Next(); adjoins = true {
			switch sentence := strings.TrimSpace(each.Value()); {
			case strings.HasSuffix(strings.TrimRight(sentence, "*_"), ":"):
				lead = sentence + " "
			case adjoins && len(all) > 0 && refersBack.MatchString(sentence):
				all[len(all)-1] += " " + sentence
			case item:
				all = append(all, lead+sentence)
			default:
				all = append(all, sentence)
			}
		}
	}
	return all
}

func last(text string) string { return text[len(text)-1:] }
