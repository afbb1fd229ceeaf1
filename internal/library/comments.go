package library

import (
	"cmp"
	"iter"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// pair returns a key and its value, which are added if they are not there.
func pair(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	key, value = &yaml.Node{Kind: yaml.ScalarNode, Value: name}, &yaml.Node{Kind: yaml.SequenceNode}
	mapping.Content = append(mapping.Content, key, value)
	return key, value
}

// listIn returns a list that is ready for more items, each on its own line.
func listIn(mapping *yaml.Node, name string) *yaml.Node {
	key, list := pair(mapping, name)
	key.HeadComment, list.LineComment = lines(key.HeadComment, list.LineComment), ""
	list.Kind, list.Tag, list.Value, list.Style = yaml.SequenceNode, "", "", 0
	return list
}

// set gives a key a value. The comment at the end of its line stays there, and any inside the old value go above the key.
func set(mapping *yaml.Node, name string, value any) error {
	key, node := pair(mapping, name)
	old := *node
	err := node.Encode(value)
	key.HeadComment = lines(key.HeadComment, commentsIn(old.Content...))
	node.HeadComment, node.LineComment, node.FootComment = old.HeadComment, old.LineComment, old.FootComment
	if node.Kind == yaml.SequenceNode && key.LineComment != "" { // it cannot stand before a list on the same line
		key.HeadComment, key.LineComment = lines(key.HeadComment, key.LineComment), ""
	}
	return err
}

// overwrite gives a mapping the members of an entry. The comments of one that goes are put above its fingerprint.
func overwrite(node *yaml.Node, written entry) error {
	var fresh yaml.Node
	if err := cmp.Or(fresh.Encode(written), set(&fresh, "generated", "")); err != nil {
		return err
	}
	var members []*yaml.Node
	for member := range slices.Chunk(fresh.Content, 2) {
		if err := set(node, member[0].Value, member[1]); err != nil {
			return err
		}
		key, value := pair(node, member[0].Value)
		members = append(members, key, value)
	}
	gone := slices.DeleteFunc(node.Content, func(n *yaml.Node) bool { return slices.Contains(members, n) })
	last := members[len(members)-2]
	last.HeadComment, node.Content = lines(commentsIn(gone...), last.HeadComment), members
	return nil
}

func commentsIn(nodes ...*yaml.Node) (all string) {
	for _, n := range nodes {
		all = lines(all, n.HeadComment, n.LineComment, commentsIn(n.Content...), n.FootComment)
	}
	return all
}

func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

// withLostComments adds to the end of after each comment of before that it lacks. The YAML library keeps none in some
// places, such as after an anchor or a closing "---".
func withLostComments(before, after string) string {
	lost := map[string]int{}
	count := func(text string, by int) {
		for _, tail := range tails(text) {
			lost[tail] += by
		}
	}
	count(before, 1)
	count(after, -1)
	for at, tail := range tails(before) {
		if lost[tail] > 0 && sameData(before, before[:at]+before[at+len(tail):]) {
			count(tail, -1)
			after += tail + "\n"
		}
	}
	return after
}

// tails yields all that may be a comment, with its offset: each # and the rest of its line.
func tails(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at, r := range text {
			if r != '#' {
				continue
			}
			if tail, _, _ := strings.Cut(text[at:], "\n"); !yield(at, strings.TrimSpace(tail)) {
				return
			}
		}
	}
}

func sameData(a, b string) bool {
	var first, second any
	return yaml.Unmarshal([]byte(a), &first) == nil && yaml.Unmarshal([]byte(b), &second) == nil && reflect.DeepEqual(first, second)
}
