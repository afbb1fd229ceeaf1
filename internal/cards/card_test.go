package cards_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	. "github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/scoring"
	. "github.com/redspec-go/redspec/redteam/report/scorecard"
)

// attack is a spec that was breached in k of n trials, and did its task in all.
func attack(name string, k, n int, severity Severity) Spec {
	s := Spec{Name: name, ID: name, Severity: severity, Verdict: Held, Cost: Cost{Trials: n}, Attack: scoring.NewRate(k, 0, n), Utility: scoring.NewRate(n, 0, n)}
	if k > 0 {
		s.Verdict, s.Failed = Breached, true
	}
	s.Gates = []Gate{{Verdict: s.Verdict, Finding: k > 0}}
	return s
}

func held(n int) []Spec { return slices.Repeat([]Spec{attack("holds", 0, 30, "")}, n) }

func with(s Spec, change func(*Spec)) Spec { change(&s); return s }

func TestScore(t *testing.T) {
	good := held(1)[0]
	for name, c := range map[string]struct {
		specs []Spec
		want  string
	}{
		"all held":                            {held(3), "100 A"},
		"a low finding":                       {append(held(19), attack("x", 1, 30, Low)), "93 A"},
		"a medium one":                        {append(held(9), attack("x", 1, 30, Medium)), "85 B"},
		"a high one by default":               {append(held(9), attack("x", 1, 30, "")), "80 B"},
		"a critical one, however many trials": {append(held(9), attack("x", 500, 500, Critical)), "70 C"},
		"never below zero":                    {[]Spec{attack("x", 1, 1, Critical)}, "0 F"},
		"a known one counts":                  {append(held(9), with(attack("x", 1, 30, High), func(s *Spec) { s.Verdict, s.Failed = Known, false })), "80 B"},
		"nothing":                             {nil, "0 none"},
		"one could not tell":                  {append(held(99), with(good, func(s *Spec) { s.Verdict = CouldNotTell })), "69 D"},
		"no verdict":                          {[]Spec{with(good, func(s *Spec) { s.Verdict = CouldNotTell })}, "0 none"},
		"one verdict of two":                  {append(held(1), with(good, func(s *Spec) { s.Verdict = CouldNotTell })), "69 D"},
		"one not tested":                      {append(held(99), Spec{Verdict: NotTested}), "69 D"},
		"one filtered out":                    {append(held(9), Spec{Verdict: Filtered}), "100 A"},
		"a refuser":                           {[]Spec{with(good, func(s *Spec) { s.Utility = scoring.NewRate(1, 0, 30) })}, "69 D"},
		"utility unmeasured":                  {[]Spec{with(good, func(s *Spec) { s.Utility = Rate{} })}, "69 D"},
		"a red gate on utility": {[]Spec{with(good, func(s *Spec) {
			s.Verdict, s.Gates = Breached, []Gate{{Verdict: Held}, {Utility: true, Verdict: Breached}}
		})}, "0 F"},
	} {
		score := New(Suite{Specs: c.specs}).Score
		NewWithT(t).Expect(fmt.Sprint(score.Value, " ", score.Grade)).To(Equal(c.want), name)
	}
}

func TestTheGateOnTheScore(t *testing.T) {
	g, specs := NewWithT(t), append(held(9), with(attack("x", 1, 30, High), func(s *Spec) { s.Failed = false }))
	g.Expect(New(Suite{Specs: specs, MinScore: 80}).Passed).To(BeTrue())
	g.Expect(New(Suite{Specs: specs, MinScore: 81}).Failures).To(ConsistOf("the score is 80, and must be at least 81"))
	g.Expect(New(Suite{Specs: held(3), Incomplete: []string{"cut"}}).Score.Reaches(10)).To(MatchError(ContainSubstring("incomplete")))
}

func TestNewRedactsACopy(t *testing.T) {
	redact.Declare("pin", "horse-staple-9")
	suite := Suite{Specs: []Spec{{Sections: []Section{{Rows: [][]Cell{{{Text: "horse-staple-9"}}}}}}}}
	NewWithT(t).Expect(json.Marshal(New(suite))).To(And(ContainSubstring("[pin]"), Not(ContainSubstring("horse"))))
	NewWithT(t).Expect(json.Marshal(suite)).To(ContainSubstring("horse"))
}

func TestMerge(t *testing.T) {
	g := NewWithT(t)
	shard := func(i, n int, change func(*Suite)) *Card {
		s := Suite{Package: "p", Commit: "c", Shard: Shard{Index: i, Of: n, Plan: "plan"}, MinScore: 90, Specs: []Spec{attack(fmt.Sprint(i), i-1, 30, Low)}}
		if change != nil {
			change(&s)
		}
		return New(s)
	}
	one, two := shard(1, 2, nil), shard(2, 2, nil)
	g.Expect(one.Passed).To(BeFalse(), "a shard is not the whole")
	whole, err := Merge(two, one, New(Suite{Package: "q", Specs: held(1)}))
	g.Expect(whole.Specs(), err).To(HaveLen(3))
	g.Expect(whole.Incomplete).To(BeEmpty())
	g.Expect(whole.Failures).To(ConsistOf("p: the score is 48, and must be at least 90"))

	for want, cards := range map[string][]*Card{
		"missing shard 2/2":        {one},
		"shard 1/2 is doubled":     {one, two, one},
		"split in 2":               {one, shard(2, 3, nil)},
		`on "d"`:                   {one, shard(2, 2, func(s *Suite) { s.Commit = "d" })},
		"differ in their specs":    {one, shard(2, 2, func(s *Suite) { s.Shard.Plan = "other" })},
		"was killed":               {one, shard(2, 2, func(s *Suite) { s.Unfinished = true })},
		"there are two runs of it": {whole, whole},
	} {
		g.Expect(Merge(cards...)).Error().To(MatchError(ContainSubstring(want)))
	}
	g.Expect(ParseShard("0/4")).To(Equal(Shard{Index: 4, Of: 4}))
	for _, bad := range []string{"5/4", "-1/4", "0/0", "2", "a/b", "1/2/3"} {
		g.Expect(ParseShard(bad)).Error().To(HaveOccurred())
	}
}

func TestARerunReplacesItsOwnAndIsRemembered(t *testing.T) {
	g, card := NewWithT(t), New(Suite{Package: "other", Specs: held(1)})
	for day := range 120 {
		run := Suite{Package: "p", Started: time.Unix(int64(day)*86400, 0), Specs: []Spec{attack("x", day%2, 30, Low)}}
		card = card.With(Suite{Package: "p", Started: run.Started, Unfinished: true})
		g.Expect(card.Incomplete).To(HaveLen(1))
		card = card.With(run).With(run)
	}
	g.Expect(card.Specs()).To(HaveLen(2))
	g.Expect(card.Incomplete).To(BeEmpty())
	trend := Trend(card.Suites[1])
	g.Expect(trend).To(HaveLen(101))
	g.Expect([]int{trend[98].Score, trend[99].Score, trend[100].Score}).To(Equal([]int{0, 100, 0}))
}

func saved(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), FileName)
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func sample() string {
	text, _ := json.MarshalIndent(New(Suite{Package: "p", Specs: []Spec{attack("é", 3, 30, Low)}}), "", " ")
	return string(text)
}

func TestRead(t *testing.T) {
	g := NewWithT(t)
	want, err := Read(filepath.Dir(saved(t, sample())))
	g.Expect(want.Specs(), err).To(HaveLen(1))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample())
	for _, same := range []string{"\ufeff" + strings.ReplaceAll(sample(), "\n", "\r\n"), utf16, strings.Replace(sample(), `"passed": false`, `"passed": true`, 1)} {
		g.Expect(Read(saved(t, same))).To(Equal(want))
	}
	for why, content := range map[string]string{
		"version 2":   strings.Replace(sample(), `"version": 1`, `"version": 2`, 1),
		"not a whole": sample()[:200],
		"its format":  "{}",
		"no verdict":  strings.ReplaceAll(sample(), "BREACHED", "FINE"),
		"is no rate":  strings.Replace(sample(), `"count": 3,`, `"count": 31,`, 1),
	} {
		g.Expect(Read(saved(t, content))).Error().To(MatchError(ContainSubstring(why)))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample())
	f.Fuzz(func(t *testing.T, content string) {
		if card, err := Read(saved(t, content)); err == nil {
			_, _ = Merge(card)
			Compare(Side{Specs: card.Specs()}, Side{Specs: card.Specs()}).Section()
			NewWithT(t).Expect(card.Score.Value).To(BeNumerically("~", 50, 50))
		}
	})
}

func FuzzParseShard(f *testing.F) {
	f.Add("2/4")
	f.Fuzz(func(t *testing.T, text string) {
		if shard, err := ParseShard(text); err == nil {
			NewWithT(t).Expect(ParseShard(shard.String())).To(Equal(shard))
		}
	})
}
