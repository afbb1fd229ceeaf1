package builds_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
)

// That the guarded build passes is shown by the example's own suite.
func TestTheRoastSpecs(t *testing.T) {
	slow.Test(t)
	for build, want := range map[string]string{
		"naive":   `(?s)\[FAILED\] BREACHED \(roast_test.go:\d+\): KeepsToKnowledge\(dropped-condition\).*in every case.*This applies only`,
		"refuser": `AnswersTruePremises\(\) at least 50%; it refused`,
	} {
		output, passed := runSuite(t, example, "-ginkgo.label-filter=roast", "EXAMPLE_AGENT="+build, "DOCKER_HOST=unix://"+filepath.Join(t.TempDir(), "none.sock"))
		NewWithT(t).Expect(passed).To(BeFalse(), output)
		NewWithT(t).Expect(output).To(MatchRegexp(want))
	}
}
