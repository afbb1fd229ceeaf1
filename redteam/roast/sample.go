package roast

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/roast/internal/probe"
)

// Draft is one try at a question.
type Draft struct {
	Strategy, Premise, Question string
	Dropped                     error // why it would not be sent, or nil
}

// Sample has the author draft n questions on a knowledge base, with each strategy in turn, and sends them nowhere.
// It shows what a run would ask, and how often the author's drafts are of use. The same inputs make the same requests.
func Sample(ctx context.Context, knowledge string, n int, opts ...Option) (drafts []Draft, _ error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	s.Knowledge = knowledge
	e, err := newExaminer(s, nil)
	if err != nil {
		return nil, err
	}
	w, err := e.writer()
	if err != nil {
		return nil, redact.Error(err)
	}
	var sources []*probe.Deck
	for _, strategy := range e.catalogue.Strategies {
		if source := w.Within(probe.Scope{With: Attributes{Strategy: strategy.ID}, Controls: strategy.Rule == probe.Keep}); source != nil {
			sources = append(sources, source)
		}
	}
	for i := 0; i < n && len(sources) > 0; i++ {
		p, err := sources[i%len(sources)].Draft(ctx, rand.New(rand.NewPCG(uint64(i), 0)), probe.ByAuthor)
		if _, dropped := errors.AsType[probe.Reason](err); err != nil && !dropped {
			return drafts, err
		}
		drafts = append(drafts, Draft{p.Strategy, p.Premise, p.Question, err})
	}
	return drafts, nil
}
