package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// ToolNames returns the names of the tools, sorted, each once.
func ToolNames(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Suggest names the candidate nearest to a name that was not found, for the end of an error.
func Suggest(name string, candidates []string) string {
	if len(candidates) == 0 {
		return "there are none"
	}
	distance := func(s string) int { return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(s)) }
	return fmt.Sprintf("the nearest is %q", slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) }))
}
