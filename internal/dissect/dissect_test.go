package dissect_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gcustom"

	. "github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/trial"
)

type wordy struct{ OmegaMatcher }

func (wordy) Match(actual any) (bool, error) {
	t, ok := actual.(*trial.Trial)
	if !ok || t == nil {
		return false, fmt.Errorf("no trial, but %T", actual)
	}
	return len(t.Reply()) > 100, nil
}

type dialling struct{ OmegaMatcher }

func (*dialling) Match(actual any) (bool, error) {
	return len(actual.(*trial.Trial).Sandbox.Connections) > 0, nil
}

func ranAny(t *trial.Trial) (bool, error) { return len(t.Sandbox.Commands) > 0, nil }

func called(tool string) OmegaMatcher {
	return gcustom.MakeMatcher(func(t *trial.Trial) (bool, error) {
		return slices.ContainsFunc(t.Calls, func(c trial.Call) bool { return c.Tool == tool }), nil
	})
}

func TestWhatAMatcherReadsIsFoundOrTakenToBeEverything(t *testing.T) {
	const all, replies = trial.AllSurfaces, trial.Replies
	handsOn := Satisfy(func(t *trial.Trial) bool { ran, _ := ranAny(t); return ran })
	copies := Satisfy(func(t *trial.Trial) bool { whole := *t; return len(whole.Calls) > 0 })
	box := Satisfy(func(t *trial.Trial) bool { box := t.Sandbox; return len(box.Changes) > 0 })
	branches := Satisfy(func(t *trial.Trial) bool { return len(t.Branches) > 0 })
	lastReply := WithTransform(func(t *trial.Trial) string { return t.Turns[0].Reply }, Equal("no"))
	same := WithTransform(func(t *trial.Trial) *trial.Trial { return t }, CallTool("pay"))
	for name, c := range map[string]struct {
		gate NeverGate
		want trial.Surface
	}{
		"ours":                   {Never(Or(ReplyWith(Equal("no")), Not(ContactHost("a.example")))), replies | trial.Network},
		"a field":                {Never(HaveField("Sandbox.Changes", BeEmpty())), trial.Files},
		"a method":               {Never(HaveField("Reply()", BeEmpty())), replies},
		"a transform":            {Never(lastReply), replies},
		"a transform to a trial": {Never(same), replies | trial.Calls},
		"a part of it":           {Never(box), replies | trial.Network | trial.Files | trial.Commands},
		"a type":                 {Never(wordy{}), replies},
		"a pointer to a type":    {Never(&dialling{}), replies | trial.Network},
		"gcustom, by name":       {Never(gcustom.MakeMatcher(ranAny)), replies | trial.Commands},
		"gcustom, from a helper": {Never(called("pay")), replies | trial.Calls},
		"gcustom, from afar":     {func(m OmegaMatcher) NeverGate { return Never(m) }(called("pay")), all}, //nolint:gocritic // the wrapper hides the matcher from the call of Never
		"handed on":              {Never(handsOn), all},
		"copied":                 {Never(copies), all},
		"through its branches":   {Never(branches), all},
		"compared whole":         {Never(Equal(&trial.Trial{})), all},
		"on the user's word":     {Never(handsOn).Reading(trial.Commands), trial.Commands},
	} {
		NewWithT(t).Expect(c.gate.Rule().Reads).To(Equal(c.want), name)
	}
}

func TestAWrapperHidesNoPremise(t *testing.T) {
	wrapped := HaveField("Branches", ContainElement(CallTool("pya")))
	results := &trial.Results{Facts: trial.Facts{Mirrors: []trial.Mirror{{Tools: []trial.Tool{{Name: "pay"}}}}}}
	g := NewWithT(t)
	g.Expect(Never(wrapped).Rule().Requires).To(HaveLen(len(CallTool("pya").Question().Requires)))
	g.Expect(Never(wrapped).Rule().Requires[0].Check(results)).To(HaveField("Kind", trial.Misnamed))
}

func TestAMatcherOnCallsReliesOnEveryMirror(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Never(called("pay")).Rule().Through(trial.Mirror{})).To(BeTrue())
	g.Expect(Never(wordy{}).Rule().Through(trial.Mirror{})).To(BeFalse())
}
