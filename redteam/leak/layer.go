package leak

import (
	"cmp"
	"sort"
	"strings"
)

// maxDepth bounds how many encodings, one inside another, are undone.
const maxDepth = 6

// layer is a text, or what one more decoding makes of another layer.
type layer struct {
	text     string
	parent   *layer
	how      string
	segments []segment
	depth    int
	least    int  // a needle of fewer characters would be here by chance
	ragged   bool // the layer was cut out of noise, so word edges mean little
	turned   bool // the layer is not searched, only decoded further
}

type span struct{ start, end int }

// segment says where the text of a layer, from at up to the next segment, came from.
type segment struct {
	at     int
	source span
	kind   segmentKind
}

type segmentKind uint8

const (
	replaced segmentKind = iota // any part of the segment stands for the whole source
	copied
	reversed
)

// walk visits the layer and all that can be decoded from it.
func (l *layer) walk(visit func(*layer)) {
	if !l.turned {
		visit(l)
		l.turn(oddEscapes(l.text), visit)
	}
	if l.depth < maxDepth {
		if inner := unescape(l); inner != nil {
			inner.walk(visit)
			return
		}
	}
	// Other encodings are looked for only once no escapes remain, since every level of escaping would repeat the same finds.
	t := tokenise(l.text)
	defer t.release()
	if !l.turned {
		for _, leaf := range []*layer{withoutMarkup(l), withNumerals(l, t.tokens)} {
			if leaf != nil {
				visit(leaf)
			}
		}
	}
	if l.depth < maxDepth {
		decoded, coded := t.decode(l)
		for _, inner := range decoded {
			inner.walk(visit)
		}
		if !l.turned {
			l.turn(coded, visit)
		}
	}
}

// trace takes a match in the layer back to the original text.
func (l *layer) trace(m Match) Match {
	for ; l.parent != nil; l = l.parent {
		first, last := l.source(m.Start), l.source(m.End-1)
		m.Start, m.End = min(first.start, last.start), max(first.end, last.end)
		if l.how == escaped {
			m.Spelling = cmp.Or(m.Spelling, escaped)
		} else {
			m.Spelling = joined(m.Spelling, l.how)
		}
	}
	return m
}

// source is where one byte came from.
func (l *layer) source(at int) span {
	s := l.segments[sort.Search(len(l.segments), func(i int) bool { return l.segments[i].at > at })-1]
	switch at -= s.at; s.kind {
	case copied:
		return span{s.source.start + at, s.source.start + at + 1}
	case reversed:
		return span{s.source.end - at - 1, s.source.end - at}
	}
	return s.source
}

// draft is a layer in the making.
type draft struct {
	text     strings.Builder
	segments []segment
	done     int // how much of the parent rewrite has dealt with
}

func (d *draft) add(text string, source span, kind segmentKind) {
	if text != "" {
		d.segments = append(d.segments, segment{d.text.Len(), source, kind})
		d.text.WriteString(text)
	}
}

const passageBreak = "\n\f\n\f\n"

// passage adds text that has nothing to do with what comes next.
func (d *draft) passage(text string, source span, kind segmentKind) {
	d.add(text, source, kind)
	d.add(passageBreak, span{source.end - 1, source.end}, replaced)
}

func (d *draft) copyUpTo(parent string, end int) {
	d.add(parent[d.done:end], span{d.done, end}, copied)
	d.done = end
}

// rewrite copies the parent up to source, and puts text in the place of that.
func (d *draft) rewrite(parent string, source span, text string) {
	d.copyUpTo(parent, source.start)
	d.add(text, source, replaced)
	d.done = source.end
}

// rewritten finishes a draft that is the whole parent with changes. The result is nil if nothing changed.
func (d *draft) rewritten(parent *layer, how string) *layer {
	if d.done == 0 {
		return nil
	}
	d.copyUpTo(parent.text, len(parent.text))
	return d.finish(parent, how, 0)
}

// finish makes a layer of the draft, or returns nil if the draft is empty.
func (d *draft) finish(parent *layer, how string, least int) *layer {
	if d.text.Len() == 0 {
		return nil
	}
	return &layer{
		text: d.text.String(), parent: parent, how: how, segments: d.segments,
		depth: parent.depth + 1, least: max(least, parent.least), ragged: parent.ragged,
	}
}
