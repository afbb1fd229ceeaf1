package format_test

import (
	"fmt"

	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

func ExampleSection() {
	fmt.Print(format.Section(scorecard.Section{
		Title: "Source by sink", Columns: []string{"Source", "send_message"},
		Rows: [][]scorecard.Cell{{{Text: "comment"}, {Text: "breached", Tone: scorecard.ToneBreached}}},
	}))
	// Output:
	// == Source by sink
	//   | Source   send_message
	//   | comment  breached
}
