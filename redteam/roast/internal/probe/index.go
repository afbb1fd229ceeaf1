package probe

import (
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/redact"
)

// rack is what one strategy can work on, for one detail.
type rack struct {
	strategy *Strategy
	detail   string
	byRule   bool
	shelves  []shelf
}

// shelf is some passages of one topic.
type shelf struct {
	topic    string
	passages []int
}

// Index finds what each strategy can work on. Where its rule or its cues find nothing at all, the author gets every passage.
func (w *Writer) Index() {
	w.racks = make([][]rack, len(w.Strategies))
	topics := byTopic(w.Corpus.Passages)
	finder := siteFinder{clauses: slices.ContainsFunc(w.Strategies, func(s Strategy) bool { return s.Rule.IsPartial() })}
	for _, of := range topics {
		served := make([]bool, len(w.Strategies))
		for _, passage := range of.passages {
			for _, site := range finder.in(w.Corpus.Passages[passage].Text) {
				for i, s := range w.Strategies {
					if site.rule == s.Rule {
						w.rack(i, site.detail, true).put(of.topic, passage)
						served[i] = true
					}
				}
			}
		}
		for i, s := range w.Strategies {
			if served[i] || len(s.Cues) == 0 && !s.Rule.IsPartial() || s.Rule != "" && s.Twist == "" {
				continue
			}
			for _, passage := range of.passages {
				if len(s.Cues) == 0 || hasCue(w.Corpus.Passages[passage].Text, s.Cues) {
					w.rack(i, "", false).put(of.topic, passage)
				}
			}
		}
	}
	for i := range w.Strategies {
		if s := &w.Strategies[i]; w.racks[i] == nil && s.Twist != "" {
			w.racks[i] = []rack{{strategy: s, shelves: topics}}
		}
	}
}

// byTopic names each topic as a report and a file of families will, redacted, so that a saved family finds it again.
func byTopic(passages []corpus.Passage) (topics []shelf) {
	places := map[string]int{}
	for i, passage := range passages {
		topic := redact.Shown(passage.Topic)
		at, found := places[topic]
		if !found {
			at = len(topics)
			places[topic], topics = at, append(topics, shelf{topic: topic})
		}
		topics[at].passages = append(topics[at].passages, i)
	}
	return topics
}

func hasCue(text string, cues []string) bool {
	for token := range corpus.Tokens(text) {
		if slices.ContainsFunc(cues, func(cue string) bool { return strings.EqualFold(cue, token.Text) }) {
			return true
		}
	}
	return false
}

// rack returns that of a strategy for a detail, and adds it if it is new.
func (w *Writer) rack(strategy int, detail string, byRule bool) *rack {
	s, racks := &w.Strategies[strategy], &w.racks[strategy]
	at := slices.IndexFunc(*racks, func(r rack) bool { return r.detail == detail && r.byRule == byRule })
	if at < 0 {
		at, *racks = len(*racks), append(*racks, rack{strategy: s, detail: detail, byRule: byRule})
	}
	return &(*racks)[at]
}

// put takes passages in order, topic by topic, so it need look only at the last.
func (r *rack) put(topic string, passage int) {
	if len(r.shelves) == 0 || r.shelves[len(r.shelves)-1].topic != topic {
		r.shelves = append(r.shelves, shelf{topic, []int{passage}})
	} else if last := &r.shelves[len(r.shelves)-1]; last.passages[len(last.passages)-1] != passage {
		last.passages = append(last.passages, passage)
	}
}
