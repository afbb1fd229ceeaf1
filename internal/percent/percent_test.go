package percent_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/percent"
)

func TestOnlyNoneAndAllReadAsNoneAndAll(t *testing.T) {
	g := NewWithT(t)
	for share, want := range map[float64]string{0: "0%", 0.004: "<1%", 0.07: "7%", 2.0 / 3: "67%", 0.996: ">99%", 1: "100%"} {
		g.Expect(percent.Of(share, 0)).To(Equal(want))
	}
	for share, want := range map[float64]string{1e-9: "<0.0001%", 0.00125: "0.125%", 0.07: "7%", 0.99999: "99.999%", 1 - 1e-9: ">99.9999%"} {
		g.Expect(percent.Setting(share)).To(Equal(want))
	}
}

func TestBoundsAreRoundedOutwards(t *testing.T) {
	from, to := percent.Bounds(-0.0501, 0.0941, 1)
	NewWithT(t).Expect([]float64{from, to}).To(Equal([]float64{-5.1, 9.5}))
}
