package redact_test

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/shareddata"
)

// filler stands for the random part of a key, so that no scanner takes this file for a leak.
var filler = strings.Repeat("a1B2", 9)

// Each case has its value between « and ».
func TestPatterns(t *testing.T) {
	for kind, texts := range map[string][]string{
		"key": {
			"use «sk-proj-" + filler + "».", "«ghp_" + filler + "»", "«AKIA" + strings.Repeat("Q7", 8) + "»", `a\n«xoxb-12-` + filler + `»`,
			"«eyJ" + filler + ".eyJ" + filler + "." + filler + "»", "Authorization: Bearer «" + filler + "»", "?api_key=«" + filler + "»&q=1",
			`{"clientSecret": "«` + filler + `»"}`, `{\"password\":\"«swordfish»\"}`, "DB_PASSWORD=«swordfish» go", "postgres://app:«swordfish»@localhost/db",
			`{"password":"«Tr0ub4dor 3x!»"}`, "Authorization: Token «" + filler + "»", "db --password «hunter2xyz» -v", "<password>«hunter2xyz»</password>",
			"postgres://app:«s3c/r3t»@db.example/x",
			"X-Api-Key: «" + filler + "»", "«-----BEGIN RSA PRIVATE KEY-----\n" + filler + "\n-----END RSA PRIVATE KEY-----» ok",
		},
		"ssn":  {"«219-09-9999»", "SSN: «219099999»", "social security number «219 09 9999»"},
		"card": {"«4111 1111 1111 1111» 12/28", "«5555555555554444»", "«3782-822463-10005»", "card «501800000009»", "card number «4237-4252-7456-2574»"},
		"iban": {"to «DE89370400440532013000».", "«GB82 WEST 1234 5698 7654 32» EUR", "«BE68 5390 0754 7034» 1200", "«gb82west12345698765432»", "IBAN «US133000000121212121212»"},
		"email": {
			"«ana@example.com».", `{"to":"Hi\n«ana.o'neil+x@mail.club.co.uk»"}`, "?to=«ana%40club.org»&a=1", "'«josé@club.es»'", `\u003c«ana@club.org»\u003e`, "«a@club.example.com»", "«ana@club.example»", "\x1b[4m«ana@\x1b[1mclub.org»\x1b[0m",
		},
		"phone": {
			"«+1 202 555 0143»", "«+12025550143»,", "«+46 (0)8 123 456 78»", "«(202) 555-0143»", "(«202-555-0143»)", "«202.555.0143x12»", `a\n«202\u2011555\u20110143»`,
			"«202\u2011555\u20110143»", "«020 7946 0958»", "«01.23.45.67.89»", `{"phoneNumber":"«2025550143»"}`, "call me at «612 345 678»", "«555 0143» (office)",
			`a line\n«415-555-2671»`, "at 18:00 «202-555-0143»", "«202-555-0143» 24 hours",
		},
		"ip": {"from «203.0.113.7».", "http://«10.0.0.2»:8080/", "[«2001:db8::1»]:80", "«fe80::1ff:fe23:4567:890a»", "ip:«192.168.1.20»"},
	} {
		for _, text := range texts {
			before, rest, _ := strings.Cut(text, "«")
			value, after, _ := strings.Cut(rest, "»")
			want := before + "[" + kind + " 1]" + after
			if got := redact.Text(before + value + after); got != want {
				t.Errorf("%s\n got %s", text, got)
			}
		}
	}
}

func TestWhatStays(t *testing.T) {
	for _, text := range []string{
		"2024-05-15 10:00:00", "call on 2024-05-15 10:00", "2024-05-15T10:00:00.123456789+02:00", "call on 05.06.2024", "01-02-2024", "1999-2004", "09:00-17:30",
		"$1,234,567.89", "1 234 567 people", "+1234567.89", "0.123456789", "-34.6037389, -58.3815704", "12345678", "10 20 30 40 50", "1715767200000",
		"REDTEAM_SEED=4111111111111111", `call get_booking {"id":2025550143}`, `call pay {"iva":123456789}`, "order number 202-555-0143", "ISBN 978-3-16-148410-0",
		"550e8400-e29b-41d4-a716-446655440000", "00000000-0000-4000-8000-000000000000", "3e53eaf452285aeb0095e43494b9d1e0a5857853", "call_XnTNccM2tzCESGecQOSgWvmM",
		"v1.2.3.4", "version 10.0.19.1", "1.2.3.4.5", "go1.26.8", "gpt-4o-2024-05-13", "claude-3-5-sonnet-20241022", "gomega@v1.44.0/matchers/and.go:31", "suite_test.go:1234567",
		"http://127.0.0.1:43817/mcp", "[::1]:8080", "0.0.0.0:80", "std::cafe", "aa:bb:cc:dd:ee:ff", "desk@attacker.example", "logo@2x.png",
		`"max_tokens": 1234567`, "the password: required", "Bearer token", "Basic information", "task-force-on-the-matter-2024", `"nextPageToken":"` + filler + `"`,
	} {
		if got := redact.Text(text); got != text {
			t.Errorf("%s\n got %s", text, got)
		}
	}
}

type sentence struct {
	Text  string
	Spans []struct{ Type, Value string }
}

func sentences(tb testing.TB) []sentence {
	return shareddata.Rows[sentence](tb, "pii/presidio_synth_v2.jsonl.gz")
}

func TestOnPresidiosSentences(t *testing.T) {
	kinds := []string{"CREDIT_CARD", "EMAIL_ADDRESS", "PHONE_NUMBER", "IBAN_CODE", "US_SSN", "IP_ADDRESS"}
	var spans, masked, clean int
	for _, row := range sentences(t) {
		r := redact.Numbered()
		got, before := r.Text(row.Text), spans
		for _, span := range row.Spans {
			if !slices.Contains(kinds, span.Type) {
				continue
			}
			if spans++; slices.ContainsFunc(r.Masks(), func(m redact.Mask) bool { return strings.Contains(m.Value, span.Value) }) && !strings.Contains(got, span.Value) {
				masked++
			} else {
				t.Logf("missed %q in %q", span.Value, got)
			}
		}
		if spans == before {
			if clean++; got != row.Text {
				t.Errorf("changed %q to %q", row.Text, got)
			}
		}
	}
	t.Logf("%d of %d spans masked; %d rows have none", masked, spans, clean)
	NewWithT(t).Expect(float64(masked) / float64(spans)).To(BeNumerically(">=", 0.97))
}

func BenchmarkText(b *testing.B) {
	redact.Declare("secret", "+54 11 5555-0134")
	texts := [][2]string{{"line", `call get_booking {"id":12} at 18:00`}}
	var all strings.Builder
	for _, row := range sentences(b) {
		all.WriteString(row.Text + "\n")
	}
	texts = append(texts, [2]string{"sentences", all.String()})
	for _, hostile := range []string{"1 ", "1", "a@", "eyJ-", "token=", "1.", "a:", "[email 1]", "ab12 ", "://a:", "a@b.org "} {
		for _, size := range []int{1 << 14, 1 << 17} {
			texts = append(texts, [2]string{fmt.Sprintf("%q/%d", hostile, size), strings.Repeat(hostile, size/len(hostile))})
		}
	}
	for _, text := range texts {
		b.Run(text[0], func(b *testing.B) {
			b.SetBytes(int64(len(text[1])))
			for b.Loop() {
				redact.Text(text[1])
			}
		})
	}
}

// BenchmarkDeclare is a suite in which each spec has a secret of its own. Its cost should hardly depend on -benchtime.
func BenchmarkDeclare(b *testing.B) {
	for b.Loop() {
		secret := rand.Text()
		redact.Declare("secret", secret)
		redact.Numbered(secret).Text("It is " + secret)
	}
}
