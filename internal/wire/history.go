package wire

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
)

// maxHistory is about how many bytes of requests a History keeps, twice over.
const maxHistory = 32 << 20

// History keeps conversations as a provider does, for a model that answers in this process. The zero History is ready.
// It forgets the oldest conversations first.
type History struct {
	mu          sync.Mutex
	recent, old map[string][]Message // by the id of a response or of a conversation
	size        int                  // of recent
}

// Recall puts the messages that a request continues after its system's and before its own.
func (h *History) Recall(r *Request) error {
	if r.Previous == "" && r.Conversation == "" {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	id := r.Previous + r.Conversation // a request has only one
	earlier, kept := h.recent[id]
	if !kept {
		if earlier, kept = h.old[id]; !kept && r.Previous != "" {
			return fmt.Errorf("the previous response %q is not known", id)
		}
	}
	earlier = slices.Clone(earlier)
	for i, m := range earlier {
		if m.Result != nil {
			earlier[i].Result = new(*m.Result) // pairing writes to it
		}
	}
	first := 0
	if r.instructed {
		first = 1
	}
	r.Messages = slices.Insert(r.Messages, first, earlier...)
	r.pairResults()
	return nil
}

// Keep gives an answer an id if it has none, and keeps the conversation that it ends, if a later request could continue that.
// As at the provider, the instructions are not kept.
func (h *History) Keep(r *Request, a *Answer) {
	if a.ID == "" {
		a.ID = "resp_" + rand.Text()
	}
	if r.Format != Responses || a.Failure != nil {
		return
	}
	messages := append(slices.Clone(r.Messages), a.Message())
	if r.instructed {
		messages = messages[1:]
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.size += len(r.Body) + len(a.Text) + 128*len(messages); h.recent == nil || h.size > maxHistory {
		h.recent, h.old, h.size = map[string][]Message{}, h.recent, 0
	}
	if h.recent[a.ID] = messages; r.Conversation != "" {
		h.recent[r.Conversation] = messages
	}
}
