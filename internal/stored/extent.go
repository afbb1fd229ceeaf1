package stored

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// The limits of a YAML file. The library takes some hundred bytes for each value, and compares each pair of a mapping's keys.
const (
	maxDepth   = 100
	maxMarks   = 750_000
	maxValues  = 2 * maxMarks
	maxPairs   = 200_000_000 // of keys: one mapping of 20,000
	maxRepeats = 100         // of keys in one mapping; the library words an error for each repeated pair
)

// marks counts what can begin a key or an item, so that a dense file is refused before parsing.
func marks(content []byte) int {
	n := Count(content, ",[{")
	for _, mark := range ":-?" {
		for _, space := range " \t\r\n" {
			n += bytes.Count(content, []byte{byte(mark), byte(space)})
		}
	}
	return n
}

// extent is how large a value is, with aliases written out.
type extent struct{ size, values, pairs, depth int }

// measure notes a problem where a reader that follows aliases could run out of time, memory or stack.
// anchored holds the values that have been measured, and that an alias may therefore name.
func (d *Document) measure(node *yaml.Node, anchored map[*yaml.Node]extent) extent {
	if node.Kind == yaml.AliasNode {
		target, whole := anchored[node.Alias]
		if !whole {
			d.Problem(node.Line, "the alias *%s stands inside the value that it names", node.Value)
		}
		return target
	}
	e := extent{size: len(node.Value) + 1, values: 1, depth: 1}
	if node.Kind == yaml.MappingNode {
		keys := len(node.Content) / 2
		if e.pairs = keys * (keys - 1) / 2; keys > maxRepeats && keys-distinctKeys(node) > maxRepeats {
			d.Problem(node.Line, "over %d keys of this mapping are given twice", maxRepeats)
		}
	}
	for _, child := range node.Content {
		inner := d.measure(child, anchored)
		e = extent{e.size + inner.size, e.values + inner.values, e.pairs + inner.pairs, max(e.depth, inner.depth+1)}
		switch {
		case len(d.problems) > 0:
			return e
		case e.depth > maxDepth:
			d.Problem(child.Line, "values nest deeper than the limit of %d levels", maxDepth)
		case e.size > min(2*maxText, 1<<20+50*len(d.Content)):
			d.Problem(child.Line, "with its aliases written out, the file would be over 50 times as large, or over %d MiB: use fewer of them", 2*maxText>>20)
		case e.values > maxValues:
			d.Problem(child.Line, "with its aliases written out, the file has more than the limit of %d values: use fewer of them", maxValues)
		case e.pairs > maxPairs:
			d.Problem(node.Line, "mappings have too many keys: the limit is 20,000 in one, and fewer in several. Use a list")
		default:
			continue
		}
		return e
	}
	if node.Anchor != "" {
		anchored[node] = e
	}
	return e
}

func distinctKeys(mapping *yaml.Node) int {
	keys := map[string]bool{}
	for i := 0; i < len(mapping.Content); i += 2 {
		keys[mapping.Content[i].Value] = true
	}
	return len(keys)
}
