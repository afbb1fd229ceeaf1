package value

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

const (
	// MaxLayers is how many documents and encodings, one inside another, are undone.
	MaxLayers = 8
	// maxDepth is how many levels of one document are read.
	maxDepth = 64
)

// Document is a text that has parts. Root is the value as JSON, whatever the text's syntax.
type Document struct {
	Root     gjson.Result
	text     string
	literals map[int]span // of a repr: where each string and null stands in text, by Index in Root
}

type span struct{ start, end int }

// Read reads a JSON object, array or string, or a Python repr. A bare number or keyword is plain text, and no document.
func Read(text string) (Document, bool) {
	trimmed := strings.Trim(text, blanks)
	if trimmed != "" && strings.IndexByte(`{["`, trimmed[0]) >= 0 && jsonpath.Valid(text) {
		root := gjson.Parse(text)
		if root.Type == gjson.String {
			root.Index = len(text) - len(strings.TrimLeft(text, blanks))
		}
		return Document{Root: root, text: text}, true
	}
	return readRepr(text)
}

// JSON is Read for an object or array that is known to be valid JSON.
func JSON(text string) Document { return Document{Root: gjson.Parse(text), text: text} }

const blanks = " \t\r\n"

// Within is Read for the text of a string in a document. Words in quotes stay text there, unless the quotes hold a document.
func Within(text string) (Document, bool) {
	doc, ok := Read(text)
	return doc, ok && Open(doc.Root).Type == gjson.JSON
}

// IsJSON reports whether the document's own syntax is JSON.
func (d Document) IsJSON() bool { return d.literals == nil }

// Leaf is a value that is no object or array.
type Leaf struct {
	gjson.Result
	Steps  []string // the path, with * for each position in an array. The next leaf reuses the slice
	parent gjson.Result
}

// Text is the leaf for a text that stands in no document.
func Text(text string) Leaf { return Leaf{Result: gjson.Result{Type: gjson.String, Str: text}} }

// Key is the last step of the leaf's path that is a name, in lower case.
func (l Leaf) Key() string {
	for _, step := range slices.Backward(l.Steps) {
		if step != "*" {
			return strings.ToLower(step)
		}
	}
	return ""
}

// Sibling is another member of the object that the leaf is in.
func (l Leaf) Sibling(key string) gjson.Result { return l.parent.Get(gjson.Escape(key)) }

// Leaves calls visit with each leaf, in order. Documents inside strings are not opened.
func (d Document) Leaves(visit func(Leaf)) {
	d.walk(nil, true, func(leaf Leaf, _ []string) { visit(leaf) })
}

// Along calls visit with each leaf at a path, and with each leaf on the way there and the steps that are left.
func (d Document) Along(path []string, visit func(leaf Leaf, rest []string)) {
	d.walk(path, false, visit)
}

func (d Document) walk(path []string, all bool, visit func(Leaf, []string)) {
	var walk func(at Leaf, rest []string)
	walk = func(at Leaf, rest []string) {
		if at.Type != gjson.JSON {
			visit(at, rest)
			return
		}
		if len(at.Steps) == maxDepth || !all && len(rest) == 0 {
			return
		}
		array := at.IsArray()
		for key, child := range at.ForEach {
			name, step := key.Str, key.Str
			if array {
				step = "*"
			}
			if all {
				walk(Leaf{child, append(at.Steps, step), at.Result}, nil)
				continue
			}
			if array {
				name = strconv.Itoa(int(key.Num))
			}
			if jsonpath.Takes(rest[0], name) {
				walk(Leaf{child, append(at.Steps, step), at.Result}, rest[1:])
			}
		}
	}
	walk(Leaf{Result: d.Root, Steps: make([]string, 0, 8)}, path)
}

// Edit is the new text of a string or a null in a document.
type Edit struct {
	At   gjson.Result
	Text string
}

// Rewrite returns the document's text with edits, which must be in document order. The text stays valid, and all other bytes
// are unchanged.
func (d Document) Rewrite(edits ...Edit) string {
	if len(edits) == 0 {
		return d.text
	}
	var out strings.Builder
	out.Grow(len(d.text) + 256)
	copied := 0
	for _, edit := range edits {
		at, literal := d.literals[edit.At.Index], ""
		if d.IsJSON() {
			at, literal = span{edit.At.Index, edit.At.Index + len(edit.At.Raw)}, edit.JSON()
		} else {
			literal = quoteLike(d.text[at.start:at.end], edit.Text)
		}
		out.WriteString(d.text[copied:at.start])
		out.WriteString(literal)
		copied = at.end
	}
	out.WriteString(d.text[copied:])
	return out.String()
}

// JSON is the new text as a JSON string. If the edit only appends, the old text's bytes are unchanged.
func (e Edit) JSON() string {
	if added, kept := strings.CutPrefix(e.Text, e.At.Str); kept && e.At.Str != "" {
		return e.At.Raw[:len(e.At.Raw)-1] + jsonpath.Escape(added) + `"`
	}
	return `"` + jsonpath.Escape(e.Text) + `"`
}
