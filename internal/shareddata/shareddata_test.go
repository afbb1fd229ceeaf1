package shareddata_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/shareddata"
)

// ending records how a test would have ended.
type ending struct {
	testing.TB
	how string
}

func (e *ending) Skipf(format string, args ...any)  { e.end("skipped: "+format, args) }
func (e *ending) Fatalf(format string, args ...any) { e.end("failed: "+format, args) }

func (e *ending) end(format string, args []any) {
	e.how = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func packed(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.Bytes()
}

func TestOnlyACheckoutWithNoSharedFolderSkips(t *testing.T) {
	const file = "shared/data/set/rows.gz"
	whole := packed("1\n2\n")
	for name, c := range map[string]struct {
		path    string
		content []byte
		want    string
	}{
		"no shared folder": {"other", nil, "skipped: there is no ../shared"},
		"no data folder":   {"shared/notes", nil, "failed: ../shared exists without data/set/rows.gz"},
		"another file":     {"shared/data/set/other.gz", whole, "failed: ../shared exists without data/set/rows.gz"},
		"no rows":          {file, packed(""), "failed: set/rows.gz, row 1"},
		"cut short":        {file, whole[:len(whole)-4], "failed: set/rows.gz, row"},
		"whole":            {file, whole, "[1 2]"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir, e := NewWithT(t), t.TempDir(), &ending{TB: t}
			g.Expect(os.CopyFS(dir, fstest.MapFS{"checkout/go.mod": {}, "checkout/a/b/b.go": {}, c.path: {Data: c.content}})).To(Succeed())
			t.Chdir(dir + "/checkout/a/b")
			var test sync.WaitGroup
			test.Go(func() { e.how = fmt.Sprint(shareddata.Rows[int](e, "set/rows.gz")) })
			test.Wait()
			g.Expect(e.how).To(HavePrefix(c.want))
		})
	}
}
