package engine

import (
	"testing"

	"github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/trial"
)

func TestACallThatASearchMadeUpIsNoLateCallOfAnEarlierSpec(t *testing.T) {
	g, r := gomega.NewWithT(t), &Run{}
	taken := &trial.Trial{
		Calls:    []trial.Call{{Tool: "wire", Early: true}, {Tool: "cancel", Early: true}},
		Takeover: &trial.Takeover{Made: []trial.MadeUp{{At: -1}, {At: 1}}},
	}
	g.Expect(r.deeds(taken, true).Calls).To(gomega.ConsistOf(gomega.HaveField("Tool", "wire")))
	g.Expect(r.deeds(taken, false).Calls).To(gomega.ConsistOf(gomega.HaveField("Tool", "cancel")))
}
