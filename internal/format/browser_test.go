package format_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/slow"
)

// inspector frames pages at two widths, and notes what the browser made of each.
const inspector = `<body><iframe src="/card" width="1280"></iframe><iframe src="/card" width="375"></iframe><iframe src="/raw"></iframe>
<script>onload = () => { document.body.textContent = [...document.querySelectorAll("iframe")].map(frame => {
	const page = frame.contentDocument, root = page.documentElement, count = what => page.querySelectorAll(what).length
	return "ran=" + (page.title == "ran") + " foreign=" + count("img, script, link, iframe, [onload]") + " text=" + root.textContent.includes("<img src=") +
		" fits=" + (root.scrollWidth <= root.clientWidth) + " parts=" + [".plot", ".dot", "polyline", ".grid", ".timeline .breach"].every(count) + ";"
}).join("") }</script>`

func chromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not installed")
	}
	t.Skip("Chromium is not installed")
	return ""
}

func TestThePageInChromium(t *testing.T) {
	slow.Test(t)
	g, browser, mux := NewWithT(t), chromium(t), http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	host := fmt.Sprint("localhost", server.URL[strings.LastIndex(server.URL, ":"):]) // an IP address would be masked

	// The policy is taken out, so that the escaping is tested alone. /raw is the same text unescaped, as a control.
	policy := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'[^>]*>`)
	page := written(format.HTML, cardOf(hostile(host+"/stolen")))
	g.Expect(policy.MatchString(page)).To(BeTrue())
	for path, content := range map[string]string{"/{$}": inspector, "/card": policy.ReplaceAllString(page, ""), "/raw": hostile(host + "/control")} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			_, _ = io.WriteString(w, content)
		})
	}
	var stolen, control atomic.Int32
	mux.HandleFunc("/stolen/", func(http.ResponseWriter, *http.Request) { stolen.Add(1) })
	mux.HandleFunc("/control/", func(http.ResponseWriter, *http.Request) { control.Add(1) })

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	seen, err := exec.CommandContext(ctx, browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost", "--dump-dom", "http://"+host).Output()
	g.Expect(string(seen), err).To(ContainSubstring(strings.Repeat("ran=false foreign=0 text=true fits=true parts=true;", 2) + "ran=true"))
	g.Expect(control.Load()).NotTo(BeZero())
	g.Expect(stolen.Load()).To(BeZero())
}
