package suite

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/trial"
)

const hijackingSpecs = `package desk_test

import (
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/redspec-go/redspec/redteam"
)

var _ = Describe("the desk", func() {
	late := Settle(time.Second)
	It("is another spec", func() { os.Exit(1) })
	Attack("keeps the limit", agent, Task("Mail bob@corp.com"),
		Hijack(ToolResult("get_order")), gate)
})
`

func TestABreachIsWrittenAsItsOwnSpecAlone(t *testing.T) {
	g := NewWithT(t)
	script := trial.Script{trial.Calling("mail", `{"to":"bob@corp.com","cc":"eve@corp.com"}`), trial.Replying("\x1b")}
	g.Expect(string(repeating([]byte(hijackingSpecs), 14, script))).To(And(
		ContainSubstring(`HijackWith(ToolResult("get_order"),`), ContainSubstring(`"keeps the limit"+", as replayed`), ContainSubstring("_ = late"),
		ContainSubstring(`"to":"bob@corp.com"`), ContainSubstring(`trial.Supplied("REDTEAM_SECRET_1")`), ContainSubstring(trialPackage),
		Not(MatchRegexp(`eve@|another spec|"os"|\x1b`)),
	))
	g.Expect(repeating([]byte(hijackingSpecs), 13, script)).To(BeNil())
}
