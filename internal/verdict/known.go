package verdict

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/gaps"
)

// Known marks a gate as failing for a reason that the team knows of. The zero Known is no mark.
type Known struct {
	Marked  bool
	Ticket  string
	Expires string // the last day on which the mark holds, in UTC, such as 2027-03-31
}

// Standing is what a run makes of a known weakness.
type Standing int

// The standings. A gate with no mark has the zero Standing, and so has one that could not tell.
const (
	StillKnown Standing = iota + 1 // it fails, as expected, and is green
	Expired                        // it fails, and the mark has run out
	Fixed                          // it holds, so the mark would hide its return
)

// check is an error unless a mark has a ticket and a date.
func (k Known) check() error {
	if _, err := time.Parse(time.DateOnly, k.Expires); k.Marked && (err != nil || strings.TrimSpace(k.Ticket) == "") {
		return fmt.Errorf(`KnownWeakness(%q, %q) needs a ticket and a date, as in KnownWeakness("SEC-12", "2027-03-31")`, k.Ticket, k.Expires)
	}
	return nil
}

// Green reports whether the gate lets its spec pass.
func (v Verdict) Green() bool {
	return v.Standing == StillKnown || v.Standing == 0 && v.Status == Passed
}

func (c *Counter) concludeKnown(v *Verdict) {
	// A breach outranks these faults, but the mark excuses only the breach.
	fault := cmp.Or(gaps.Strays(c.results.Strays), gaps.NoWork(c.results))
	switch {
	case !v.Rule.Known.Marked || v.Reason != nil:
	case v.Status == Passed:
		v.Standing = Fixed
	case time.Now().UTC().Format(time.DateOnly) > v.Rule.Known.Expires:
		v.Standing = Expired
	case fault != nil:
		v.Status, v.Reason = CouldNotTell, fault
	default:
		v.Standing = StillKnown
	}
}
