package budget

import (
	"sync"
	"time"

	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// open is what has been spent since the bill was last taken.
var open struct {
	sync.Mutex
	scorecard.Bill
}

// Enter adds to the bill.
func Enter(more scorecard.Bill) {
	open.Lock()
	defer open.Unlock()
	open.Bill = open.Plus(more)
}

// TakeBill returns what has been entered since the last call.
func TakeBill() (bill scorecard.Bill) {
	open.Lock()
	defer open.Unlock()
	bill, open.Bill = open.Bill, bill
	return bill
}

// Paid is the bill for calls that reached a model.
func Paid(model string, calls, input, output int) scorecard.Bill {
	bill := scorecard.Bill{Calls: calls, Tokens: input + output}
	if price, known := settings.Prices().Of(model); known {
		bill.Money = (price.Input*float64(input) + price.Output*float64(output)) / 1e6
	} else {
		bill.Unpriced = bill.Tokens
	}
	return bill
}

// Replayed is the bill for calls that were answered from the store. oldest is the time of the oldest draw used.
func Replayed(calls, tokens int, oldest time.Time) scorecard.Bill {
	return scorecard.Bill{ReplayedCalls: calls, ReplayedTokens: tokens, Oldest: oldest}
}

// Remark adds a note to the bill, on why the cost was higher than necessary.
func Remark(text string) { Enter(scorecard.Bill{Remark: text}) }
