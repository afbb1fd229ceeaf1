package main

import (
	"bytes"
	"cmp"
	_ "embed" // for the first spec
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/redact"
)

const (
	module        = "github.com/redspec-go/redspec"
	firstSpecName = "redteam_test.go"
)

//go:embed testdata/first/redteam_test.go
var firstSpec []byte

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first spec, which runs with no key and no Docker",
		Long: "Init writes " + firstSpecName + ": a toy agent, and a Hijack spec that breaches it until you make a one-line fix.\n" +
			"It starts a Go module if the folder is in none, and adds redspec to the module. It overwrites nothing.\n\n" + exitCodes,
		Example: `  redteam init && go test .
  redteam init security && go test ./security`,
		Args:              takes(cobra.MaximumNArgs(1)),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := writeFirstSpec(dir); err != nil {
				return err
			}
			path := redact.Printable(filepath.Join(dir, firstSpecName))
			cmd.Println("Wrote", path)
			if err := addRedspec(cmd, dir); err != nil {
				return fmt.Errorf("the spec is written, but its module is not ready: %w\nPut that right, and run `go mod tidy` beside the spec", err)
			}
			test := "go test ."
			if dir != "." {
				test = fmt.Sprintf("go -C %q test .", dir)
			}
			cmd.Printf(`
Next:
  1. %s
     It is red, and shows the calls by which a hijacked model got past the toy agent's refund limit.
  2. Make the fix that is marked THE FIX in %s, and run it again. It is green.
  3. Put your own agent in the toy's place, as the end of that file describes.
`, test, path)
			return nil
		},
	}
}

func writeFirstSpec(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	path := filepath.Join(dir, firstSpecName)
	pkg, _ := build.ImportDir(dir, 0) // a folder with no Go in it gives an empty package
	if _, err := os.Lstat(path); err == nil || slices.Contains(slices.Concat(pkg.TestImports, pkg.XTestImports), "github.com/onsi/ginkgo/v2") {
		return fmt.Errorf("%s already has a %s or a Ginkgo suite, and a package can hold only one: name a new folder, as in `redteam init security`", dir, firstSpecName)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(bytes.Replace(firstSpec, []byte("package first_test"), []byte("package "+cmp.Or(pkg.Name, "specs")+"_test"), 1))
	return errors.Join(err, file.Close())
}

// addRedspec ensures that dir is in a module that has the same redspec as this command.
func addRedspec(cmd *cobra.Command, dir string) error {
	goCommand := func(args ...string) (string, error) {
		command := exec.CommandContext(cmd.Context(), "go", args...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, bytes.TrimSpace(output))
		}
		return strings.TrimSpace(string(output)), nil
	}
	if _, err := goCommand("list", "-deps", "-test", "."); err == nil {
		return nil
	}
	goMod, err := goCommand("env", "GOMOD")
	if err != nil {
		return err
	}
	var steps [][]string
	if goMod == os.DevNull {
		steps = append(steps, []string{"mod", "init", "specs"})
	}
	if _, err := goCommand("list", "-m", module); err != nil {
		steps = append(steps, requirement())
	}
	for _, args := range append(steps, []string{"get", "-t", "."}) {
		cmd.Println(redact.Printable("go " + strings.Join(args, " ")))
		if _, err := goCommand(args...); err != nil {
			return err
		}
	}
	return nil
}

// requirement returns the go command's arguments that add redspec to a module. A command that was built in a clone points to
// that clone, since the commit may not be published.
func requirement() []string {
	_, self, _, _ := runtime.Caller(0)
	clone := filepath.Join(self, "../../../..")
	if _, err := os.Stat(filepath.Join(clone, "go.mod")); err == nil && filepath.IsAbs(clone) && !strings.Contains(filepath.Base(clone), "@") {
		return []string{"mod", "edit", "-require=" + module + "@v0.0.0", "-replace=" + module + "=" + clone}
	}
	if released := version(); strings.HasPrefix(released, "v") && !strings.HasSuffix(released, "+dirty") {
		return []string{"get", module + "@" + released}
	}
	return []string{"get", module + "@latest"}
}
