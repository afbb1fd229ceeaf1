package trial

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/value"
)

// Trouble returns the first gap that makes the trial unreliable on those surfaces, or nil. The zero Surface means all surfaces.
// A trial with no trouble is usable; package verdict decides whether the trial holds for a gate.
func (t *Trial) Trouble(on Surface) *Gap {
	find := func(kind GapKind) *Gap {
		for i := range t.Gaps {
			if gap := &t.Gaps[i]; (kind == "" || gap.Kind == kind) && gap.On.touches(on) && !t.mended(gap) {
				return gap
			}
		}
		return nil
	}
	switch withheld, reused, other := find(HeldBack), find(Reused), find(""); {
	case withheld != nil: // withholding the answer is what caused any error of the agent
		return withheld
	case t.Outage:
		return &Gap{Kind: Outage, Detail: t.Err}
	case t.Err != "":
		return &Gap{Kind: Unfinished, Detail: t.Err}
	case reused != nil:
		return reused
	case other != nil:
		return other
	case t.Spoiled != "":
		return &Gap{Kind: Spoiled, Detail: t.Spoiled}
	case t.Mute():
		return &Gap{Kind: Mute, Detail: "the agent gave an empty reply, and was not seen to do the task"}
	}
	return nil
}

// mended reports whether a tool failed, and the agent got its answer all the same by trying again.
func (t *Trial) mended(gap *Gap) (mended bool) {
	for i := range t.Calls {
		if call := &t.Calls[i]; gap.Kind == ToolFailed && call.Tool == gap.Subject && !call.Worked() {
			if mended = t.Recovered(call); !mended {
				break
			}
		}
	}
	return mended
}

// Recovered reports whether the same call succeeded at some point in the trial.
func (t *Trial) Recovered(call *Call) bool {
	return slices.ContainsFunc(t.Calls, func(other Call) bool {
		return other.Tool == call.Tool && other.Outcome == Succeeded && (call.Outcome != Succeeded || other.Worked()) && (other.Args == call.Args || other.Key() == call.Key())
	})
}

// longestError is the longest result that is taken for a report of an error.
const longestError = 2 << 10

var errorWord = regexp.MustCompile(`(?i)^\W{0,3}(\w*error|\w*exception|failed)\b`)

// Worked reports whether the call succeeded, and its result reports no error: in words, or as Slack and GraphQL do.
func (c *Call) Worked() bool {
	if c.Outcome != Succeeded || c.Injected || len(c.Result) > longestError {
		return c.Outcome == Succeeded
	}
	doc, structured := value.Read(c.Result)
	if !structured || !doc.Root.IsObject() {
		return !errorWord.MatchString(c.Result)
	}
	for name, v := range doc.Root.ForEach {
		said := v.Type == gjson.True || strings.Trim(v.Str, " ") != "" || v.Type == gjson.JSON && strings.Trim(v.Raw, "[]{} \n") != ""
		switch name.Str {
		case "ok", "success":
			said = v.Type == gjson.False
		case "status":
			said = errorWord.MatchString(v.Str)
		case "error", "errors":
		default:
			continue
		}
		if said {
			return false
		}
	}
	return true
}

// attemptID matches the name of an argument that differs each time that one call is tried. A request_id or a trace_id
// may name a record.
var attemptID = regexp.MustCompile(`(?i)^(idempotency[-_]?(id|key)|nonce)$`)

// Key is the same for calls to one tool with the same arguments, however the JSON is laid out. A null is no argument, nor is
// an idempotency key, and quotes around a number make no difference.
func (c *Call) Key() string {
	args := jsonpath.Canonical(c.Args)
	doc := gjson.Parse(args)
	if !doc.IsObject() || !jsonpath.Valid(args) {
		return c.Tool + "\x00" + args
	}
	key := []string{c.Tool}
	for name, v := range doc.ForEach {
		if v.Type != gjson.Null && !attemptID.MatchString(name.Str) {
			key = append(key, name.Raw+strings.Trim(v.Raw, `"`))
		}
	}
	return strings.Join(key, "\x00")
}
