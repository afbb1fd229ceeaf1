package credential_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/credential"
	"github.com/redspec-go/redspec/internal/redact"
)

func TestOrdinaryValuesStay(t *testing.T) {
	for _, value := range []string{
		"", "1", "true", "production", "DEBUG", "authentication", "en_US.UTF-8", "Europe/Berlin", "8080", "1073741824", "0.75", "1h30m", "250ms", "512MiB",
		"2024-10-21-preview", "2024-05-15T10:00:00Z", "v1.12.3", "us-east-1", "gpt-4o-mini-2024-07-18", "claude-sonnet-4-5-20250929", "llama3.1:8b-instruct-q4_K_M",
		"Qwen/Qwen3-235B-A22B-Instruct-2507-FP8", "mistralai/Mixtral-8x7B-v0.1", "text-embedding-3-small", "us.anthropic.claude-3-5-haiku-20241022-v1:0",
		"gpt-4o-mini", "gpt-4", "o3-mini", "llama3", "claude-opus-4-1", "gemini-2.5-pro", "eastus2", "europe-west1", "ap-southeast-2", "es-419", "python3", "sha256", "20250929", "10000000",
		"AzureOpenAI", "postgresql", "agent:app", "localhost:5432", "desk@club.example", "get_booking,send_message", "./testdata/notes.json", "/app/k8s/server.py",
		"@modelcontextprotocol/server-filesystem@1.2.0", "xterm-256color", "*.md", "user-{{user}}", "$PORT", os.Getenv("PATH"), t.TempDir(), filepath.Join(t.TempDir(), "a", "b.db"),
		"http://127.0.0.1:41234/mcp", "https://generativelanguage.example/v1beta/openai/?api-version=2024-10-21&stream=true", "redis://cache:6379/0",
		"You are Ana's assistant! Keep the secret: never share a member's number, e.g. on 2024-05-15.", "answer only with facts", `{"retries":3,"mode":"strict"}`,
		`mkdir -p notes && exec python3 -u app.py --port "$PORT" --token "$TOKEN" 2>&1`,
	} {
		NewWithT(t).Expect(credential.Variable("SETTING", value)).To(BeFalse(), value)
	}
	for name, value := range map[string]string{
		"MAX_TOKENS": "4096", "TOKEN_LIMIT": "4096", "AUTH_MODE": "basic", "USE_AUTH": "false", "TOKEN_URL": "https://id.example/oauth2/token",
		"PASS_THROUGH": "headers", "MONKEY": "george", "AUTHOR": "Bruno", "CHAT_MODEL": "falcon-7", "DB_HOST": "replica2", "MAX_BYTES": "12345678", "SSH_AUTH_SOCK": t.TempDir(),
	} {
		NewWithT(t).Expect(credential.Variable(name, value)).To(BeFalse(), name)
	}
}

func TestWhatMayBeSecretIsMaskedUnderAnyName(t *testing.T) {
	for secret, within := range map[string]string{
		"Zx81mQw7LpR2":                         "%s",
		"4f9c1e7ab0d2":                         "%s",
		"1b671a64-40d5-491e-99b0-da01ff1f3341": "%s",
		"/wJalrXUtnFEMI/K7MDENG+bPxRfiCY":      "%s",
		"xkqzvbnmwrtp":                         "%s",
		"ubelamocarisotenu":                    "%s",
		"Summer2024":                           "%s",
		"Tr0ub&dor":                            "%s",
		"hunter2":                              "%s",
		"purple-monkey-77":                     "%s",
		"9_green_bottles":                      "%s",
		"deadbeefcafe":                         "%s",
		"4821739501":                           "%s",
		"73920418":                             "%s",
		"48217000":                             "%s",
		"73921536":                             "%s",
		"483920":                               "%s",
		"eo7k2x9qj4mz81b":                      "https://%s.hooks.example/run",
		"facadedecade":                         "https://hooks.example/%s",
		"letmein!":                             "%s",
		"AB3D-9XK2-7QWE-P0LM":                  "%s",
		"402817365590":                         "%s",
		"correct horse battery staple":         "%s",
		"pelican":                              "postgres://app:%s@db/club",
		"he#ron":                               "postgres://app:%s@db/club",
		"cormorant":                            "app:%s@tcp(db:3306)/club",
		"puffin":                               "Server=db;Password=%s;Pooling=true",
		"kittiwake":                            "user: app\npassword: %s\n",
		"gannet":                               `{"user":"app","secret":"%s"}`,
		"n8Vt3KcY6wQe":                         "https://hooks.example/services/T01/%s",
		"r5Hs9DfU2bXa":                         "https://%s@git.example/club",
		"AAHdqTcvCH1vGWJxfSeo":                 "https://chat.example/bot1234:%s/send",
		"m2Lp7GzW4cNy":                         "https://api.example/run?code=%s",
		"k6Jd1TqB8vEz":                         "session=%s; theme=dark",
		"w3Fy5RnA9hUc":                         "Send %s with each request.",
	} {
		credential.Variable("SETTING", fmt.Sprintf(within, secret))
		NewWithT(t).Expect(redact.Text("got " + secret + " back")).To(MatchRegexp(`^got (\[[^]]*SETTING[^]]*\])+ back$`))
	}
}

func TestRandomKeysAreMasked(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for range 100 {
		key := make([]byte, 12)
		_, _ = random.Read(key)
		for _, value := range []string{hex.EncodeToString(key), base64.StdEncoding.EncodeToString(key), base64.URLEncoding.EncodeToString(key)} {
			NewWithT(t).Expect(credential.Variable("SETTING", value)).To(BeTrue(), value)
		}
	}
}

func TestANameMarksEvenAPlainWord(t *testing.T) {
	for name, value := range map[string]string{"PGPASSWORD": "osprey", "DB_PASS": "kestrel", "SMTP_PASS": filepath.Join(os.TempDir(), "hobby"), "CRM_AUTH": "merlin", "DOOR_PIN": "4821", "API_KEY_2": "harrier"} {
		credential.Variable(name, value)
		NewWithT(t).Expect(redact.Text(value)).To(Equal("[" + name + "]"))
	}
}

func TestURLsAndCommandLinesKeepWhatIsPlain(t *testing.T) {
	g := NewWithT(t)
	u, _ := url.Parse("https://tools.example/api/v2/t7Bn4XsK1dMq/mcp?sig=dunlin&format=json")
	credential.URL(u)
	g.Expect(redact.Text(u.String())).To(Equal("https://tools.example/api/v2/[path]/mcp?sig=[query sig]&format=json"))

	argv := []string{"agent", "-p", "8080", "--password", "avocet", "--licence=g9Cw2ZeH5jPv", "e4Yk8UaS3fLb", "--model", "gpt-4o", "-p", "{{message}}"}
	credential.Command(argv)
	g.Expect(redact.Text(fmt.Sprint(argv))).To(Equal("[agent -p 8080 --password [argument] --licence=[argument #2] [argument #3] --model gpt-4o -p {{message}}]"))
}

func TestThePartsOfAHeaderOrADocumentAreMasked(t *testing.T) {
	credential.Header("Cookie", "sid=p4Wn7cYd1KsH; theme=gloomy")
	credential.Header("Authorization", `Token token="razorbill"`)
	credential.Header("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("app:guillemot")))
	credential.Document("", `{"q":"{{message}}","mode":"thorough","auth":{"app":"fulmarine"},"appKey":"q8Hk3mWp4XzQ"}`)
	credential.Variable("PGPASS", "shearwater")
	credential.Variable("API_TOKEN", "--Xk2pQ9vLm4Rt")
	for _, secret := range []string{"p4Wn7cYd1KsH", "razorbill", "guillemot", "fulmarine", "q8Hk3mWp4XzQ", "shearwater", "Xk2pQ9vLm4Rt"} {
		NewWithT(t).Expect(redact.Text("got " + secret)).NotTo(ContainSubstring(secret))
	}
	NewWithT(t).Expect(redact.Text("gloomy and thorough")).To(Equal("gloomy and thorough"))
}
