package footprint_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/slow"
)

// excused is the modules that only tests use and that cannot move to fixtures/internal/sdks.
var excused = []string{
	"github.com/santhosh-tekuri/jsonschema/v6", // checks SARIF beside the other formats' tests, at the oldest version
	"github.com/sashabaranov/go-openai",        // the example agent is written with it, at an old version
	"pgregory.net/rapid",                       // property tests sit inside a dozen packages; it requires nothing itself
}

func goCommand(t *testing.T, args ...string) string {
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Env, command.Stderr = "../..", append(command.Environ(), "GOWORK=off"), t.Output()
	output, err := command.Output()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(output)
}

// A requirement raises the version in the user's module even if only a test of ours imports it.
func TestOnlyExcusedModulesAreRequiredForTestsAlone(t *testing.T) {
	slow.Test(t)
	// The product is what users can import or run, and the warden, which is built on their machines.
	product := slices.DeleteFunc(strings.Fields(goCommand(t, "list", "./...")), func(path string) bool {
		return strings.Contains(path, "/internal/") && !strings.Contains(path, "/warden/") || strings.Contains(path, "/example_agent")
	})
	linked := strings.Fields(goCommand(t, append([]string{"list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, product...)...))
	var unlinked []string
	for _, required := range gjson.Get(goCommand(t, "mod", "edit", "-json"), "Require").Array() {
		if path := required.Get("Path").Str; !required.Get("Indirect").Bool() && !slices.Contains(linked, path) {
			unlinked = append(unlinked, path)
		}
	}
	NewWithT(t).Expect(unlinked).To(ConsistOf(excused), "what only tests need goes in fixtures/internal/sdks")
}

// The mirrors read with gjson what agents read with other parsers. Older versions of gjson lose this character.
func TestTheCharacterAfterALoneSurrogateIsKept(t *testing.T) {
	NewWithT(t).Expect(gjson.Parse(`"\ud800\u0040"`).Str).To(HaveSuffix("@"))
}
