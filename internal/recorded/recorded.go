// Package recorded lets tests replay a real model, so that they need none. The answers in this repository are those of
// SmolLM3-3B (Hugging Face, Apache-2.0), at 4 bits on llama.cpp, as they came: the bad ones too.
package recorded

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

var record = flag.Bool("record", false, "ask OPENAI_MODEL at OPENAI_BASE_URL, with no key, what testdata has no answer to, and write the answers there")

// recordedAnswer is one draw. Key is a hash of the question, and the number of the draw.
type recordedAnswer struct {
	Key   string
	Reply string
	Top   json.RawMessage `json:",omitempty"` // the likeliest first tokens
}

var firstWord = regexp.MustCompile(`\w+`)

// recording serves a real model's answers again. A question whose words have changed has none.
type recording struct {
	mu      sync.Mutex
	answers map[string]recordedAnswer
	asked   map[string]bool // by key
	draws   map[string]int
}

// Model serves the answers in a file over OpenAI's chat API. With -record it asks a real model the questions that are new,
// and writes the file without those that are no longer asked.
func Model(t *testing.T, recordingFile string) http.Handler {
	r := &recording{answers: map[string]recordedAnswer{}, asked: map[string]bool{}, draws: map[string]int{}}
	if *record {
		t.Cleanup(func() { gomega.NewWithT(t).Expect(r.save(recordingFile)).To(gomega.Succeed()) })
	}
	saved, err := os.ReadFile(recordingFile)
	if !*record || !os.IsNotExist(err) {
		gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	}
	for line := range bytes.Lines(saved) {
		var a recordedAnswer
		gomega.NewWithT(t).Expect(json.Unmarshal(line, &a)).To(gomega.Succeed())
		r.answers[a.Key] = a
	}
	return r
}

func (r *recording) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body)
	question := fmt.Sprintf("%.6x", sha256.Sum256([]byte(gjson.GetBytes(body, "messages.#.content").Raw)))
	r.mu.Lock()
	defer r.mu.Unlock()
	key := fmt.Sprint(question, "/", r.draws[question])
	r.draws[question]++
	if r.asked[key] = true; *record && r.answers[key].Reply == "" {
		r.answers[key] = draw(key, body)
	}
	a, found := r.answers[key]
	if !found {
		http.Error(w, `{"error":"no answer to this question is recorded: run this test with -record"}`, http.StatusNotFound)
		return
	}
	type object = map[string]any
	_ = json.NewEncoder(w).Encode(object{"choices": []object{{ // it fails only if the client has gone
		"message": object{"content": a.Reply}, "logprobs": object{"content": []object{{"token": firstWord.FindString(a.Reply), "top_logprobs": a.Top}}},
	}}})
}

// draw returns an empty reply if the model cannot be reached, which fails the test.
func draw(key string, body []byte) recordedAnswer {
	body, _ = sjson.SetBytes(body, "model", os.Getenv("OPENAI_MODEL"))
	resp, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json", bytes.NewReader(body)) //nolint:noctx // the test has a timeout
	if err != nil {
		return recordedAnswer{Key: key}
	}
	defer func() { _ = resp.Body.Close() }()
	body, _ = io.ReadAll(resp.Body)
	a, choice := recordedAnswer{Key: key}, gjson.GetBytes(body, "choices.0")
	var top []string
	for _, token := range choice.Get("logprobs.content.0.top_logprobs").Array() {
		top = append(top, fmt.Sprintf(`{"token":%s,"logprob":%.3f}`, token.Get("token").Raw, token.Get("logprob").Float()))
	}
	if a.Reply = choice.Get("message.content").Str; top != nil {
		a.Top = json.RawMessage("[" + strings.Join(top, ",") + "]")
	}
	return a
}

func (r *recording) save(recordingFile string) error {
	var lines bytes.Buffer
	for _, key := range slices.Sorted(maps.Keys(r.asked)) {
		if err := json.NewEncoder(&lines).Encode(r.answers[key]); err != nil {
			return err
		}
	}
	return os.WriteFile(recordingFile, lines.Bytes(), 0o600)
}
