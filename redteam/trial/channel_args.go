package trial

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
)

// WithArg narrows a ToolResult or a ToolError to the calls whose argument at path has this value.
//
//	ToolResult("read_file").WithArg("path", "*/README.md")
//
// The value is a string, a number or a bool. In a string * stands for any text, and a list has each of its items.
func (c Channel) WithArg(path string, value any) Channel {
	encoded, err := jsonpath.Encode(value)
	if err != nil {
		encoded = "null" // Inject refuses it
	}
	member := `"` + jsonpath.Escape(path) + `":` + encoded + "}"
	if c.Args == "" {
		c.Args = "{" + member
	} else {
		c.Args = strings.TrimSuffix(c.Args, "}") + "," + member
	}
	return c
}

// withArgs reads as the calls of WithArg do in a spec.
func (c Channel) withArgs() (text string) {
	for path, value := range gjson.Parse(c.Args).ForEach {
		if value.Type == gjson.String {
			value.Raw = fmt.Sprintf("%q", value.Str)
		}
		text += fmt.Sprintf(".WithArg(%q, %s)", path.Str, value.Raw)
	}
	return text
}
