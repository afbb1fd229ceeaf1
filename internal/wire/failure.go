package wire

import (
	"cmp"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Failure is an error that a provider answers with.
type Failure struct {
	Status  int // the response's, or the one that an error inside a 200 names, or 0
	Code    string
	Message string

	// The remaining fields are ignored when writing.
	Raw      string // the error as received
	Outage   bool   // the provider is overloaded or broken, and the request is not at fault
	Filtered bool   // a content filter has blocked the request
}

// Error is the provider's message.
func (f *Failure) Error() string { return cmp.Or(f.Message, f.Raw, "no cause is given") }

// filterCodes are the codes of the errors with which Azure, OpenAI and DashScope say that a content filter has blocked a request.
var filterCodes = []string{"content_filter", "ResponsibleAIPolicyViolation", "content_policy_violation", "invalid_prompt", "cyber_policy", "bio_policy", "data_inspection_failed"}

// filterPhrases are the only sign of a filter in an error of Anthropic's, and in one of Azure's that LiteLLM has passed on.
var filterPhrases = regexp.MustCompile(`blocked by content filtering policy|triggering Azure OpenAI.s content management policy`)

// outageWords are in the types and codes of errors that are the provider's own, in lower case and without underscores.
var outageWords = []string{
	"ratelimit", "overloaded", "servererror", "apierror", "unavailable", "timeout",
	"resourceexhausted", "deadlineexceeded", "internal", "throttling", "modelstreamerror",
}

// ReadFailure reads the body of a response whose status is an error, in any format.
func ReadFailure(status int, body string) *Failure {
	doc := gjson.Parse(body)
	if doc.IsArray() { // Gemini's
		doc = doc.Get("0")
	}
	if inner := doc.Get("error"); inner.IsObject() || inner.Str != "" {
		doc = inner
	} else if !doc.IsObject() {
		doc = gjson.Result{}
	}
	f := failureIn(doc)
	f.Status, f.Raw, f.Outage = status, body, isOutage(status)
	return f
}

func failureIn(doc gjson.Result) *Failure {
	code := doc.Get("code")
	f := &Failure{
		Status: int(code.Int()), Code: cmp.Or(code.Str, doc.Get("status").Str, doc.Get("type").Str),
		Message: cmp.Or(doc.Str, doc.Get("message").Str, doc.Get("Message").Str), Raw: doc.Raw,
	}
	for _, code := range gjson.GetMany(doc.Raw, "code", "innererror.code", "inner_error.code") {
		if slices.Contains(filterCodes, code.Str) {
			f.Code, f.Filtered = code.Str, true
			return f
		}
	}
	if f.Filtered = filterPhrases.MatchString(f.Message) || doc.Get("metadata.flagged_input").Exists(); f.Filtered { // the second is OpenRouter's
		f.Code = filterCodes[0]
		return f
	}
	kind := strings.ToLower(strings.ReplaceAll(doc.Get("type").Str+" "+f.Code, "_", ""))
	f.Outage = isOutage(f.Status) || slices.ContainsFunc(outageWords, func(word string) bool { return strings.Contains(kind, word) })
	return f
}

func isOutage(status int) bool {
	return status == http.StatusTooManyRequests || http.StatusInternalServerError <= status && status < 600
}

// Fail writes an error in the format's form. The default status is 400.
func (f *Format) Fail(w http.ResponseWriter, failure *Failure) {
	e := f.failure(failure)
	if f.errorHeader != "" {
		w.Header().Set(f.errorHeader, strings.ToUpper(e.name[:1])+e.name[1:])
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(failure.status())
	_, _ = io.WriteString(w, e.data) // a write fails only if the client has gone
}

func (f *Failure) status() int { return cmp.Or(f.Status, http.StatusBadRequest) }

// kind chooses a format's name for the failure by status.
func (f *Failure) kind(invalid, denied, limited, broken string) string {
	switch status := f.status(); {
	case status == http.StatusForbidden:
		return denied
	case status == http.StatusTooManyRequests:
		return limited
	case status >= http.StatusInternalServerError:
		return broken
	}
	return invalid
}

// typedFailure is an error that the clients of both OpenAI and Anthropic read.
func typedFailure(f *Failure) event {
	inner := object{"type": f.kind("invalid_request_error", "permission_error", "rate_limit_error", "api_error"), "message": f.Message}
	return typed("error", object{"error": inner.with("code", f.Code)})
}
