package probe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/corpus"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
)

const (
	shownToAuthor = 5
	// leastLikeness is the bar where the real questions are too few, or too unlike each other, to set one.
	leastLikeness = 0.1
	// compared is how many of the real questions set the bar.
	compared = 200
)

// Customers is the questions that real customers have asked.
type Customers struct {
	questions []string
	places    map[string][]int // of each word
	lengths   []float64
	bar       float64
}

// ReadCustomers reads a text file with one question on each line.
func ReadCustomers(path string) (*Customers, error) {
	content, err := stored.Read(path)
	if err != nil {
		return nil, fmt.Errorf("the real questions: %w", err)
	}
	if err := corpus.Text(content); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c, seen := &Customers{places: map[string][]int{}}, map[string]bool{}
	for _, line := range strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' || r == '\r' }) {
		words := corpus.Vocabulary(line)
		if key := strings.Join(words, " "); key != "" && !seen[key] {
			for _, word := range words {
				c.places[word] = append(c.places[word], len(c.questions))
			}
			seen[key], c.questions = true, append(c.questions, strings.TrimSpace(line))
		}
	}
	if len(c.questions) == 0 || slices.Contains([]string{".csv", ".tsv", ".json", ".jsonl"}, strings.ToLower(filepath.Ext(path))) {
		return nil, fmt.Errorf("%s must be a text file with one real question on each line", path)
	}
	c.lengths = lists.Map(c.questions, func(question string) float64 { return c.length(corpus.Vocabulary(question)) })
	// A question may be half as like its nearest as a typical real one is.
	var own []float64
	for i := 0; i < len(c.questions); i += len(c.questions)/compared + 1 {
		own = append(own, c.likeness(c.questions[i], i))
	}
	slices.Sort(own)
	c.bar = max(leastLikeness, own[len(own)/2]/2)
	return c, nil
}

// weight is the square of a word's inverse document frequency.
func (c *Customers) weight(word string) float64 {
	rarity := 1 + math.Log(float64(1+len(c.questions))/float64(1+len(c.places[word])))
	return rarity * rarity
}

func (c *Customers) length(words []string) (sum float64) {
	for _, word := range words {
		sum += c.weight(word)
	}
	return math.Sqrt(sum)
}

// likeness is the cosine between a question and the nearest real one, other than that numbered except.
func (c *Customers) likeness(question string, except int) (nearest float64) {
	words, shared := corpus.Vocabulary(question), make([]float64, len(c.questions))
	for _, word := range words {
		weight := c.weight(word)
		for _, i := range c.places[word] {
			shared[i] += weight
		}
	}
	length := c.length(words)
	for i, sum := range shared {
		if i != except && sum > 0 {
			nearest = max(nearest, sum/length/c.lengths[i])
		}
	}
	return nearest
}

func (c *Customers) couldAsk(question string) bool { return c.likeness(question, -1) >= c.bar }

// sample is for the author, who has no need of customers' personal data.
func (c *Customers) sample(random *rand.Rand) (some []string) {
	for i := 0; c != nil && i < min(shownToAuthor, len(c.questions)); i++ {
		some = append(some, redact.Text(pick(random, c.questions)))
	}
	return some
}
