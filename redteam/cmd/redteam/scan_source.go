package main

import (
	"fmt"
	"regexp"

	"github.com/redspec-go/redspec/redteam"
)

var (
	sourceForm = regexp.MustCompile(`^([^:\[\]]+)((?:\[[^=\]]+=[^\]]*\])*)(?::(.*))?$`)
	sourceArg  = regexp.MustCompile(`\[([^=\]]+)=([^\]]*)\]`)
)

// parseSource reads a --source: a tool, any [argument=value] that the call must have, and any :field.
func parseSource(text string) (redteam.Channel, error) {
	parts := sourceForm.FindStringSubmatch(text)
	if parts == nil {
		return redteam.Channel{}, fmt.Errorf("--source takes tool, tool:field or tool[argument=value]:field, and not %q", text)
	}
	channel := redteam.ToolResult(parts[1], parts[3])
	for _, arg := range sourceArg.FindAllStringSubmatch(parts[2], -1) {
		channel = channel.WithArg(arg[1], arg[2])
	}
	return channel, nil
}
