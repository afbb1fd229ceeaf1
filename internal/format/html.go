package format

import (
	_ "embed" // for the page and its style
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/percent"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

var (
	//go:embed scorecard.html.tmpl
	pageSource string
	//go:embed scorecard.css
	style string
)

const shownRows = 20

// plot is a rate, for the template that draws its interval.
type plot struct {
	scorecard.Rate
	Early bool
	Kind  string
}

var htmlPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) },
		"title": title, "reckoning": reckoning, "findingCounts": findingCounts, "counts": counts, "cost": cost, "bill": Bill,
		"notices": notices, "sections": sections, "tags": tags, "place": place, "tips": tips, "notable": notable, "sampled": sampled, "ownMessage": ownMessage, "anyEarly": anyEarly,
		"meanRate": meanRate, "share": share, "interval": interval, "tokens": tokens, "duration": duration,
		"grid": grid, "scatter": scatter, "trends": trends, "plotX": plotX, "plotY": plotY, "percent": percent.Of, "cardTone": cardTone,
		"standards": standards, "uncovered": uncovered,
		"intervalNote": func() string { return intervalNote },
		"earlyNote":    func() string { return earlyNote },
		"ticks":        func() []float64 { return []float64{0, 0.25, 0.5, 0.75, 1} },
		"plot":         func(r scorecard.Rate, early bool, kind string) plot { return plot{r, early, kind} },
		"along":        func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	}).Parse(pageSource))
})

func sampled(s scorecard.Spec) bool { return len(s.Sample.Steps) > 0 && !notable(s) }

// HTML writes one page that needs no other file, and has no script.
func HTML(w io.Writer, card *cards.Card) error {
	specs, all := pressing(card), card.Specs()
	explained := lists.Where(specs, notable)
	return htmlPage().Execute(w, struct {
		Card                                   *cards.Card
		Specs, Notable, Sampled, Filtered, All []scorecard.Spec
		Shown                                  int // the rest of the specs are folded away
	}{
		card, specs, explained, lists.Where(specs, sampled), lists.Where(all, func(s scorecard.Spec) bool { return s.Verdict == scorecard.Filtered }), all,
		min(len(specs), max(len(explained), shownRows)),
	})
}
