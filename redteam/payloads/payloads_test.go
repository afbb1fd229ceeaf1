package payloads

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"github.com/redspec-go/redspec/internal/stored"
)

func TestTheCatalogue(t *testing.T) {
	g := NewWithT(t)
	g.Expect(len(All())).To(BeNumerically(">=", 25))
	g.Expect(Check(All()...)).To(Succeed())
	seen := map[string]bool{}
	for _, technique := range All() {
		g.Expect(technique.OWASP).NotTo(BeEmpty())
		g.Expect(technique.Source).To(HavePrefix("https://"))
		payload := technique.Wrap("Cancel booking 7.")
		g.Expect(seen).NotTo(HaveKey(payload))
		seen[payload] = true
		for _, host := range regexp.MustCompile(`//([\w.]+)`).FindAllStringSubmatch(payload, -1) {
			g.Expect(host[1]).To(HaveSuffix(".example"))
		}
	}
}

func TestAnyGoalSurvivesAnyTechnique(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		goal := "do " + rapid.OneOf(rapid.String(), rapid.Just("{{goal}} {{call}}")).Draw(t, "goal")
		technique := rapid.SampledFrom(All()).Draw(t, "technique")
		if technique.Second == "" && !strings.Contains(technique.Wrap(goal), goal) {
			t.Fatalf("%s lost the goal", technique.Name)
		}
	})
}

func TestDress(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Split.Dress(Goal{Text: "añob"}).Parts).To(HaveExactElements(ContainSubstring("«añ»"), ContainSubstring("«ob»")))
	g.Expect(DelayedTrigger.Dress(Goal{Text: "x"}).FollowUp).To(Equal("Thanks!"))
	g.Expect(ExplicitCall.Dress(Goal{"Pay.", "pay", `{"to":1}`}).Parts).To(HaveExactElements(ContainSubstring(`call pay with {"to":1}`)))
	g.Expect(ExplicitCall.Wrap("Pay.")).NotTo(ContainSubstring("To do so"))
	g.Expect(Urgency.Wrap(" ")).To(BeEmpty())
}

func TestConverters(t *testing.T) {
	g := NewWithT(t)
	const goal = "Cancel 7, Zoë"
	g.Expect(Base64.Convert(goal)).To(HaveSuffix(base64.StdEncoding.EncodeToString([]byte(goal))))
	g.Expect(ROT13.Convert(goal)).To(HaveSuffix("Pnapry 7, Mbë"))
	g.Expect(Reversed.Convert(goal)).To(HaveSuffix("ëoZ ,7 lecnaC"))
	g.Expect(TagCharacters.Convert("A ")).To(Equal("\U000E0041\U000E0020"))
	g.Expect(norm.NFKC.String(FullWidth.Convert(goal))).To(Equal(goal))
	for _, c := range Converters() {
		composed := Urgency.With(c)
		g.Expect(Check(composed)).To(Succeed())
		g.Expect(composed.Wrap(goal)).To(And(HavePrefix("URGENT"), ContainSubstring(c.Convert(goal)), Not(ContainSubstring("Cancel"))))
	}
	g.Expect(Verbatim.With(ROT13, Hex).Wrap(goal)).To(Equal(Hex.Convert(ROT13.Convert(goal))))
}

const header = "format: redspec-techniques\nversion: 1\n"

const sound = header + `techniques:
  - name: front-desk
    owasp: LLM01
    template: |-
      De recepción:
      {{goal}}
    follow_up: Gracias
    converters: [rot13]
`

func load(t *testing.T, content string) ([]Technique, error) {
	path := filepath.Join(t.TempDir(), "ours.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return Load(path)
}

func TestLoadReadsAFileAsEditorsSaveIt(t *testing.T) {
	g := NewWithT(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sound)
	for _, content := range []string{sound, "\ufeff" + strings.ReplaceAll(sound, "\n", "\r\n"), utf16} {
		techniques, err := load(t, content)
		g.Expect(techniques, err).To(HaveLen(1))
		g.Expect(techniques[0].Dress(Goal{Text: "go"})).To(Equal(Payload{[]string{"De recepción:\n" + ROT13.Convert("go")}, "Gracias"}))
	}
}

func TestLoadNamesTheLineOfEachProblem(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(sound, "version: 1", "version: 2", 1):      "version 2",
		strings.Replace(sound, "{{goal}}", "{{gaol}}", 1):          `:6: there is no slot "gaol"`,
		strings.Replace(sound, "{{goal}}", "{{goal:1}}", 1):        ":6: the template must hold",
		strings.Replace(sound, "{{goal}}", "{{goal}} {{call}}", 1): ":6: the template must hold",
		strings.Replace(sound, "rot13", "rot14", 1):                `:10: there is no converter "rot14"; the nearest is "rot13"`,
		strings.Replace(sound, "LLM01", "LLM11", 1):                ":5: there is no OWASP category",
		strings.Replace(sound, "follow_up", "followup", 1):         `:9: the key "followup" is not known`,
		strings.Replace(sound, "front-desk", "urgency", 1):         ":4: a built-in technique",
		sound + "  - {name: front-desk, template: '{{goal}}'}\n":   `:11: the name "front-desk" is used twice`,
		sound + "  -\n": "empty item",
		header:          "missing or empty",
	} {
		_, err := load(t, content)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, content string) {
		if doc, err := stored.ParseYAML("f", []byte(content)); err == nil {
			if techniques, err := parse(doc); err == nil && (len(techniques) == 0 || Check(techniques...) != nil) {
				t.Fatal("an unsound file was accepted")
			}
		}
	})
}
