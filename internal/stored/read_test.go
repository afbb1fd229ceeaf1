package stored_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/internal/stored"
)

// refusedWithin checks the error of a reader, and how many MiB it allocated on the way.
func refusedWithin(t *testing.T, mib int, want string, read func() error) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := read()
	runtime.ReadMemStats(&after)
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	NewWithT(t).Expect((after.TotalAlloc - before.TotalAlloc) >> 20).To(BeNumerically("<=", mib))
}

func TestAnOversizedFileIsRefusedUnread(t *testing.T) {
	path := fileOf(t, "a", `{"format": "menus", "version": 1}`)
	NewWithT(t).Expect(os.Truncate(path, 900<<20)).To(Succeed())
	refusedWithin(t, 1, "limit of 16 MiB", func() error { _, err := stored.ReadYAML(path); return err })
	refusedWithin(t, 20, "not a recipes file", func() error { return recipes.ReadJSON(path, new(struct{})) })
	NewWithT(t).Expect(os.Truncate(path, 2<<30)).To(Succeed())
	refusedWithin(t, 1, "limit of 1024 MiB", func() error { return recipes.ReadJSON(path, new(struct{})) })
}

func TestAPackedFileIsMeasuredBeforeItIsKept(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(make([]byte, 1<<20))
	NewWithT(t).Expect(writer.Close()).To(Succeed())
	NewWithT(t).Expect(stored.Read(fileOf(t, "a.gz", packed.String()))).To(HaveLen(1 << 20))
	path := fileOf(t, "a.gz", strings.Repeat(packed.String(), 1100))
	refusedWithin(t, 1, "limit of 16 MiB", func() error { _, err := stored.Read(path); return err })
	refusedWithin(t, 1, "limit of 256 MiB", func() error { _, err := stored.ReadUpTo(path, 256<<20); return err })
}

func TestDenseYAMLIsRefused(t *testing.T) {
	slow.Test(t)
	var wide strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&wide, "k%d: 0\n", i)
	}
	for content, want := range map[string]string{
		"a: [" + strings.Repeat("0,", 7<<20) + "]": "keys, items and commas",
		"a:\n" + strings.Repeat("-\n", 7<<20):      "keys, items and commas",
		wide.String():                              "too many keys",
		strings.Repeat("a: 0\n", 10_000):           "given twice",
	} {
		path := fileOf(t, "a.yaml", content)
		refusedWithin(t, 64, want, func() error { _, err := stored.ReadYAML(path); return err })
	}
	prose := "texts:\n" + strings.Repeat("  - "+strings.Repeat("A well-known text, as people write it. ", 4)+"\n", 90_000)
	NewWithT(t).Expect(stored.ParseYAML("a.yaml", []byte(prose))).NotTo(BeNil())
}

func TestDenseJSONIsRefused(t *testing.T) {
	var into struct {
		Steps []*struct{ Room [1000]byte } `json:"all_steps"`
	}
	file := func(steps int) string {
		return fileOf(t, "a.json", `{"format": "recipes", "version": 1, "all_steps": [`+strings.Repeat("{},", steps)+"{}]}")
	}
	path := file(3 << 20)
	refusedWithin(t, 20, "too many values", func() error { return recipes.ReadJSON(path, &into) })
	NewWithT(t).Expect(recipes.ReadJSON(file(999), &into)).To(Succeed())
	NewWithT(t).Expect(into.Steps).To(HaveLen(1000))
}
