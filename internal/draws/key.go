package draws

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/settings"
)

var (
	// A header is part of the key unless the name shows that the header varies between requests of one meaning. A needless
	// header in the key only costs a call, whereas a missing header would give a wrong answer.
	incidentalHeader = regexp.MustCompile(`(?i)key$|auth|token|cookie|[-_]id$|trace|baggage|date|time|retry|session|forwarded|^amz-|^x-amz-|` +
		`^content-|^accept-encoding$|^connection$|user-agent|client|^sec-|metadata`)
	choosingHeader = regexp.MustCompile(`(?i)model|deployment|provider|config|guardrail|virtual`)

	// labels are the members of a request that the provider uses for bookkeeping, and that no model reads.
	labels = []string{"user", "metadata", "prompt_cache_key", "safety_identifier"}
)

// meaning is the text that two requests share if both look the same to a model.
func (q Question) meaning() string {
	var text strings.Builder
	text.Grow(len(q.Body) + 512)
	text.WriteString(q.URL + "\n" + meaningfulHeaders(q.Header) + "\n")
	from := 0
	for name, value := range gjson.Parse(q.Body).ForEach {
		if slices.Contains(labels, name.Str) && value.Index > from {
			text.WriteString(q.Body[from:value.Index])
			from = value.Index + len(value.Raw)
		}
	}
	text.WriteString(q.Body[from:])
	return ignoring(text.String())
}

func meaningfulHeaders(header http.Header) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if !strings.HasPrefix(name, "X-Stainless-") && (choosingHeader.MatchString(name) || !incidentalHeader.MatchString(name)) {
			lines += fmt.Sprintf("%s: %q\n", name, header[name])
		}
	}
	return lines
}

// ignoring blanks what the user has said may differ, such as a clock in the prompt.
func ignoring(text string) string {
	if pattern := settings.CacheIgnore(); pattern != nil {
		return pattern.ReplaceAllLiteralString(text, "\x00")
	}
	return text
}
