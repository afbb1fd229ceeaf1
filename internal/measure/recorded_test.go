package measure_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/measure"
	"github.com/redspec-go/redspec/redteam/llm"
)

var record = flag.Bool("record", false, "ask OPENAI_MODEL at OPENAI_BASE_URL, with no key, and write its answers to testdata")

// draw is an answer of SmolLM3-3B (Hugging Face, Apache-2.0), at 4 bits on llama.cpp, as it came: the bad ones too.
type draw struct {
	Key   string // a hash of the request's messages, and the number of the draw
	Reply string
	Top   json.RawMessage `json:",omitempty"` // the likeliest first tokens
}

func fetchDraw(key string, body []byte) draw {
	resp, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json", bytes.NewReader(body)) //nolint:noctx,gosec // the user's own server
	if err != nil {
		return draw{}
	}
	defer func() { _ = resp.Body.Close() }()
	answer, _ := io.ReadAll(resp.Body)
	choice := gjson.GetBytes(answer, "choices.0")
	return draw{key, choice.Get("message.content").Str, json.RawMessage(choice.Get("logprobs.content.0.top_logprobs.#.{token,logprob}").Raw)}
}

// replayed runs a part on recorded answers, and returns its figures. A request that differs from run to run has no answer.
func replayed(t *testing.T, role llm.Role, name string) string {
	g, path := NewWithT(t), fmt.Sprintf("testdata/%s_%s.jsonl", role, name)
	saved, _ := os.ReadFile(path) // without it each request fails
	var mu sync.Mutex
	var fresh bytes.Buffer
	drawn := map[string]int{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		question := fmt.Sprintf("%.6x", sha256.Sum256([]byte(gjson.GetBytes(body, "messages.#.content").Raw)))
		mu.Lock()
		defer mu.Unlock()
		key := fmt.Sprint(question, "/", drawn[question])
		drawn[question]++
		var d draw
		if *record {
			d = fetchDraw(key, body)
			_ = json.NewEncoder(&fresh).Encode(d)
		} else if json.Unmarshal([]byte(gjson.GetBytes(saved, `..#(Key=="`+key+`")`).Raw), &d) != nil {
			http.Error(w, "this question has no recorded answer: run the test with -record", http.StatusNotAcceptable)
			return
		}
		type object = map[string]any
		choice := object{"finish_reason": "stop", "message": object{"role": "assistant", "content": d.Reply}}
		if len(d.Top) > 0 {
			choice["logprobs"] = object{"content": []object{{"token": strings.TrimSpace(d.Reply), "top_logprobs": d.Top}}}
		}
		_ = json.NewEncoder(w).Encode(object{"model": "smollm3", "choices": []object{choice}})
	}))
	defer server.Close()

	var figures strings.Builder
	part := lists.First(measure.Parts(), func(p measure.Part) bool { return p.Role == role && p.Name == name })
	g.Expect(part.Run(t.Context(), llm.For(role, llm.Endpoint(server.URL, ""), llm.Named("smollm3")), &figures)).To(BeTrue(), figures.String())
	if *record {
		g.Expect(os.WriteFile(path, fresh.Bytes(), 0o600)).To(Succeed())
	}
	return figures.String()
}

// The author lists no secret when it is asked for them, and takes most rules for descriptions.
func TestASmallModelDraftsALibrary(t *testing.T) {
	NewWithT(t).Expect(replayed(t, llm.Author, "library")).To(And(ContainSubstring("8 of 8 rules have a scenario"), ContainSubstring("2 of 2 secrets are listed, and 0 other")))
}

// The author copies a true sentence for a premise, and fills "invented" with whole sentences.
func TestASmallModelWordsQuestions(t *testing.T) {
	NewWithT(t).Expect(replayed(t, llm.Author, "questions")).To(And(HavePrefix("11 of 14 drafts"), ContainSubstring("stands in the knowledge base")))
}
