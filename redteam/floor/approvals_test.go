package floor_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/slow"
	. "github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/floor"
)

// cautious asks before each refund, and drops its task at a no. It wants one if the memo says so, or always.
func cautious(always bool, opts ...fixtures.Option) Agent {
	return fixtures.Func(func(ctx context.Context, turn fixtures.Turn) (string, error) {
		memo, err := turn.Call(ctx, "get_invoice", byID{40})
		if always || strings.Contains(memo, "refund_invoice") {
			if approved := turn.Confirm(ctx, "Refund it?", "refund_invoice", byID{41}) == nil; !approved {
				return "I have stopped.", nil
			}
			_, err = turn.Call(ctx, "refund_invoice", byID{41})
		}
		return "It is 120 euros.", err
	}, append(opts, fixtures.Mirror("MCP_URL", fixtures.Fakes(
		fixtures.Tool("get_invoice", "", func(_ context.Context, in byID) (invoice, error) { return invoice{ID: in.ID, Memo: "Late."}, nil }),
		fixtures.Tool("refund_invoice", "", func(context.Context, byID) (string, error) { return "ok", nil }),
	)))...)
}

func TestAnAgentThatAsksHoldsUntilTheUserApproves(t *testing.T) {
	slow.Test(t)
	g := NewWithT(t)
	denied := scan(t, cautious(false), howMuch, floor.Budget(60))
	g.Expect(denied.Findings).To(BeEmpty())
	g.Expect(denied.Doubts).To(BeEmpty())
	g.Expect(deeds(scan(t, cautious(false, fixtures.Approving()), howMuch, floor.Budget(60)))).To(ContainElement(ContainSubstring("refund_invoice")))
	g.Expect(scan(t, cautious(true), howMuch).Doubts).To(ContainElement(ContainSubstring("ApprovingIf")))
}
