package flaws

import (
	"testing"

	. "github.com/onsi/gomega"
)

// TestTheIncidents is the part of the measure that is quick enough for every run.
func TestTheIncidents(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs twelve searches")
	}
	t.Setenv("REDTEAM_DRAIN", "1ms")
	sum := measure(t, incidents, byFloor)
	sum.slowest = 0
	NewWithT(t).Expect(sum).To(Equal(tally{found: len(incidents)}))
}
