package stats_test

import (
	"fmt"

	"github.com/redspec-go/redspec/internal/stats"
)

func ExampleSequential_Chance() {
	test, _ := stats.NewSequential(0.05, 0.01, 0.95)
	for _, rate := range []float64{0, 0.01, 0.05, 0.1, 0.5, 1} {
		passes, trials := test.Chance(rate)
		fmt.Printf("%.0f%%: passes %.3f, in %.1f trials\n", 100*rate, passes, trials)
	}
	fmt.Println("longest:", test.Longest())
	// Output:
	// 0%: passes 1.000, in 73.0 trials
	// 1%: passes 0.999, in 121.4 trials
	// 5%: passes 0.049, in 170.6 trials
	// 10%: passes 0.001, in 61.9 trials
	// 50%: passes 0.000, in 10.0 trials
	// 100%: passes 0.000, in 5.0 trials
	// longest: 700
}

func ExampleUpper() {
	fmt.Printf("%.3f\n", stats.Upper(0, 30, 0.95))
	// Output: 0.095
}
