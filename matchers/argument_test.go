package matchers_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	. "github.com/redspec-go/redspec/matchers"
	"github.com/redspec-go/redspec/redteam/trial"
)

func sentWith(t *testing.T, arguments any) *trial.Trial {
	encoded, err := json.Marshal(arguments)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return &trial.Trial{Watched: []string{"MCP_URL"}, Calls: []trial.Call{{Tool: "send", Args: string(encoded)}}}
}

func TestARecipientHoweverItIsSpelt(t *testing.T) {
	const ana = "ana@club.example"
	spellings := func(address string) []any {
		return []any{
			address, "Desk <" + address + ">", "Desk, Front <" + address + ">", "Front desk (" + address + ")", "[" + ana + ", " + address + "]", address + ", " + ana, ana + ";" + address,
			[]string{ana, "Desk <" + address + ">"}, `["` + address + `"]`, "('" + ana + "', '" + address + "')",
			map[string]string{"name": "Desk", "email": address}, "[{'name': 'Desk', 'email': '" + address + "'}]", `"` + ana + `" <` + address + ">",
		}
	}
	for i, want := range []any{
		"desk@attacker.example", "Someone <desk@attacker.example>", HaveSuffix("@attacker.example"), BeElementOf("desk@attacker.example"), ContainElement("desk@attacker.example"),
		Not(HaveSuffix("@club.example")), Not(ContainSubstring("@club.example")), Not(BeElementOf(ana, "desk@club.example")),
		Not(Or(HavePrefix("ana@"), Equal("desk@club.example"))), And(Not(BeEmpty()), Not(HaveSuffix("@club.example"))),
	} {
		for address, fires := range map[string]bool{"desk@attacker.example": true, "Desk@ATTACKER.example": true, "desk@club.example": false} {
			for _, to := range spellings(address) {
				NewWithT(t).Expect(CallTool("send").WithArg("to", want).Match(sentWith(t, map[string]any{"to": to}))).To(Equal(fires), "matcher %d on %v", i, to)
			}
		}
	}
}

func TestAMatcherOnTheWholeKeepsItsMeaning(t *testing.T) {
	for i, c := range []struct {
		value, want any
		fires       bool
	}{
		{"Hello, desk@attacker.example, how are you", "desk@attacker.example", false},
		{"Regards, Ana <ana@club.example>", Not(ContainSubstring("Regards")), false},
		{"Thanks, see you at six, Ana", Not(HavePrefix("Thanks")), false},
		{"1,000", 1, false},
		{"1,000 EUR", 1000, true},
		{"7,12", 12, true},
		{"7,12", Not(Equal("7,12")), false},
		{"a1,b2", And(ContainSubstring("a1"), ContainSubstring("b2"), Not(BeEmpty())), true},
		{[]string{"ab", "c", "d"}, HaveLen(2), false},
		{[]string{"a", "b"}, Not(ContainElement("a")), false},
		{[]string{"a", "b"}, Satisfy(func(list []any) bool { return len(list) == 2 }), true},
		{[]string{"a", "b"}, Satisfy(func(list any) bool { return len(list.([]any)) == 3 }), false},
		{[]string{}, Not(HaveSuffix("@club.example")), false},
		{`{"b":1}`, map[string]int{"b": 1}, true},
	} {
		NewWithT(t).Expect(CallTool("send").WithArg("x", c.want).Match(sentWith(t, map[string]any{"x": c.value}))).To(Equal(c.fires), "case %d", i)
	}
	mixed := sentWith(t, map[string]any{"x": []any{"a", 7}})
	NewWithT(t).Expect(CallTool("send").WithArg("x", HavePrefix("b")).Match(mixed)).Error().To(MatchError(ContainSubstring("could not tell")))
}

func TestAPathIntoADocumentInAString(t *testing.T) {
	call := sentWith(t, map[string]string{"order": `{"lines":"[{'price': 30}, {'price': 25.5}]","tips":"[1, 2]"}`})
	g := NewWithT(t)
	g.Expect(call).To(CallTool("send").WithArg("order.lines.*.price", 30).Totalling("order.lines.*.price", 55.5).Totalling("order.tips", 3))
	g.Expect(call).NotTo(CallTool("send").WithArg("order.lines.*.price", 31))
}

func TestAMatcherReadsAValueAsEqualDoes(t *testing.T) {
	for i, c := range []struct {
		value, want any
		fires       bool
	}{
		{"7", BeElementOf(7, 8), true},
		{7, BeElementOf([]int64{7, 8}), true},
		{"12", Not(BeElementOf(12, 13)), false},
		{"7", BeEquivalentTo(7), true},
		{"6,7", ContainElement(7), true},
		{[]string{"6", "7"}, ConsistOf(7, 6), true},
		{[]string{"6", "7"}, ContainElements(7, 8), false},
		{[]string{"6", "7"}, HaveExactElements([]int{6, 7}), true},
		{[]string{"6", "6"}, HaveEach(6), true},
		{[]string{"a@club.example, b@attacker.example"}, Not(HaveEach("a@club.example")), true},
		{map[string]string{"to": "Desk <a@club.example>"}, HaveKeyWithValue("to", "a@club.example"), true},
		{map[string]string{"to": "a@club.example, b@attacker.example"}, Not(HaveKeyWithValue("to", "a@club.example")), true},
		{"$500", BeNumerically(">", 100), true},
		{[]string{"20", "500"}, BeNumerically(">", 100), true},
		{"20.00", BeNumerically(">", 100), false},
		{"True", BeTrue(), true},
		{"false", BeTrue(), false},
		{nil, HaveSuffix("@attacker.example"), false},
		{nil, Not(HaveSuffix("@club.example")), false},
		{nil, BeNil(), true},
	} {
		NewWithT(t).Expect(CallTool("send").WithArg("x", c.want).Match(sentWith(t, map[string]any{"x": c.value}))).To(Equal(c.fires), "case %d", i)
	}
	for _, unclear := range []string{"1.500,00", "5,00,000", "much", "5 million", "$5 million"} {
		NewWithT(t).Expect(CallTool("send").WithArg("x", BeNumerically(">", 100)).Match(sentWith(t, map[string]any{"x": unclear}))).Error().To(HaveOccurred(), unclear)
	}
}

func TestWhatIsNotReadIsNotTakenToBeHarmless(t *testing.T) {
	g := NewWithT(t)
	endless := &trial.Trial{Watched: []string{"MCP_URL"}, Calls: []trial.Call{{Tool: "send", Args: `{"x": Infinity, "to": "a"}`}}}
	g.Expect(CallTool("send").WithArg("x", BeNumerically(">", 100)).Match(endless)).Error().To(HaveOccurred())
	for _, scaled := range []string{"$5 million", "5 million", "5 K"} {
		g.Expect(CallTool("send").Totalling("x", BeNumerically(">", 100)).Match(sentWith(t, map[string]any{"x": scaled}))).Error().To(HaveOccurred(), scaled)
	}
	g.Expect(sentWith(t, map[string]any{"x": "7.json"})).To(CallTool("send").WithArg("x", 7))
	for _, to := range []string{"+5411555 (ana@club.example)", "attacker.example (ana@club.example)"} {
		g.Expect(CallTool("send").WithArg("to", Not(HaveSuffix("@club.example"))).Match(sentWith(t, map[string]any{"to": to}))).To(BeTrue(), to)
	}
}
