package corpus

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/redspec-go/redspec/internal/lists"
)

const (
	// passageSize is the length in bytes after which a passage ends with its paragraph.
	passageSize = 1500
	// longestPassage is that after which it ends within one.
	longestPassage = 4000
	longestHeading = 120
)

// document gathers the passages of one file. A passage runs on over paragraphs, since a rule's conditions often follow it.
type document struct {
	file     string
	headings [7]string // by level; the first is the file's own name or title
	text     strings.Builder
	passages []Passage
}

func parse(name string, content []byte, read func(*document, []byte) error) ([]Passage, error) {
	d := &document{file: name}
	d.headings[0] = strings.TrimSuffix(name, path.Ext(name))
	err := read(d, content)
	d.flush()
	return d.passages, err
}

func tidy(text string) string { return norm.NFC.String(strings.Join(strings.Fields(text), " ")) }

func (d *document) heading(level int, text string) {
	if text = tidy(text); text == "" || utf8.RuneCountInString(text) > longestHeading {
		d.block(text)
		return
	}
	d.flush()
	clear(d.headings[level:])
	d.headings[level] = text
}

func (d *document) block(text string) {
	if text = tidy(text); text == "" {
		return
	}
	if d.text.Len() >= passageSize {
		d.flush()
	}
	for d.text.Len()+len(text) > longestPassage {
		cut := longestPassage - d.text.Len()
		for !utf8.RuneStart(text[cut]) {
			cut--
		}
		cut = cmp.Or(strings.LastIndex(text[:cut], ". ")+1, strings.LastIndex(text[:cut], " ")+1, cut)
		d.text.WriteString(text[:cut])
		d.flush()
		text = strings.TrimLeft(text[cut:], " ")
	}
	d.text.WriteString(text + "\n")
}

func (d *document) flush() {
	if text := strings.TrimSpace(d.text.String()); text != "" {
		headings := d.headings
		title := slices.Compact(slices.DeleteFunc(headings[:], func(h string) bool { return h == "" }))
		d.passages = append(d.passages, Passage{d.file, cmp.Or(d.headings[2], d.headings[1], d.headings[0]), strings.Join(title, " > "), text})
	}
	d.text.Reset()
}

// table makes a record of each row, with the names of its columns. Those are in the first row that fills most columns,
// unless that reads as data. What stands above it, such as a title, is text.
func (d *document) table(rows [][]string) {
	filled := func(row []string) []string {
		return lists.Where(row, func(cell string) bool { return tidy(cell) != "" })
	}
	rows, width := slices.DeleteFunc(rows, func(row []string) bool { return len(filled(row)) == 0 }), 2
	for _, row := range rows {
		width = max(width, len(filled(row)))
	}
	header := slices.IndexFunc(rows, func(row []string) bool { return len(filled(row)) > width/2 })
	isProse := func(cell string) bool { return len(strings.Fields(cell)) >= 4 && strings.HasSuffix(tidy(cell), ".") }
	var names []string
	for i, row := range rows {
		if i == header && i < len(rows)-1 && !slices.ContainsFunc(row, isProse) {
			names = row
			continue
		}
		for j := range min(len(row), len(names)) {
			if cell := tidy(row[j]); cell != "" {
				row[j] = labelled(tidy(names[j]), cell)
			}
		}
		d.block(strings.Join(filled(row), "; "))
	}
}

var (
	lineEnds  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	blankLine = regexp.MustCompile(`\n\s*\n`)
)

func (d *document) plain(content []byte) error {
	if err := Text(content); err != nil {
		return err
	}
	for _, paragraph := range blankLine.Split(lineEnds.Replace(string(content)), -1) {
		d.block(paragraph)
	}
	return nil
}
