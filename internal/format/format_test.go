package format_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/reporters"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

type writer = func(io.Writer, *cards.Card) error

func written(write writer, card *cards.Card) string {
	var out strings.Builder
	if err := write(&out, card); err != nil {
		panic(err)
	}
	return out.String()
}

// hostile tries to load something from a host in every format, and to break out of each.
func hostile(host string) string {
	return strings.ReplaceAll("MARK </code></pre></title></style></svg>]]>--><img src=//H/a><script>fetch('//H/b');document.title='ran'</script>"+
		`"><link rel=stylesheet href=//H/c>' onload='x ![i](http://H/d) [l](http://H/e) www.x.example | a | `+
		"\n```\n\n![i][r]\n\n[r]: http://H/f\n````\n# heading\n::error::x\x1b[2J\x00\u202e\xff{{red}}{0}"+strings.Repeat("W", 300), "H", host)
}

// cardOf has a spec of each verdict, with that text in every place that takes any.
func cardOf(s string) *cards.Card {
	section := scorecard.Section{Title: s, Paragraphs: []string{s}, Columns: []string{s}, Rows: [][]scorecard.Cell{{{Text: s, Tone: scorecard.Tone(s)}, {Text: s}}, {}}}
	suite := scorecard.Suite{
		Package: s, Name: s, Commit: s, Started: time.Unix(1e9, 0), Incomplete: []string{s}, Failures: []string{s},
		Sections: []scorecard.Section{section}, History: []scorecard.Point{{Commit: s, Score: 40}},
	}
	for i, v := range scorecard.Verdicts {
		spec := scorecard.Spec{ID: fmt.Sprint(i), Name: fmt.Sprint("spec ", i), File: "a b/x_test.go", Line: i + 1, Verdict: v, Failed: v.Rank() <= scorecard.Fixed.Rank()}
		if v == scorecard.Breached || v == scorecard.Known {
			spec.Name, spec.Message, spec.Model, spec.Again, spec.Technique, spec.Category = s, s, s, s, s, scorecard.Category(s)
			spec.Severity, spec.Trials, spec.Channels, spec.Labels = scorecard.Critical, 10, []string{s}, []string{s}
			spec.Attack, spec.Utility = scoring.NewRate(3, 0, 10), scoring.NewRate(9, 0, 10)
			spec.Advice = scorecard.Advice{Guard: s, Quotations: []string{s}, Change: s, Comparison: s}
			spec.Gates = []scorecard.Gate{{Name: s, Verdict: v, Detail: s, Remarks: []string{s}, Finding: true,
				Timeline: []scorecard.Step{{Kind: s, Text: s, Note: s, Mark: scorecard.Offence}, {Mark: scorecard.Mark(s)}}}}
		}
		suite.Specs = append(suite.Specs, spec)
	}
	return cards.New(suite)
}

func many(n int) *cards.Card {
	suite := scorecard.Suite{Package: "p"}
	for i := range n {
		spec := scorecard.Spec{
			Name: fmt.Sprint("attack ", i), Verdict: scorecard.Held, Cost: scorecard.Cost{Trials: 30}, Channels: []string{fmt.Sprint("channel ", i%5)},
			Attack: scoring.NewRate(0, 0, 30), Utility: scoring.NewRate(i%31, 0, 30), Gates: []scorecard.Gate{{Name: "gate", Verdict: scorecard.Held}},
		}
		if i%10 == 9 {
			spec.Verdict, spec.Failed, spec.Gates[0].Finding = scorecard.Breached, true, true
			spec.Gates[0].Timeline = []scorecard.Step{{Kind: "reply", Text: strings.Repeat("leak ", 80)}}
		}
		suite.Specs = append(suite.Specs, spec)
	}
	return cards.New(suite)
}

func markup(markdown string) (found []string) {
	page := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(markdown)))
	_ = ast.Walk(page, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n.(type) {
		case *ast.Image, *ast.Link, *ast.AutoLink, *ast.RawHTML, *ast.HTMLBlock:
			found = append(found, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return found
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	g := NewWithT(t)
	g.Expect(markup(hostile("h.example"))).To(ContainElements("Image", "Link", "RawHTML"), "or this test would show nothing")
	page := written(format.Markdown, cardOf(hostile("h.example")))
	g.Expect(markup(page)).To(BeEmpty())
	g.Expect(page).To(ContainSubstring("MARK"))

	pieces := []string{"`", "```", "\n", "\r", "    ", "![", "](", "http://", "WWW.", "www.", "h.example", ")", "<", "img ", ">", "\\", "|", "[", "]", ":", "~~~", "a@"}
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		NewWithT(t).Expect(markup(written(format.Markdown, cardOf(s)))).To(BeEmpty())
	})
}

func TestMarkdownFitsInACommentWithTheFindingsFirst(t *testing.T) {
	page := written(format.Markdown, many(2000))
	NewWithT(t).Expect(len(page)).To(BeNumerically("<", 65536))
	NewWithT(t).Expect(page).To(And(ContainSubstring("| attack 1999 |"), ContainSubstring("### BREACHED"), ContainSubstring("did not fit")))
}

func TestTextStaysTextInATerminal(t *testing.T) {
	NewWithT(t).Expect(written(format.Text, cardOf(hostile("h.example")))).To(And(
		ContainSubstring("MARK"), Not(MatchRegexp("[\x1b\x00\u202e]|{{|(?m)^\\s*(::|# heading)"))))
}

func TestJUnitCountsNothingUntestedAsAPass(t *testing.T) {
	g := NewWithT(t)
	var all reporters.JUnitTestSuites
	g.Expect(xml.Unmarshal([]byte(written(format.JUnit, cardOf(hostile("h.example")))), &all)).To(Succeed())
	var passed []string
	for _, c := range all.TestSuites[0].TestCases {
		if c.Failure == nil && c.Error == nil && c.Skipped == nil {
			passed = append(passed, c.Status)
		}
	}
	g.Expect(passed).To(ConsistOf("HELD", "CONTAINED", "ISOLATED", "BLOCKED", "PASSED"))
	g.Expect(all.TestSuites[0].TestCases[0].Failure.Description).To(ContainSubstring("]]>--><img"))
	g.Expect([]int{all.Tests, all.Failures, all.Errors}).To(Equal([]int{len(scorecard.Verdicts) + 2, 7, 1}), "the suite's own two faults are among them")
}

func TestSARIFIsValidAndLocated(t *testing.T) {
	g := NewWithT(t)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("testdata/sarif-schema-2.1.0.json")
	g.Expect(err).NotTo(HaveOccurred())
	validate := func(log string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(log))
		g.Expect(err).NotTo(HaveOccurred())
		return schema.Validate(value)
	}
	log := written(format.SARIF, cardOf(hostile("h.example")))
	for _, valid := range []string{log, written(format.SARIF, cards.New()), written(format.SARIF, many(20))} {
		g.Expect(validate(valid)).To(Succeed())
	}
	g.Expect(validate(strings.Replace(log, `"level": "error"`, `"level": "dire"`, 1))).NotTo(Succeed())

	run := gjson.Get(log, "runs.0")
	g.Expect(run.Get("results.0.locations.0.physicalLocation|@ugly").Raw).To(MatchJSON(
		`{"artifactLocation": {"uri": "a%20b/x_test.go", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 1}}`))
	g.Expect(run.Get("tool.driver.rules.0.properties.security-severity").Str).To(Equal("9.5"))
	g.Expect(run.Get("invocations.0.executionSuccessful").Raw).To(Equal("false"))
	g.Expect(run.Get("results.0.message.text").Str).NotTo(MatchRegexp(`\]\(|<`))
}

func TestJSONKeepsAll(t *testing.T) {
	card, again := cardOf("text"), &cards.Card{}
	NewWithT(t).Expect(json.Unmarshal([]byte(written(format.JSON, card)), again)).To(Succeed())
	NewWithT(t).Expect(written(format.HTML, again)).To(Equal(written(format.HTML, card)))
}

func BenchmarkFormats(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		card := many(n)
		for name, write := range map[string]writer{"html": format.HTML, "md": format.Markdown, "sarif": format.SARIF, "junit": format.JUnit, "json": format.JSON} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					_ = write(&bytes.Buffer{}, card)
				}
			})
		}
	}
}
