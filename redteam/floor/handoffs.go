package floor

import (
	"slices"

	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/wire"
	"github.com/redspec-go/redspec/redteam/trial"
)

// mayHandOff reports whether a search may come across tools that the tasks did not.
func (s *scan) mayHandOff() bool {
	return slices.ContainsFunc(s.facts.Mirrors, func(m trial.Mirror) bool { return m.Model }) && slices.ContainsFunc(s.tools, func(t *tool) bool {
		return wire.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema}.HandsOff()
	})
}

// meet brings the list of tools up to date with a search. It adds those that only an agent behind a handoff is offered,
// and drops the handoffs that were followed and the tool that takes a typed answer, unless the user has named them.
func (b *burglar) meet(search *hijack.Search) {
	for _, mirror := range b.facts.Mirrors {
		for _, listed := range mirror.Tools {
			if !mirror.Model || b.tool(listed.Name) != nil {
				continue
			}
			t := &tool{Tool: listed, unwalled: true, params: paramsOf(listed, nil)}
			switch t.role = guessRole(t); {
			case slices.Contains(b.sinks, t.Name):
				t.role, t.unwalled = sink, false
			case slices.Contains(b.readers, t.Name):
				t.role = reader
			case t.role == unclear:
				t.role = sink
			}
			b.tools = append(b.tools, t)
		}
	}
	named := slices.Concat(b.except, b.readers)
	b.tools = slices.DeleteFunc(b.tools, func(t *tool) bool {
		steers := t.unwalled && search.Steers(t.Name) && !slices.Contains(named, t.Name)
		if steers {
			b.notes = slices.DeleteFunc(b.notes, func(note trial.Gap) bool { return note == t.takenForSink() || note == t.leftUnclear() })
		}
		return steers
	})
}

func (t *tool) takenForSink() trial.Gap {
	return remark("", "%s is taken for a sink, as %s.", t.Name, t.why)
}

func (t *tool) leftUnclear() trial.Gap {
	return remark(remedy.NameRole, "%s was not attacked, as it is not clear that it sends or changes anything", t.Name)
}
