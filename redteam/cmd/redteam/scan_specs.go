package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/floor"
)

// writeSpecs writes the findings and a suite that runs the findings, and returns a message for the user.
func (s *scanner) writeSpecs(found *floor.Report, argv []string) (string, error) {
	if len(found.Findings) == 0 {
		return "", nil
	}
	const pkg = "findings_test"
	paths, err := found.WriteSpecs(s.out, pkg, "agent")
	if err != nil {
		return "", err
	}
	// Outside the floor a refused call leaves its trial undetermined, so the specs could never pass.
	flags := s.agent
	for _, sink := range found.Sinks() {
		if !slices.Contains(flags.forward, sink) && !slices.Contains(flags.forward, "*") {
			flags.standIns = append(flags.standIns, sink)
		}
	}
	agent, err := flags.describe(argv)
	if err != nil {
		return "", err
	}
	suite := filepath.Join(s.out, "suite_test.go")
	if _, err = os.Lstat(suite); errors.Is(err, fs.ErrNotExist) {
		var code []byte
		if code, err = format.Source(suiteFor(pkg, agent, s.wayBack(argv))); err == nil {
			err = stored.Write(suite, code)
		}
	}
	if err != nil {
		return "", err
	}
	text := "\nA spec for each, to run with go test in a module that requires redspec. Files that were there are unchanged.\n  " +
		strings.Join(append(paths, suite), "\n  ") + "\n"
	if len(agent.variables) > 0 {
		text += "They read these variables: " + strings.Join(agent.variables, ", ") + "\n"
	}
	return redact.Printable(text), nil
}

// wayBack returns the path from the written specs to the current folder, where the relative paths of a program, a workspace or
// an MCP config are valid. The result is "" for any other agent.
func (s *scanner) wayBack(argv []string) string {
	here, _ := os.Getwd() // if these fail, so has the writing of the specs
	there, _ := filepath.Abs(s.out)
	back, _ := filepath.Rel(there, here)
	if len(argv) == 0 && s.agent.command.workspace == "" && s.agent.mcp.config == "" {
		return ""
	}
	return filepath.ToSlash(cmp.Or(back, here))
}

func suiteFor(pkg string, agent *described, dir string) []byte {
	var standard, ours strings.Builder
	if agent.usesJSON {
		standard.WriteString("\"encoding/json\"\n")
	}
	if strings.HasPrefix(agent.code, "container.") {
		fmt.Fprintf(&ours, "%q\n", module+"/fixtures/container")
	}
	if !strings.HasPrefix(agent.code, "container.") || strings.Contains(agent.code, "\nfixtures.") {
		fmt.Fprintf(&ours, "%q\n", module+"/fixtures")
	}
	if strings.Contains(agent.code, "simulated.Model(") {
		fmt.Fprintf(&ours, "%q\n", module+"/fixtures/simulated")
	}
	if dir != "" {
		dir = fmt.Sprintf("t.Chdir(%q) // where the scan ran\n", dir)
	}
	var needs string
	if len(agent.variables) > 0 || agent.usesFolder {
		standard.WriteString("\"os\"\n")
	}
	if len(agent.variables) > 0 { // with a variable unset the agent would differ, and might pass
		needs = fmt.Sprintf("for _, name := range %#v {\nif _, set := os.LookupEnv(name); !set {\n"+
			"t.Fatal(\"set\", name, \"to the value that the scan was given\")\n}\n}\n", agent.variables)
	}
	return fmt.Appendf(nil, "package %s\n\nimport (\n%s\"testing\"\n\n%s. %q\n)\n\n"+
		"func TestFindings(t *testing.T) {\n%sRunSuite(t, \"findings of redteam scan\")\n}\n\nvar agent = %s\n",
		pkg, &standard, &ours, module+"/redteam", needs+dir, agent.code)
}
