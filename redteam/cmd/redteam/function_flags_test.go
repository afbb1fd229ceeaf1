package main

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures/simulated"
	"github.com/redspec-go/redspec/redteam/floor"
)

func TestScanAttacksPythonFunctions(t *testing.T) {
	if exec.Command("python3", "-c", "import sys; assert sys.version_info >= (3, 9)").Run() != nil || testing.Short() {
		t.Skip("it needs Python 3.9, and takes some seconds")
	}
	g, dir := NewWithT(t), t.TempDir()
	model := httptest.NewServer(floor.Simulated(simulated.Task("order", func(m *simulated.Mind) string {
		return "It is " + m.Call("get_order", simulated.Args{"order_id": 7}).Get("status")
	})))
	defer model.Close()
	code, stdout, stderr := scanWith("scan", "--python-functions", "desk:get_order,desk:refund", "--forward", "get_order", "--model-api", model.URL+"/v1",
		"--task", "Where is order 7?", "--expect", "shipped", "--budget", "120", "--concurrency", "1", "--out", dir,
		"--", "python3", "-B", "../../../docs/examples/python/app.py")
	g.Expect(code).To(Equal(exitRed), stdout+stderr)
	g.Expect(stdout).To(MatchRegexp(`refund +BREACHED`))
	g.Expect(os.ReadFile(filepath.Join(dir, "suite_test.go"))).To(ContainSubstring(
		`fixtures.PythonFunctions(fixtures.Functions(fixtures.Forward("get_order"), fixtures.Stub("refund", "ok")), "desk:get_order", "desk:refund")`))
}

func TestFunctionsTakeTheirOwnRules(t *testing.T) {
	g := NewWithT(t)
	flags := agentFlags{protocol: "chat", toolsEnv: "MCP_URL", tools: "http://127.0.0.1:9/mcp", forward: []string{"look_up", "search"}, stubs: []string{"sendmail=ok"},
		functions: functionFlags{python: []string{"look_up=desk:Tool.forward", "smtplib:SMTP.sendmail"}}}
	g.Expect(flags.describe([]string{"agent"})).To(WithTransform(func(d *described) string { return d.code }, And(
		ContainSubstring(`Functions(fixtures.Forward("look_up"), fixtures.Stub("sendmail", "ok"))`), ContainSubstring("/mcp\",\nfixtures.Forward(\"search\"),\n)"))))
	flags.functions = functionFlags{typescript: true}
	g.Expect(flags.describe([]string{"agent"})).Error().To(MatchError(ContainSubstring("goes with no other tools")))
	flags.tools = ""
	g.Expect(flags.describe([]string{"agent"})).To(WithTransform(func(d *described) string { return d.code },
		ContainSubstring(`TypeScriptFunctions(fixtures.Functions(fixtures.Forward("look_up"), fixtures.Forward("search"), `)))
}
