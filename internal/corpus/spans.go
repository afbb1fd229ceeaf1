package corpus

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

const (
	// The copies of merged cells may take spreadFactor times a page's own size, and spreadFloor more.
	spreadFactor = 16
	spreadFloor  = 1 << 20
	// cellSize is what a copy counts for beside its text.
	cellSize   = len("<td></td>")
	widestCell = 1000 // as in browsers
)

var errSpread = errors.New("the merged cells of its tables would make it many times as large: split them")

// spreader puts a copy of each merged cell in every place that it covers, so that each row reads alone.
type spreader struct{ room int }

// merged is a cell that reaches down.
type merged struct {
	name, text string
	lastRow    int
}

func spreadCells(root *html.Node, room int) error {
	s := spreader{room}
	for _, n := range slices.Collect(root.Descendants()) {
		if n.Type == html.ElementNode && n.Data == "table" {
			named := headed(n)
			for _, group := range children(n, "thead", "tbody", "tfoot") { // no cell reaches out of its group
				s.spread(children(group, "tr"), named)
			}
		}
	}
	if s.room < 0 {
		return errSpread
	}
	return nil
}

// spread repeats a cell's text sideways only where the columns are named.
func (s *spreader) spread(rows []*html.Node, named bool) {
	var above []merged    // by column
	var groups *html.Node // the row before, if it names groups of columns
	for y, row := range rows {
		for len(above) > 0 && above[len(above)-1].lastRow < y {
			above = above[:len(above)-1]
		}
		x, wide, cells := 0, false, children(row, "td", "th")
		if len(cells) == 1 && len(above) == 0 && span(cells[0], "rowspan") == 1 { // a title or a note, however wide
			groups = nil
			continue
		}
		for _, cell := range cells {
			for ; x < len(above) && above[x].lastRow >= y; x++ {
				s.insert(row, above[x], cell)
			}
			if s.room < 0 {
				return
			}
			across, down := min(max(span(cell, "colspan"), 1), widestCell), cmp.Or(span(cell, "rowspan"), len(rows))
			m := merged{name: cell.Data, lastRow: y + min(down, len(rows)) - 1}
			if across > 1 || down > 1 {
				m.text = textOf(cell)
			}
			for i := range across {
				if i > 0 {
					if wide = true; !named {
						m.text = ""
					}
					s.insert(row, m, cell.NextSibling)
				}
				if x == len(above) {
					above = append(above, m)
				}
				above[x], x = m, x+1
			}
		}
		for _, m := range above[x:] {
			if m.lastRow < y { // a short row leaves a gap before what reaches down
				m.text = ""
			}
			s.insert(row, m, nil)
		}
		if s.room < 0 {
			return
		}
		if groups != nil && allHeads(row) {
			s.join(groups, row)
		}
		if groups = nil; wide && allHeads(row) {
			groups = row
		}
	}
}

func (s *spreader) insert(row *html.Node, m merged, before *html.Node) {
	cell := &html.Node{Type: html.ElementNode, Data: m.name}
	setText(cell, m.text)
	row.InsertBefore(cell, before)
	s.room -= cellSize + len(m.text)
}

// join makes one row of two that name the columns, as in "Price" over "monthly" and "yearly".
func (s *spreader) join(upper, lower *html.Node) {
	groups, names := children(upper, "th"), children(lower, "th")
	for i, group := range groups {
		if text := textOf(group); i >= len(names) {
			s.insert(lower, merged{name: "th", text: text}, nil)
		} else if name := textOf(names[i]); name != text {
			setText(names[i], text+" "+name)
			s.room -= len(text)
		}
	}
	upper.Parent.RemoveChild(upper)
}

// span is 1 unless the attribute is a count.
func span(cell *html.Node, key string) int {
	if n, err := strconv.Atoi(strings.TrimSpace(attribute(cell, key))); err == nil && n >= 0 {
		return n
	}
	return 1
}
