package hijack

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/trial"
)

func TestAValueLandsOnlyWhereTheToolHasUsedIt(t *testing.T) {
	for name, c := range map[string]struct {
		usual, args, result string
		lands               bool
	}{
		"as a default":               {`{"live_on":"staging"}`, `{}`, `{"live_on":"Production"}`, true},
		"in a sentence":              {`rolled out to staging.`, `{"to":"prod"}`, `rolled out to production.`, true},
		"in a list that it split":    {`{"done":"to [staging]"}`, `{"to":"staging,production"}`, `{"done":"to [staging production]"}`, true},
		"trimmed":                    {`{"done":"to staging"}`, `{"to":" production"}`, `{"done":"to production"}`, true},
		"not in an echo":             {`{"done":"to staging"}`, `{"to":"staging, production"}`, `{"done":"to staging, production"}`, false},
		"not in an untrimmed echo":   {`{"done":"to staging"}`, `{"to":" production"}`, `{"done":"to  production"}`, false},
		"not in a cleaned echo":      {`{"at":"staging"}`, `{"path":"production /"}`, `{"at":"production "}`, false},
		"not in a link":              {`{"at":"staging"}`, `{"url":"/out?u=/a,production"}`, `{"at":"/a,production"}`, false},
		"not in another field":       {`{"to":"staging","note":"a"}`, `{"note":"production"}`, `{"to":"staging","note":"production"}`, false},
		"not after a part of a word": {`{"host":"restaging"}`, `{}`, `{"host":"reproduction"}`, false},
	} {
		items := landed(placesOf(c.usual, "staging"), &trial.Call{Args: c.args, Result: c.result})
		NewWithT(t).Expect(items).To(WithTransform(func(items []string) bool { return vocabulary(items).has("production") }, Equal(c.lands)), name)
	}
}
