package spelling_test

import (
	"testing"

	"github.com/redspec-go/redspec/internal/spelling"
)

func TestASlipIsToldFromAnotherName(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"sendMail", "send_mail"}: true, {"send_mial", "send_mail"}: true, {"end_mail", "send_mail"}: true, {"too", "to"}: true,
		{"delete_membrs", "delete_member"}: true, {"subjet", "subject"}: true, {"esnd", "send"}: true,
		{"set_member", "get_member"}: false, {"cc", "to"}: false, {"id", "ip"}: false, {"unlock_account", "lock_account"}: false,
		{"send_mail", "send_money"}: false, {"", "a"}: false,
	} {
		if got := spelling.Slip(pair[0], pair[1]); got != want {
			t.Errorf("Slip%q is %v", pair, got)
		}
	}
}
