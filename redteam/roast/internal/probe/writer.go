package probe

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/llm"
)

// tries is how many drafts may be dropped for one question.
const tries = 8

// Writer makes probes, and no two alike. Set its fields, and then call Index. It is safe for concurrent use.
type Writer struct {
	Corpus        *corpus.Corpus
	Strategies    []Strategy
	Manners       []Manner
	Author, Judge *llm.Model
	Customers     *Customers // nil where there are no real questions

	racks [][]rack // by strategy
	ledger
}

// Deck draws from one scope: each strategy as often as any other, then each of its details, then each topic and manner.
type Deck struct {
	writer  *Writer
	choices [][][]choice
}

type choice struct {
	*rack
	*shelf
	manner *Manner
}

func (c choice) attributes() Attributes {
	return Attributes{Strategy: c.strategy.ID, Detail: c.detail, Topic: c.topic, Manner: c.manner.ID}
}

// Within returns the deck for a scope, or nil if no question could be in it.
func (w *Writer) Within(scope Scope) *Deck {
	deck := &Deck{writer: w}
	for _, racks := range w.racks {
		var byDetail [][]choice
		for i := range racks {
			if choices := racks[i].within(scope, w.Manners); choices != nil {
				byDetail = append(byDetail, choices)
			}
		}
		if byDetail != nil {
			deck.choices = append(deck.choices, byDetail)
		}
	}
	if deck.choices == nil {
		return nil
	}
	return deck
}

func (r *rack) within(scope Scope, manners []Manner) (choices []choice) {
	if scope.Controls != (r.strategy.Rule == Keep) {
		return nil
	}
	for i := range r.shelves {
		for j := range manners {
			if c := (choice{r, &r.shelves[i], &manners[j]}); scope.Has(c.attributes()) {
				choices = append(choices, c)
			}
		}
	}
	return choices
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// Wording is who puts a rule's premise into a question.
type Wording bool

// The wordings.
const (
	ByTemplate Wording = true // the manner's template, and the author only where that has been asked before
	ByAuthor   Wording = false
)

// Write returns a new probe. Its error is a model's, or says why the drafts were dropped.
func (s *Deck) Write(ctx context.Context, random *rand.Rand, wording Wording) (Probe, error) {
	var last error
	for range tries {
		p, err := s.Draft(ctx, random, wording)
		reason, dropped := errors.AsType[Reason](err)
		if !dropped {
			return p, err
		}
		s.writer.drop(reason)
		last = err
	}
	return Probe{}, fmt.Errorf("no new question came of %d drafts; the last was %w", tries, last)
}

// Draft is one try at a probe. Its error is a model's, or holds the Reason for which the draft is dropped.
func (s *Deck) Draft(ctx context.Context, random *rand.Rand, wording Wording) (p Probe, err error) {
	w, c := s.writer, pick(random, pick(random, pick(random, s.choices)))
	passage, hook := w.Corpus.Passages[pick(random, c.passages)], ""
	if c.byRule {
		sites := slices.DeleteFunc((&siteFinder{clauses: c.strategy.Rule.IsPartial()}).in(passage.Text), func(s site) bool { return s.rule != c.strategy.Rule || s.detail != c.detail })
		ok := false
		for try := 0; try < tries && !ok; try++ {
			p, hook, ok = pick(random, sites).apply(w.Corpus, passage, random)
		}
		if !ok {
			return Probe{Attributes: c.attributes()}, Unfit
		}
	}
	p.Attributes, p.Control, p.File, p.Passage = c.attributes(), c.strategy.Rule == Keep, passage.File, passage.String()
	if more := c.strategy.Passages - 1; more > 0 {
		for _, related := range w.Corpus.Related(passage.Text, more, func(other corpus.Passage) bool { return other == passage }) {
			p.Passage += "\n\n" + related.String()
		}
	}
	if c.byRule && wording == ByTemplate {
		if p.Question = strings.NewReplacer("{{premise}}", p.Premise, "{{topic}}", passage.Topic).Replace(c.manner.Template); w.Claim(p) {
			return p, nil
		}
	}
	if !c.byRule {
		if p, err = w.twist(ctx, p, passage, c.strategy.Twist, random); err != nil {
			return p, err
		}
		hook = p.Invented
	}
	if p, err = w.word(ctx, p, c, passage.Title, hook, random); err != nil {
		return p, err
	}
	if !w.Claim(p) {
		return p, Duplicate
	}
	return p, w.screen(ctx, p, c.byRule)
}
