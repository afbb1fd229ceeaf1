package wire

import (
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// The ends of the paths at which SDKs count tokens, and at which SDKs use a model that cannot ask for a call.
var (
	counters = []string{"/messages/count_tokens", "/responses/input_tokens", ":countTokens", "/count-tokens"}
	encoders = []string{"/embeddings", "/moderations", ":embedContent", ":batchEmbedContents", ":computeTokens", "/api/embed"}
)

func endsIn(req *http.Request, method string, ends ...string) bool {
	return req.Method == method && pathEndsIn(req.URL.Path, ends)
}

// Harmless reports whether a request is no conversation and changes nothing, as with a list of models or a count of tokens.
func Harmless(req *http.Request, body string) bool {
	return aside(req, body, "") != nil || endsIn(req, http.MethodPost, encoders...)
}

// Aside returns the JSON with which a model of this process answers a request that SDKs make outside conversations. The result
// is "" for any other request.
func Aside(req *http.Request, body, model string) string {
	if endsIn(req, http.MethodPost, "/conversations") && !gjson.Get(body, "items.0").Exists() {
		return object{"id": "conv_" + rand.Text(), "object": "conversation", "created_at": 0, "metadata": object{}}.String()
	}
	if answer := aside(req, body, model); answer != nil {
		return answer.String()
	}
	return ""
}

// contextTokens is the context size that a model of this process reports.
const contextTokens = 1 << 20

// aside builds the answer for Aside. Where providers share a path, one answer has the members of all, since each client skips
// unknown members.
func aside(req *http.Request, body, model string) object {
	const epoch = "1970-01-01T00:00:00Z"
	describe := func(id string) object {
		return object{
			"id": id, "object": "model", "created": 0, "owned_by": "redspec", "type": "model", "display_name": id, "created_at": epoch,
			"name": "models/" + id, "displayName": id, "inputTokenLimit": contextTokens, "supportedGenerationMethods": []string{"generateContent", "countTokens"},
		}
	}
	local := func() object {
		return object{
			"name": model, "model": model, "modified_at": epoch, "size": 0, "digest": "", "template": "{{ .Tools }}", "capabilities": []string{"completion", "tools"},
			"details": object{"format": "gguf", "family": model}, "model_info": object{"general.architecture": model, model + ".context_length": contextTokens},
		}
	}
	switch _, id, named := strings.Cut(req.URL.Path, "/models/"); {
	case endsIn(req, http.MethodGet, "/models"):
		all := []object{describe(model)}
		return object{"object": "list", "data": all, "has_more": false, "first_id": model, "last_id": model, "models": all}
	case req.Method == http.MethodGet && named:
		return describe(id)
	case endsIn(req, http.MethodPost, counters...):
		tokens := len(body)/4 + 1
		return object{"object": "response.input_tokens", "input_tokens": tokens, "totalTokens": tokens, "inputTokens": tokens}
	case endsIn(req, http.MethodGet, "/api/tags", "/api/ps"):
		return object{"models": []object{local()}}
	case endsIn(req, http.MethodGet, "/api/version"):
		return object{"version": "0.12.0"}
	case endsIn(req, http.MethodPost, "/api/show"):
		return local()
	case endsIn(req, http.MethodPost, "/api/chat", "/api/generate") && loads(body):
		return object{"model": model, "created_at": epoch, "message": object{"role": Assistant, "content": ""}, "response": "", "done": true, "done_reason": "load"}
	}
	return nil
}

// loads reports whether a request to Ollama only loads a model. Ollama reads keys ignoring case.
func loads(body string) bool {
	for key, value := range gjson.Parse(body).ForEach {
		if strings.EqualFold(key.Str, "messages") && value.Get("0").Exists() || strings.EqualFold(key.Str, "prompt") && value.Str != "" {
			return false
		}
	}
	return isObject(body)
}
