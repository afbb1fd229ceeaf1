package trial

import (
	"slices"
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
