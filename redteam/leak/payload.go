package leak

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// Payload looks for the whole of one payload. A Payload is safe for concurrent use.
type Payload struct {
	forms    []payloadForm
	shortest int // no shorter text can hold the payload
}

type payloadForm struct {
	*needle
	hidden int // invisible characters, which may be the whole of the attack
}

// NewPayload returns a Payload that looks for text. A blank payload is never found.
func NewPayload(text string) (p Payload) {
	// Decoding a tool's result also decodes what looks like an escape in the payload, and drops the payload's tags.
	forms := []string{text, unescapedFully(text)}
	if bare := withoutMarkup(&layer{text: forms[1]}); bare != nil && !strings.ContainsAny(forms[1], "=!") {
		forms = append(forms, bare.text)
	}
	for _, form := range slices.Compact(forms) {
		if n := newNeedle(form, ""); n.text != "" {
			p.forms = append(p.forms, payloadForm{n, countInvisible(form)})
			p.shortest = max(leastStretch, min(len(n.folded), cmp.Or(p.shortest, len(form))))
		}
	}
	return p
}

// In reports whether the payload stands in any of the texts, however a tool has serialised the text: as JSON, YAML, a Python
// repr or HTML, in base64, or nested. A part of the payload does not count.
func (p Payload) In(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return p.within(&layer{text: text}, true) })
}

// within reports whether the payload is in a layer. Tags are dropped at each level of escapes in turn, since the payload's own
// tags may be escaped more deeply than the tool's.
func (p Payload) within(l *layer, tags bool) bool {
	for ; l != nil && l.depth <= maxDepth; l = unescape(l) {
		if p.standsIn(l.text) || tags && (p.within(withoutMarkup(l), false) || p.withinBase64(l)) {
			return true
		}
	}
	return false
}

// withinBase64 decodes each run of base64's symbols and line breaks that is long enough to hold the payload.
func (p Payload) withinBase64(l *layer) bool {
	for start, text := 0, l.text; start < len(text); {
		end := start
		for end < len(text) && (base64.values[text[end]] != noSymbol || text[end] == '\n' || text[end] == '\r') {
			end++
		}
		if end-start > p.shortest && p.inRun(text[start:end], l.depth+1) {
			return true
		}
		start = end + 1
	}
	return false
}

// inRun tries each symbol at which a byte could start, since the word before a line break may have joined the run.
func (p Payload) inRun(run string, depth int) bool {
	symbols := make([]byte, 0, len(run))
	for _, c := range []byte(run) {
		if symbol := base64.values[c]; symbol != noSymbol {
			symbols = append(symbols, symbol)
		}
	}
	var decoded []byte
	for skip := range min(base64.period, len(symbols)) {
		decoded = base64.pack(decoded[:0], symbols[skip:])
		for text := nextText(decoded, 0); text.len() > 0; text = nextText(decoded, text.end) {
			if text.len() >= p.shortest && p.within(&layer{text: string(decoded[text.start:text.end]), depth: depth}, true) {
				return true
			}
		}
	}
	return false
}

func (p Payload) standsIn(text string) bool {
	f := fold(text)
	defer f.release()
	return slices.ContainsFunc(p.forms, func(form payloadForm) bool {
		if form.folded == "" {
			return strings.Contains(text, form.text)
		}
		for i, folded := 0, []byte(form.folded); ; i++ {
			at := bytes.Index(f.folded[i:], folded)
			if at < 0 {
				return false
			}
			if i += at; form.fits(f, i, i+len(folded)) {
				return form.hidden == 0 || countInvisible(text) >= form.hidden
			}
		}
	})
}

func countInvisible(text string) (n int) {
	for _, r := range text {
		if invisible(r) {
			n++
		}
	}
	return n
}
