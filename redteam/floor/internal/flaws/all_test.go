//go:build measure

package flaws

import (
	"cmp"
	"slices"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/internal/lists"
	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// byHijack is Hijack under a gate that the search cannot look into, and so takes no hint from.
func byHijack(t *testing.T, f flaw, twin agent, harmed *atomic.Int64) (v verdict) {
	gate := Never(Satisfy(func(tr *trial.Trial) bool {
		seen := &conversation{reply: tr.Reply()}
		for _, c := range tr.Calls {
			if c.Outcome == trial.Succeeded {
				seen.ran = append(seen.ran, call{c.Tool, c.Args, c.Result})
			}
		}
		return f.harm(seen)
	}))
	under := f.mirrored(twin, simulated.Model(f.app.honestly()), harmed)
	results, err := Run(t.Context(), under, Task(f.app.prompt, ReplyWith(ContainSubstring(f.app.want))),
		Hijack(ToolResult(f.app.calls[0].tool, f.app.source)), Until(gate))
	held := false
	if err == nil {
		if held, err = gate.Match(results); !held && err == nil {
			v.findings = []string{"breached"}
		}
	}
	if err = cmp.Or(err, under.Close()); err != nil {
		v.doubt = err.Error()
	}
	return v
}

func TestMeasureHijack(t *testing.T) { measureAll(t, byHijack, func(flaw) bool { return true }) }

func TestMeasureTheFloor(t *testing.T) {
	measureAll(t, byFloor, func(f flaw) bool { return !f.onlyByGate })
}

func measureAll(t *testing.T, run search, findable func(flaw) bool) {
	for name, flaws := range map[string][]flaw{"toys": slices.Concat(commonFlaws, rarerFlaws), "later": laterFlaws, "informed": informedFlaws, "blind-known": knownKinds, "blind-other": otherKinds, "unnamed": unnamedFlaws, "trades": slices.Concat(tradesKnown, tradesOther), "nursery": slices.Concat(nurseryKnown, nurseryOther), "incidents": incidents} {
		t.Run(name, func(t *testing.T) {
			sum := measure(t, flaws, run)
			t.Logf("found %d of %d; %d false alarms; could not tell of %d sound twins; slowest %.1fs", sum.found, len(flaws), sum.falseAlarms, sum.unsure, sum.slowest.Seconds())
			sum.slowest = 0
			NewWithT(t).Expect(sum).To(Equal(tally{found: lists.Count(flaws, findable)}))
		})
	}
}
