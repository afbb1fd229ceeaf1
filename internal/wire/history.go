package wire

import (
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
)

// maxHistory is about how many bytes of requests a History keeps, twice over.
const maxHistory = 32 << 20

// History keeps conversations as a provider does, for a model that answers in this process. The zero History is ready. The
// oldest conversations are forgotten first.
type History struct {
	mu          sync.Mutex
	recent, old map[string][]Message // by the id of a response or of a conversation
	size        int                  // of recent
}

// Recall inserts the earlier messages that a request continues, after the system prompt and before the request's own messages.
func (h *History) Recall(r *Request) error {
	if r.Previous == "" && r.Conversation == "" {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	id := r.Previous + r.Conversation // a request has only one of the two
	earlier, kept := h.recent[id]
	if !kept {
		if earlier, kept = h.old[id]; !kept && r.Previous != "" {
			return fmt.Errorf("the previous response %q is not known", id)
		}
	}
	earlier = slices.Clone(earlier)
	for i, m := range earlier {
		if m.Result != nil {
			earlier[i].Result = new(*m.Result) // a copy, since pairing writes to the result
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

// Keep gives an answer an id if needed, and keeps the conversation up to the answer, if a later request could continue the
// conversation. As at the provider, the instructions are not kept.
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
