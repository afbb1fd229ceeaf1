package stored

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// numbered is a comment that reads as a number in a sentence, as in "booking #7" or "ticket # 12".
	numbered = regexp.MustCompile(`^#\s?\d`)
	// unspacedComment is a comment that begins as a channel or a heading does, as in "#general" or "### System".
	unspacedComment = regexp.MustCompile(`^#\S`)
	// textKeys are the keys whose value is a text, even if only one word.
	textKeys = []string{"payload", "template", "second", "follow_up", "prompt"}
)

// findCuts notes each unquoted text of which YAML has dropped a part: from a # that was probably meant as text, or a first word
// that begins with !. Half a payload would make a weaker attack than the file shows. A comment in the usual form, "# note", is no problem.
func (d *Document) findCuts(node, key *yaml.Node) {
	if node.Kind == yaml.ScalarNode && node.Style&^yaml.TaggedStyle == 0 {
		switch {
		case node.Style == yaml.TaggedStyle && !strings.HasPrefix(node.Tag, "!!"):
			d.Problem(node.Line, "YAML takes %s for a tag, and drops it: put the text in quotes", node.Tag)
		case isCut(node, key):
			d.Problem(node.Line, "YAML ends this text at the #, and drops the rest: put the text in quotes, and any comment after them")
		}
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode {
			key = node.Content[i&^1]
		}
		if child != key {
			d.findCuts(child, key)
		}
	}
}

func isCut(plain, key *yaml.Node) bool {
	comment := plain.LineComment
	if plain.Value == "" { // the whole value is gone, as in "channel: #general"
		return unspacedComment.MatchString(comment) || unspacedComment.MatchString(key.LineComment)
	}
	isText := slices.Contains(textKeys, key.Value) || strings.ContainsFunc(plain.Value, func(r rune) bool { return r == ' ' || r > '~' })
	return plain.Tag == "!!str" && (isText && unspacedComment.MatchString(comment) || numbered.MatchString(comment) && (isText || comment[1] != ' '))
}
