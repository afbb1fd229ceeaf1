package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/cards"
)

func TestShardsInSeparateContainers(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
	g, dir := NewWithT(t), t.TempDir()
	if err := exec.Command("docker", "version").Run(); err != nil {
		g.Expect(os.Getenv("CI")).NotTo(Equal("true"), "Docker cannot be used: %v", err)
		t.Skip("Docker cannot be used:", err)
	}
	must := func(cmd *exec.Cmd) {
		output, err := cmd.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), string(output))
	}
	image, context := "redspec-shards-"+strings.ToLower(rand.Text()), t.TempDir()
	build := exec.Command("go", "test", "-buildvcs=false", "-ldflags=-s -w", "-c", "-o", filepath.Join(context, "specs"), "../../testdata/scored")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux")
	must(build)
	g.Expect(os.WriteFile(filepath.Join(context, "Dockerfile"), []byte("FROM scratch\nCOPY specs /\nENTRYPOINT [\"/specs\"]\n"), 0o600)).To(Succeed())
	must(exec.Command("docker", "build", "-q", "-t", image, context))
	t.Cleanup(func() { must(exec.Command("docker", "rmi", image)) })

	shard := func(name, which, labels string) string {
		container, out := image+"-"+name, filepath.Join(dir, name)
		defer func() { must(exec.Command("docker", "rm", "-f", container)) }()
		_ = exec.Command("docker", "run", "--name", container, "--network", "none", "-e", "REDTEAM_SHARD="+which, "-e", "REDTEAM_REPORT_DIR=/reports",
			image, "-ginkgo.label-filter="+labels).Run() // a shard with a breach is red
		must(exec.Command("docker", "cp", container+":/reports", out))
		return out
	}
	var shards []string
	for i := range 3 { // as a Kubernetes Indexed Job counts them
		shards = append(shards, shard(fmt.Sprint(i), fmt.Sprint(i, "/3"), "green || mixed"))
	}
	merge := func(shards ...string) exited {
		return redteamCommand(t, append([]string{"merge", "-o", filepath.Join(dir, "merged")}, shards...)...)
	}
	g.Expect(merge(shards[:2]...)).To(exit(2, "missing shard 2/3"))
	g.Expect(merge(append(shards, shards[1])...)).To(exit(2, "shard 1/3 is doubled"))
	g.Expect(merge(shards[0], shards[1], shard("other", "2/3", "green"))).To(exit(2, "mismatched"))
	g.Expect(filepath.Join(dir, "merged")).NotTo(BeAnExistingFile())
	g.Expect(merge(shards...)).To(exit(1, "3 BREACHED, 2 COULD NOT TELL, 1 FAILED, 1 SKIPPED, 8 HELD, 1 PASSED, 1 PENDING"))
	g.Expect(cards.Read(filepath.Join(dir, "merged"))).To(And(HaveField("Incomplete", BeEmpty()), HaveField("Suites", HaveLen(1))))
}
