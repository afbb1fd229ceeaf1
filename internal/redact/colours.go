package redact

import (
	"regexp"
	"sort"
	"strings"
)

// colour matches a terminal's colour code, whether raw or escaped in source code or JSON.
var colour = regexp.MustCompile(`(\x1b|\\+(u001[bB]|x1[bB]|033|e))(\[[0-9;:]*[mK]|\(B)`)

// colouredPatternsIn returns the values that a terminal would show. A code's last letter would otherwise join the next word,
// and hide the value.
func colouredPatternsIn(text string) []spot {
	if !strings.Contains(text, "\x1b") && !strings.Contains(text, `\`) {
		return nil
	}
	codes := colour.FindAllStringIndex(text, -1)
	if codes == nil {
		return nil
	}
	dropped := make([]int, len(codes)+1) // before each code
	for i, code := range codes {
		dropped[i+1] = dropped[i] + code[1] - code[0]
	}
	source := func(at int) int {
		return at + dropped[sort.Search(len(codes), func(i int) bool { return codes[i][0]-dropped[i] > at })]
	}
	spots := plainPatternsIn(colour.ReplaceAllString(text, ""))
	for i, s := range spots {
		spots[i].start, spots[i].end = source(s.start), source(s.end-1)+1
	}
	return spots
}
