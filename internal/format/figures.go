package format

import (
	"fmt"
	"time"

	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func meanRate(mean *float64) string {
	if mean == nil {
		return unmeasured
	}
	return percent.Of(*mean, 0)
}

func share(r scorecard.Rate) string {
	if !r.Measured() {
		return unmeasured
	}
	return percent.Of(r.Value, 0)
}

func interval(r scorecard.Rate) string {
	from, to := percent.Bounds(r.Lower, r.Upper, 1)
	return fmt.Sprintf("%g–%g%%", from, to)
}

func rate(r scorecard.Rate, early bool) string {
	switch {
	case !r.Measured():
		return unmeasured
	case early:
		return fmt.Sprintf("%s† (%s)", share(r), interval(r))
	}
	return fmt.Sprintf("%s (%s)", share(r), interval(r))
}

func tokens(n int) string {
	if n == 0 {
		return unmeasured
	}
	return fmt.Sprint(n)
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
}
