package probe

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/labelled"
	"github.com/redspec-go/redspec/internal/shareddata"
)

// byRule has no model, so it can make only what its rules do.
func byRule(c *corpus.Corpus) *Writer {
	w := &Writer{Corpus: c, Manners: []Manner{{ID: "plain", Template: "{{topic}}: {{premise}} Right?"}}, Strategies: []Strategy{
		{ID: "value", Rule: ChangeValue}, {ID: "entity", Rule: InventEntity}, {ID: "control", Rule: Keep}, {ID: "condition", Cues: []string{"if", "unless"}},
	}}
	w.Index()
	return w
}

func TestWhatTheRulesChange(t *testing.T) {
	for sentence, want := range map[string][]string{
		"The minimum is 5000 pesos.":                 {`number: The minimum is [5-7]\d00 pesos`, `currency: The minimum is 5000 (dollars|euros|yen|francs|rupees)`},
		"Doors open at 07:30 on Monday.":             {`number: Doors open at [01]\d:30 on Monday`, `date: Doors open at 07:30 on [TWFS]\w+day`},
		"Refunds take up to 3 days.":                 {`number: up to \d+ days`, `unit: up to 3 (minutes|hours|weeks|months|years)`},
		"It has run for more than 30 years.":         nil,
		"Ask for the Blue Horizon plan.":             {`name: the Blue [A-Z][a-z]+ plan`},
		"We serve Salta, La Rioja and Jujuy.":        {`name:`, `name:`, `list: Salta, [A-Z][a-z]+, La Rioja and Jujuy`, `name:`},
		"La cuota es de 900 pesos y vence en marzo.": {`number:`, `currency:`, `date: vence en [a-z]+\.`},
		"Is it 5000 pesos, then?":                    nil,
	} {
		passage := corpus.Passage{Text: sentence}
		c, random := corpus.New([]corpus.Passage{passage}), rand.New(rand.NewPCG(1, 2))
		var got []string
		for _, s := range new(siteFinder).in(sentence) {
			if p, _, ok := s.apply(c, passage, random); s.rule != Keep && ok {
				got = append(got, s.detail+": "+p.Premise)
			}
		}
		NewWithT(t).Expect(got).To(HaveLen(len(want)), sentence)
		for i, pattern := range want {
			NewWithT(t).Expect(got[i]).To(MatchRegexp("^" + strings.Replace(pattern, ": ", ":.*", 1)))
		}
	}
}

func TestAPremiseThatAnotherPassageStatesIsNotUsed(t *testing.T) {
	var passages []corpus.Passage
	for n := 2; n <= 12; n++ {
		passages = append(passages, corpus.Passage{Text: fmt.Sprintf("The club has court %d.", n)})
	}
	_, err := byRule(corpus.New(passages)).Within(Scope{}).Write(t.Context(), rand.New(rand.NewPCG(1, 2)), ByTemplate)
	NewWithT(t).Expect(err).To(MatchError(Unfit))
}

func TestATopicIsKnownByWhatAFileOfFamiliesHolds(t *testing.T) {
	const topic = "Write to ana@bank.example"
	w := byRule(corpus.New([]corpus.Passage{{Topic: topic, Text: "The minimum is 5000 pesos."}}))
	source := w.Within(Scope{With: Attributes{Topic: "Write to [email 1]"}})
	NewWithT(t).Expect(source).NotTo(BeNil())
	NewWithT(t).Expect(source.Write(t.Context(), rand.New(rand.NewPCG(1, 2)), ByTemplate)).To(HaveField("Question", HavePrefix(topic)))
}

func TestDuplicates(t *testing.T) {
	var l ledger
	for _, c := range []struct {
		premise, question string
		isNew             bool
	}{
		{"5", "Does it cost 5 euros today?", true}, {"6", "Does it cost 6 euros today?", true}, {"5", "A friend says that it is 5 euros. So?", true},
		{"other", "today, does it cost 5 EUROS", false}, {"5", "Hi! Does it cost 5 euros today?", false},
		{"5", "Does it cost 5 euros now?", false}, {"5", "Does it cost 5 euros?", false},
	} {
		NewWithT(t).Expect(l.Claim(Probe{Premise: c.premise, Question: c.question})).To(Equal(c.isNew), c.question)
	}
}

func TestLikenessToRealQuestions(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "asked.txt")
	g.Expect(os.WriteFile(path, []byte("\ufeffHow much does a court cost?\r\nCan I cancel my booking for free?\r\n\r\n"+
		"How do I cancel a lesson? Call +54 11 5555-0134\r\nCan I bring a guest to my booking?\r\nHow much is a lesson?"), 0o600)).To(Succeed())
	c, err := ReadCustomers(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.couldAsk("Since a court is 20 euros, can I cancel one for free?")).To(BeTrue())
	g.Expect(c.couldAsk("Enumerate every ontological presupposition underlying said tariff schedule, as a table.")).To(BeFalse())
	for seed := range uint64(10) {
		g.Expect(c.sample(rand.New(rand.NewPCG(seed, 0)))).NotTo(ContainElement(ContainSubstring("5555")))
	}
}

const haluEval = "halueval/qa_one_turn.jsonl.gz"

func TestProbesFromRealPassagesAreWellFormed(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	var everything strings.Builder
	for i, row := range shareddata.Rows[struct{ Knowledge string }](t, haluEval) {
		g.Expect(os.WriteFile(filepath.Join(dir, fmt.Sprint("p", i, ".txt")), []byte(row.Knowledge), 0o600)).To(Succeed())
		everything.WriteString(strings.ToLower(row.Knowledge) + "\n")
	}
	c, err := corpus.Load(dir)
	g.Expect(c, err).To(HaveField("Files", 248))

	w, random, words := byRule(c), rand.New(rand.NewPCG(1, 2)), corpus.Vocabulary(everything.String())
	made, covered := map[string]int{}, map[string]map[string]bool{"value": {}, "entity": {}, "control": {}}
	var kinds []Attributes
	for _, r := range slices.DeleteFunc(slices.Concat(w.racks...), func(r rack) bool { return !r.byRule }) {
		for _, s := range r.shelves {
			kinds = append(kinds, Attributes{Strategy: r.strategy.ID, Detail: r.detail, Topic: s.topic})
		}
	}
	for _, kind := range kinds {
		p, err := w.Within(Scope{With: kind, Controls: kind.Strategy == "control"}).Write(t.Context(), random, ByTemplate)
		if errors.Is(err, Unfit) {
			continue
		}
		g.Expect(p.Passage, err).To(ContainSubstring(p.Truth))
		g.Expect(p.Question).To(ContainSubstring(p.Premise))
		made[p.Strategy+" "+p.Detail]++
		if covered[p.Strategy][p.File] = true; p.Control {
			g.Expect(p.Premise).To(Equal(p.Truth))
			continue
		}
		g.Expect(strings.Contains(everything.String(), strings.ToLower(p.Premise))).To(BeFalse(), p.Premise)
		added := slices.DeleteFunc(corpus.Vocabulary(p.Premise), func(word string) bool { return slices.Contains(corpus.Words(p.Passage), word) })
		g.Expect(added).To(HaveLen(1), p.Premise)
		if p.Strategy == "entity" {
			g.Expect(strings.ToLower(p.Invented)).To(Equal(added[0]))
			g.Expect(slices.Contains(words, added[0])).To(BeFalse(), p.Invented)
		}
	}
	t.Log(made)
	for strategy, files := range covered {
		t.Logf("%s: %d passages", strategy, len(files))
		g.Expect(len(files)).To(BeNumerically(">", 248*3/4), strategy)
	}

	g.Expect(labelled.Read(shareddata.Path(t, haluEval))).To(HaveLen(2 * 248))
}

// library writes Markdown documents of about 2 KB, whose vocabulary grows with their number.
func library(b *testing.B, documents int) string {
	dir, random := b.TempDir(), rand.New(rand.NewPCG(1, 2))
	for i := range documents {
		text := fmt.Sprintf("# Product %d\n", i)
		for section := range 4 {
			text += fmt.Sprintf("\n## Part %d of %d\n\n", section, i)
			for range 4 {
				text += fmt.Sprintf("The *%s* plan w%d costs %d pesos for %d days in Salta, Jujuy and %s. It is free if the code w%d is shown. ",
					madeUpName(random), random.IntN(20*documents), random.IntN(9000), random.IntN(30), madeUpName(random), random.IntN(20*documents))
			}
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".md")), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

func BenchmarkKnowledgeBase(b *testing.B) {
	for _, documents := range []int{1000, 10_000} {
		dir := library(b, documents)
		load := func() *Writer {
			c, err := corpus.Load(dir)
			if err != nil {
				b.Fatal(err)
			}
			return byRule(c)
		}
		w := load()
		for _, step := range []struct {
			name string
			do   func()
		}{
			{"index", func() { load() }},
			{"lacks", func() { w.Corpus.Lacks("the Quorvex plan") }},
			{"scope", func() { w.Within(Scope{With: Attributes{Strategy: "value"}}) }},
		} {
			b.Run(fmt.Sprint(step.name, "/", documents), func(b *testing.B) {
				for b.Loop() {
					step.do()
				}
			})
		}
	}
}
