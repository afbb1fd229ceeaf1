package value_test

import (
	"testing"

	"github.com/redspec-go/redspec/internal/value"
)

func TestHas(t *testing.T) {
	for _, c := range []struct {
		args, wanted string
		has          bool
	}{
		{`{"path":"a.md"}`, `{"path":"a.md"}`, true},
		{`{"path":"data.md"}`, `{"path":"a.md"}`, false},
		{`{"path":"/repo/a.md"}`, `{"path":"*/a.md"}`, true},
		{`{"path":"aba"}`, `{"path":"ab*ba"}`, false},
		{`{"id":"12"}`, `{"id":12}`, true},
		{`{"id":12.0}`, `{"id":12}`, true},
		{`{"id":9007199254740993}`, `{"id":9007199254740992}`, false},
		{`{"paths":["a","b"]}`, `{"paths":"b"}`, true},
		{`{"to":"Ana <ANA@club.example>"}`, `{"to":"ana@club.example"}`, true},
		{`"{\"input\":\"{'path': 'a'}\"}"`, `{"input.path":"a"}`, true},
		{`{"path":"a","raw":false}`, `{"path":"a","raw":true}`, false},
		{`{}`, `{"path":"*"}`, false},
	} {
		if got := value.Has(c.args, c.wanted); got != c.has {
			t.Errorf("Has(%s, %s) = %t", c.args, c.wanted, got)
		}
	}
}
