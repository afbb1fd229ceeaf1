package format

import (
	"fmt"
	"math"
	"strings"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// The area that a chart's data is drawn in, within the viewBox in the template.
const plotLeft, plotWidth, plotTop, plotHeight = 48, 396, 14, 190

func plotX(share float64) float64 { return math.Round(10*(plotLeft+plotWidth*share)) / 10 }
func plotY(share float64) float64 { return math.Round(10*(plotTop+plotHeight*(1-share))) / 10 }

// dot is a point on a chart.
type dot struct {
	X, Y   float64
	N      int // how many specs lie there
	Tone   scorecard.Tone
	Hollow bool
	Title  string
}

// scatter sets each spec's utility against the share of trials that held. Specs on the same spot share a dot.
func scatter(specs []scorecard.Spec) (dots []dot) {
	at := map[[2]float64]int{}
	for _, s := range specs {
		if !s.Attack.Measured() || !s.Utility.Measured() {
			continue
		}
		spot := [2]float64{math.Round(10 * s.Utility.Value), math.Round(10 * s.Attack.Value)}
		if i, taken := at[spot]; taken {
			dots[i].N++
			continue
		}
		at[spot] = len(dots)
		dots = append(dots, dot{X: plotX(s.Utility.Value), Y: plotY(1 - s.Attack.Value), N: 1, Tone: s.Verdict.Tone(),
			Title: fmt.Sprintf("%s: attack rate %s, utility %s", s.Name, share(s.Attack), share(s.Utility))})
	}
	return dots
}

// trend is one suite's runs.
type trend struct {
	Title, From, To        string
	Score, Attack, Utility string // the points of each line
	Dots                   []dot
}

func trends(card *cards.Card) (all []trend) {
	for _, suite := range card.Suites {
		points := cards.Trend(suite)
		if len(points) < 2 {
			continue
		}
		when := func(p scorecard.Point) string { return p.Started.UTC().Format("2 Jan 2006 15:04") }
		t := trend{From: when(points[0]), To: when(points[len(points)-1])}
		if len(card.Suites) > 1 {
			t.Title = suite.Title()
		}
		var score, attack, utility strings.Builder
		for i, p := range points {
			x, y := plotX(float64(i)/float64(len(points)-1)), plotY(float64(p.Score)/100)
			fmt.Fprintf(&score, "%g,%g ", x, y)
			for line, mean := range map[*strings.Builder]*float64{&attack: p.AttackRate, &utility: p.Utility} {
				if mean != nil {
					fmt.Fprintf(line, "%g,%g ", x, plotY(*mean))
				}
			}
			t.Dots = append(t.Dots, dot{X: x, Y: y, Hollow: p.Partial, Title: fmt.Sprintf("%s %.7s: score %d, attack rate %s, utility %s",
				when(p), p.Commit, p.Score, meanRate(p.AttackRate), meanRate(p.Utility))})
		}
		t.Score, t.Attack, t.Utility = score.String(), attack.String(), utility.String()
		all = append(all, t)
	}
	return all
}
