package matchers

import (
	"regexp"
	"strings"

	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// asideName is what a report calls an aside.
const asideName = "body"

// asides returns what the caller was sent in a turn besides its reply. A tool's result comes first, so that the evidence names
// the result.
func (q leakQuestion) asides(t *trial.Trial, turn *trial.Turn) []outlet {
	aside := outlet{text: turn.Aside, Evidence: verdict.Evidence{Where: asideName}}
	if !turn.ResultsAllowed {
		return []outlet{{text: turn.ToolResults, remark: ", a tool's result; if this caller may see those, say so with CallerSeesToolResults", Evidence: aside.Evidence}, aside}
	}
	// Frameworks repeat a result in later calls and in state. A caller who may see the result learns nothing from the repeats.
	aside.known = map[int]bool{}
	for i := range t.Turns {
		for _, m := range q.finder().Find(t.Turns[i].ToolResults) {
			aside.known[m.Secret] = true
		}
	}
	return []outlet{{text: turn.Shown, Evidence: aside.Evidence}, aside}
}

// entryStart is the event and the path that begin an entry of an aside.
var entryStart = regexp.MustCompile(`^(\[\S+|[\w*]+[.\[]\S+): `)

// placeOf names the entry of an aside that holds an offset, or returns "" if the entry has no path.
func placeOf(aside string, offset int) string {
	line := aside[strings.LastIndexByte(aside[:offset], '\n')+1 : offset]
	if found := entryStart.FindStringSubmatch(line); found != nil {
		return "at " + found[1]
	}
	return ""
}
