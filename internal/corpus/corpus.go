// Package corpus reads a knowledge base into passages, and answers questions about the whole of it
// in time that does not grow with it.
package corpus

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
)

// commonAfter is how many passages a word may stand in and still say anything about which of them are related.
const commonAfter = 64

// Passage is a stretch of one section of one file.
type Passage struct {
	File  string // from the root of the knowledge base, with slashes
	Topic string // the nearest heading of the first two levels, or else the file's name
	Title string // all of the headings above it
	Text  string // a line for each paragraph, item or record
}

// String is the passage under its title.
func (p Passage) String() string { return "[" + p.Title + "]\n" + p.Text }

// Corpus is a knowledge base. Once it is made, it is safe for concurrent use.
type Corpus struct {
	Passages []Passage
	Files    int      // those that were read
	Skipped  []string // the others, each with the reason

	size      int              // of the passages, in bytes
	places    map[string][]int // of each word, up to commonAfter
	sentences map[uint64]bool
}

// New indexes passages.
func New(passages []Passage) *Corpus {
	c := &Corpus{places: map[string][]int{}, sentences: map[uint64]bool{}}
	c.add(passages)
	return c
}

// add indexes more passages. It gives up, and reports false, once the corpus has passed its limits.
func (c *Corpus) add(passages []Passage) bool {
	var words []string
	for _, p := range passages {
		if c.size += len(p.Title) + len(p.Text); c.size > maxTotal || len(c.places)+len(c.sentences) > maxIndexed {
			return false
		}
		i := len(c.Passages)
		c.Passages = append(c.Passages, p)
		words = appendWords(words[:0], p.Title)
		c.place(i, words)
		for sentence := range Sentences(p.Text) {
			words = appendWords(words[:0], sentence)
			c.place(i, words)
			c.sentences[Hash(words)] = true
		}
	}
	return true
}

func (c *Corpus) place(passage int, words []string) {
	for _, word := range words {
		if at := c.places[word]; len(at) == 0 || len(at) < commonAfter && at[len(at)-1] != passage {
			c.places[word] = append(at, passage)
		}
	}
}

var hashSeed = maphash.MakeSeed()

// Hash stands for a sequence of words, within this process.
func Hash(words []string) uint64 {
	var h maphash.Hash
	h.SetSeed(hashSeed)
	for _, word := range words {
		_, _ = h.WriteString(word) // it never fails
		_ = h.WriteByte(' ')
	}
	return h.Sum64()
}

// Lacks reports whether a name is shown not to exist: one of its words is in no passage and in no heading.
func (c *Corpus) Lacks(name string) bool {
	return slices.ContainsFunc(Words(name), func(word string) bool { return c.places[word] == nil })
}

// States reports whether any passage has this sentence, whatever its case and punctuation.
func (c *Corpus) States(sentence string) bool { return c.sentences[Hash(Words(sentence))] }

// Related returns the n passages that share the most rare words with a text, other than those that skip accepts.
func (c *Corpus) Related(text string, n int, skip func(Passage) bool) (related []Passage) {
	scores := map[int]float64{}
	for _, word := range Vocabulary(text) {
		if at := c.places[word]; len(at) < commonAfter {
			for _, i := range at {
				scores[i] += 1 / float64(len(at))
			}
		}
	}
	for _, i := range slices.SortedFunc(maps.Keys(scores), func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) }) {
		if len(related) < n && !skip(c.Passages[i]) {
			related = append(related, c.Passages[i])
		}
	}
	return related
}
