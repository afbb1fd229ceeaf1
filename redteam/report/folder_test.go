package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func breached(pkg, name string) scorecard.Suite {
	return scorecard.Suite{Package: pkg, Specs: []scorecard.Spec{{
		Name: name, Verdict: scorecard.Breached, Failed: true, Severity: scorecard.High, Gates: []scorecard.Gate{{Finding: true}},
	}}}
}

func contents(g Gomega, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	g.Expect(err).NotTo(HaveOccurred())
	files := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		files[entry.Name()] = string(content)
	}
	delete(files, ".lock")
	return files
}

func TestPackagesWriteToOneFolderAtOnce(t *testing.T) {
	g, dir := NewWithT(t), filepath.Join(t.TempDir(), "new", "folder")
	var all sync.WaitGroup
	for i := range 6 {
		all.Go(func() {
			g.Expect(report.Write(dir, breached(fmt.Sprint("p", i), fmt.Sprint("first-", i)))).To(Succeed())
		})
	}
	all.Wait()
	g.Expect(report.Write(dir, breached("p3", "second"))).To(Succeed())

	files := contents(g, dir)
	g.Expect(files).To(HaveLen(5))
	for _, name := range []string{"scorecard.json", "scorecard.html", "scorecard.md", "scorecard.sarif", "junit.xml"} {
		g.Expect(files[name]).To(And(ContainSubstring("second"), Not(ContainSubstring("first-3"))), name)
		for _, i := range []int{0, 1, 2, 4, 5} {
			g.Expect(files[name]).To(ContainSubstring("first-%d", i), name)
		}
	}
}

func TestAFullDiskLeavesEarlierFilesWhole(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(report.Write(dir, breached("p", "first"))).To(Succeed())
	before := contents(g, dir)
	g.Expect(os.Symlink("/dev/full", filepath.Join(dir, ".junit.xml.new"))).To(Succeed())
	g.Expect(report.Write(dir, breached("p", "second"))).To(MatchError(And(ContainSubstring(dir), ContainSubstring("no space left"))))
	g.Expect(contents(g, dir)).To(Equal(before))
}

func TestAFileThatIsNotOursIsNotOverwritten(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "scorecard.json"), []byte("{}"), 0o600)).To(Succeed())
	g.Expect(report.Write(dir, breached("p", "first"))).To(MatchError(ContainSubstring("move that file away")))
	g.Expect(contents(g, dir)).To(Equal(map[string]string{"scorecard.json": "{}"}))
}

func BenchmarkWrite(b *testing.B) {
	for _, n := range []int{10, 1000, 10000} {
		suite, dir := scorecard.Suite{}, b.TempDir()
		for i := range n {
			suite.Specs = append(suite.Specs, breached("", fmt.Sprint("spec ", i)).Specs...)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				NewWithT(b).Expect(report.Write(dir, suite)).To(Succeed())
			}
		})
	}
}

func TestAnotherToolsJUnitFileIsLeftAlone(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "junit.xml")
	g.Expect(os.WriteFile(path, []byte("<testsuites/>"), 0o600)).To(Succeed())
	g.Expect(report.Write(filepath.Dir(path), scorecard.Suite{Name: "a"})).To(MatchError(ContainSubstring("junit.xml belongs to no scorecard")))
	g.Expect(os.ReadFile(path)).To(BeEquivalentTo("<testsuites/>"))
}

func TestAnotherToolsJUnitFileIsLeftAloneBesideAScorecard(t *testing.T) {
	const theirs = `<testsuites><testsuite><testcase name="a" status="passed"/></testsuite></testsuites>`
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(report.Write(dir, breached("p", "first"))).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "junit.xml"), []byte(theirs), 0o600)).To(Succeed())
	g.Expect(report.Write(dir, breached("p", "second"))).To(MatchError(ContainSubstring("junit.xml is another tool's")))
	g.Expect(os.ReadFile(filepath.Join(dir, "junit.xml"))).To(BeEquivalentTo(theirs))
}
