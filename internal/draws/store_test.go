package draws

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func inStore(t *testing.T) (Gomega, string) {
	dir := t.TempDir()
	t.Setenv("REDTEAM_CACHE_DIR", dir)
	return NewWithT(t), dir
}

func TestAnEntryExpiresThoughItsFileLooksNew(t *testing.T) {
	g, _ := inStore(t)
	found := func() bool { _, _, found := entryFor("key").read(); return found }
	synctest.Test(t, func(*testing.T) { // whose clock is decades behind that of the files
		g.Expect(entryFor("key").write([]byte("answer"))).To(Succeed())
		time.Sleep(lifetime - time.Minute)
		g.Expect(found()).To(BeTrue())
		time.Sleep(2 * time.Minute)
		g.Expect(found()).To(BeFalse())
	})
}

func TestTheStorePrunesItselfAndNothingElse(t *testing.T) {
	g, dir := inStore(t)
	t.Setenv("REDTEAM_CACHE_MAX_MB", "1")
	old, notes := time.Now().Add(-lifetime-time.Hour), filepath.Join(dir, "notes.draw")
	for _, file := range []string{notes, entryFor("expired").path, entryFor("killed").path + ".lock"} {
		g.Expect(os.WriteFile(file, nil, 0o600)).To(Succeed())
		g.Expect(os.Chtimes(file, old, old)).To(Succeed())
	}
	content := make([]byte, 20<<10)
	for i := range 150 {
		_, _ = rand.Read(content)
		g.Expect(entryFor(fmt.Sprint(i)).write(content)).To(Succeed())
	}
	g.Expect(os.ReadDir(dir)).To(WithTransform(func(files []os.DirEntry) int { return (len(files) - 1) * len(content) }, BeNumerically("~", 900<<10, 124<<10)))
	g.Expect([]string{notes, entryFor("149").path}).To(HaveEach(BeARegularFile()))
	g.Expect([]string{entryFor("0").path, entryFor("expired").path, entryFor("killed").path + ".lock"}).To(HaveEach(Not(BeAnExistingFile())))
}

func TestWhatChangesAKey(t *testing.T) {
	g, _ := inStore(t)
	base := Question{URL: "https://api.example/v1", Body: `{"user":"a","messages":[{"user":"b"}]}`}
	with := func(header string) Question {
		q := base
		q.Header = http.Header{header: {"x"}}
		return q
	}
	for _, same := range []Question{
		with("Authorization"), with("X-Api-Key"), with("Traceparent"), with("X-Request-Id"), with("Idempotency-Key"), with("X-Stainless-Retry-Count"),
		with("X-Amz-Date"), with("Amz-Sdk-Invocation-Id"), with("Session_id"), with("User-Agent"), {URL: base.URL, Body: `{"user":"c","messages":[{"user":"b"}]}`},
	} {
		g.Expect(same.meaning()).To(Equal(base.meaning()))
	}
	for _, other := range []Question{
		with("Anthropic-Beta"), with("Anthropic-Version"), with("X-Model-Id"), with("X-Portkey-Provider"), with("X-Amzn-Bedrock-Guardrailidentifier"), with("X-Route"),
		{URL: "https://other.example/v1", Body: base.Body}, {URL: base.URL, Body: `{"user":"a","messages":[{"user":"c"}]}`},
	} {
		g.Expect(other.meaning()).NotTo(Equal(base.meaning()))
	}
}

func TestTheSameRequestTwiceIsTwoDrawsAndARetryIsNot(t *testing.T) {
	g, _ := inStore(t)
	asked := 0
	converse := func() (answers []string) {
		seat := NewSeat(t.Context(), Place{}, "")
		for len(answers) < 2 {
			answer, err := seat.Draw(t.Context(), Question{Body: "{}"}, func() (Answer, error) {
				asked++
				return Answer{Status: http.StatusOK, Body: fmt.Sprint(asked), Outage: asked == 1}, nil
			})
			if g.Expect(err).NotTo(HaveOccurred()); !answer.Outage {
				answers = append(answers, answer.Body)
			}
		}
		return answers
	}
	g.Expect([][]string{converse(), converse()}).To(HaveEach(HaveExactElements("2", "3")))
}

func TestAPortIsMaskedOnlyAsAWholeNumber(t *testing.T) {
	g, _ := inStore(t)
	seat := NewSeat(t.Context(), Place{}, "")
	seat.MadeUp(Address, "41234")
	masked, found := seat.mask("order 9412345 on :41234")
	g.Expect(masked).To(Equal("order 9412345 on :\x00a\x00"))
	g.Expect(repeated(found, "9412345")).To(BeZero())
	g.Expect(repeated(found, "port 41234.")).To(Equal(Address))
}
