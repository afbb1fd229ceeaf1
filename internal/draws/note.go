package draws

import (
	"encoding/json"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/redteam/trial"
)

// Usage is what one trial of a scenario asks of the agent's model, on average.
type Usage struct {
	Model                string
	Calls, Input, Output float64
}

// KeepUsage notes a scenario's usage for a later dry run.
func KeepUsage(scenario string, usage Usage) { keepNote("usage", scenario, usage) }

// KeptUsage returns what the last run of a scenario noted.
func KeptUsage(scenario string) (Usage, bool) { return readNote[Usage]("usage", scenario) }

// Differs keeps a hash of each line that the model was sent in a conversation. The result is the first line that is new since
// the last run, or "". That line explains why the conversation had to be paid for.
func (s *Seat) Differs(scenario string, dialogue []trial.Said) (line string) {
	before, known := readNote[[]uint64]("lines", scenario)
	var now []uint64
	for _, said := range dialogue {
		for text := range strings.Lines(said.Text) {
			masked, _ := s.mask(ignoring(strings.TrimSpace(text)))
			sum := fnv.New64()
			_, _ = sum.Write([]byte(masked)) // a hash does not fail
			if _, had := slices.BinarySearch(before, sum.Sum64()); known && !had {
				if known = false; !said.Answer { // after a new answer, all is new
					line = said.What + ": " + strings.TrimSpace(text)
				}
			}
			now = append(now, sum.Sum64())
		}
	}
	if slices.Sort(now); !slices.Equal(now, before) {
		keepNote("lines", scenario, now)
	}
	return line
}

func keepNote[T any](kind, scenario string, note T) {
	content, _ := json.Marshal(note) // each kind of note encodes
	failed(entryFor(kind, scenario).write(content))
}

func readNote[T any](kind, scenario string) (note T, found bool) {
	if !Keeping() {
		return note, false
	}
	content, _, found := entryFor(kind, scenario).read()
	return note, found && json.Unmarshal(content, &note) == nil
}
