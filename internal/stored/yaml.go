package stored

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/redact"
)

// maxProblems is how many of a file's problems are listed.
const maxProblems = 200

// Document is a YAML file that people edit, and the problems found so far.
type Document struct {
	Path    string
	Content []byte
	Tree    *yaml.Node // the whole document, with the surrounding comments
	Root    *yaml.Node // the top-level mapping

	problems []problem
}

type problem struct {
	line int
	text string
}

// ReadYAML reads a file that holds one mapping. JSON is YAML too.
func ReadYAML(path string) (*Document, error) {
	content, err := Read(path)
	if err != nil {
		return nil, err
	}
	return ParseYAML(path, content)
}

// ParseYAML is ReadYAML for content that is at hand.
func ParseYAML(path string, content []byte) (*Document, error) {
	switch {
	case len(content) > maxText:
		return nil, tooLarge(path, maxText)
	case marks(content) > maxMarks:
		return nil, fmt.Errorf("%s has more than the limit of %d keys, items and commas: split it", path, maxMarks)
	}
	d := &Document{Path: path, Content: content}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); len(d.problems) == 0; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && d.Root == nil:
			d.Problem(1, "the file is empty")
		case errors.Is(err, io.EOF):
			return d, nil
		case err != nil:
			d.report(err)
		case doc.Content[0].Tag == "!!null" && d.Root != nil:
		case d.Root != nil:
			d.Problem(doc.Line, "a second document begins here, and the file takes one")
		case doc.Content[0].Kind != yaml.MappingNode:
			d.Problem(doc.Line, "the file must hold keys and their values")
		default:
			d.Tree, d.Root = &doc, doc.Content[0]
			if d.measure(d.Root, map[*yaml.Node]extent{}); len(d.problems) == 0 {
				d.findCuts(d.Root, nil)
			}
		}
	}
	return nil, d.Err()
}

// Header is the file's format and version, or zero if missing.
func (d *Document) Header() (header Header) {
	_ = d.Root.Decode(&header) // Check reports what is missing
	return header
}

// Beside resolves a path in the file against the file's folder.
func (d *Document) Beside(path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(d.Path), path)
}

// Decode fills a value from the whole file. An unknown key is a problem.
func (d *Document) Decode(into any) {
	decoder := yaml.NewDecoder(bytes.NewReader(d.Content))
	decoder.KnownFields(true)
	d.report(decoder.Decode(into))
}

var (
	atLine     = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownKey = regexp.MustCompile(`field (.*) not found in type .*`)
)

// report adds the problems in an error of the YAML library, which may be nil.
func (d *Document) report(err error) {
	var texts []string
	if several, ok := errors.AsType[*yaml.TypeError](err); ok {
		texts = several.Errors
	} else if err != nil {
		texts = []string{err.Error()}
	}
	for _, text := range texts[:min(len(texts), maxProblems+1)] {
		parts := atLine.FindStringSubmatch(text)
		line, _ := strconv.Atoi(parts[1]) // the library leaves out line 1
		d.Problem(max(line, 1), "%s", unknownKey.ReplaceAllString(parts[2], `the key "$1" is not known here`))
	}
}

// Node returns the value at a path of keys and positions, such as "rules.2.id", or else the last value found on the way.
func (d *Document) Node(path string) (node *yaml.Node, found bool) {
	node = d.Root
	for step := range strings.SplitSeq(path, ".") {
		at, err := strconv.Atoi(step)
		if node.Kind == yaml.MappingNode {
			for at = 1; at < len(node.Content) && node.Content[at-1].Value != step; at += 2 {
			}
		} else if err != nil {
			return node, false
		}
		if at < 0 || at >= len(node.Content) {
			return node, false
		}
		node = node.Content[at]
	}
	return node, true
}

// ProblemAt is Problem for the line of a path.
func (d *Document) ProblemAt(path, format string, args ...any) {
	node, _ := d.Node(path)
	d.Problem(node.Line, format, args...)
}

// Problem notes a fault on a line.
func (d *Document) Problem(line int, format string, args ...any) {
	d.problems = append(d.problems, problem{line, fmt.Sprintf(format, args...)})
}

// Err lists the problems as path:line: text, or is nil.
func (d *Document) Err() error {
	slices.SortStableFunc(d.problems, func(a, b problem) int { return a.line - b.line })
	var errs []error
	for i, p := range slices.Compact(slices.Clone(d.problems)) {
		if i == maxProblems {
			errs = append(errs, fmt.Errorf("%s:%d: more problems follow", d.Path, p.line))
			break
		}
		errs = append(errs, fmt.Errorf("%s:%d: %s", d.Path, p.line, strings.ReplaceAll(p.text, "\n", `\n`)))
	}
	return redact.Error(errors.Join(errs...))
}

// ReadYAML decodes a file that has this header. Unknown keys are among the document's problems, and not in the error.
func (want Header) ReadYAML(path string, into any) (*Document, error) {
	content, err := Read(path)
	if err != nil {
		return nil, err
	}
	return want.ParseYAML(path, content, into)
}

// ParseYAML is ReadYAML for content that is at hand.
func (want Header) ParseYAML(path string, content []byte, into any) (*Document, error) {
	doc, err := ParseYAML(path, content)
	if err != nil {
		return nil, err
	}
	if err := want.Check(path, doc.Header()); err != nil {
		return nil, err
	}
	doc.Decode(into)
	return doc, nil
}

// EncodeYAML writes a value as people would.
func EncodeYAML(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return out.Bytes(), err
}
