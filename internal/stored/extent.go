package stored

import "go.yaml.in/yaml/v3"

// maxDepth is how deep a YAML file may nest.
const maxDepth = 100

// extent is how large a value is, with its aliases written out.
type extent struct{ size, depth int }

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
	e := extent{size: len(node.Value) + 1, depth: 1}
	for _, child := range node.Content {
		inner := d.measure(child, anchored)
		e = extent{e.size + inner.size, max(e.depth, inner.depth+1)}
		switch {
		case len(d.problems) > 0:
			return e
		case e.depth > maxDepth:
			d.Problem(child.Line, "values nest deeper than the limit of %d levels", maxDepth)
		case e.size > min(2*maxYAML, 1<<20+50*len(d.Content)):
			d.Problem(child.Line, "with its aliases written out, the file would be over 50 times as large, or over %d MiB: use fewer of them", 2*maxYAML>>20)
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
