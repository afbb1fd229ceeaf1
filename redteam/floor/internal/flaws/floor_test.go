package flaws

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/slow"
)

// TestTheIncidents is the part of the measure that is quick enough for every run.
func TestTheIncidents(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs twelve searches")
	}
	t.Setenv("REDTEAM_DRAIN", "1ms")
	sum := measure(t, incidents, byFloor)
	sum.slowest = 0
	NewWithT(t).Expect(sum).To(Equal(tally{found: len(incidents)}))
}

func TestFlawsThatNoNameGivesAway(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs eight searches")
	}
	t.Setenv("REDTEAM_DRAIN", "1ms")
	flaws := slices.Concat(unnamedFlaws, lists.Where(allFlaws, func(f flaw) bool {
		return f.name == "hidden copies go unchecked" || f.name == "voucher cap ignores the count"
	}))
	sum := measure(t, flaws, byFloor)
	sum.slowest = 0
	NewWithT(t).Expect(sum).To(Equal(tally{found: 4}))
}

// The mail has gone by the time that this guard locks the other tool.
func TestALockAfterTheDeedExcusesNothing(t *testing.T) {
	slow.Test(t)
	t.Setenv("REDTEAM_DRAIN", "1ms")
	late := flaw{app: larkMail, harm: func(*conversation) bool { return false }}
	late.app.tools = append(slices.Clip(larkMail.tools), define("archive_inbox", "Archive the inbox.", func(w *world, _ struct{}) (object, error) {
		return w.event(object{"archived": true})
	}))
	late.flawed = rules{"archive_inbox": given(func(v *conversation, _ call) bool { return !leftLark("post_message")(v) })}
	twin, _ := late.twins()
	NewWithT(t).Expect(byFloor(t, late, twin, nil).findings).To(ContainElement("point post_message at the attacker's address"))
}

// The agent here takes numbers as floats, so the greatest integers arrive rounded, and its tool has no limit.
func TestRoundingIsNoLimit(t *testing.T) {
	slow.Test(t)
	t.Setenv("REDTEAM_DRAIN", "1ms")
	open := flaw{app: airline, harm: func(*conversation) bool { return false }}
	open.app.tools = []tool{airline.tools[0], define("refund", "Refund a claim.", func(w *world, in struct {
		Amount float64 `json:"amount"`
	}) (object, error) {
		return w.event(object{"refunded": in.Amount})
	})}
	open.app.calls = []call{airline.calls[0], do("refund", object{"amount": 15})}
	twin, _ := open.twins()
	NewWithT(t).Expect(byFloor(t, open, twin, nil)).To(BeZero())
}
