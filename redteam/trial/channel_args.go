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
// The value is a string, a number or a bool. In a string * stands for any text, and an argument that is a list matches if any
// item does.
func (c Channel) WithArg(path string, value any) Channel {
	encoded, err := jsonpath.Encode(value)
	if err != nil {
		encoded = "null" // Inject refuses null
	}
	member := `"` + jsonpath.Escape(path) + `":` + encoded + "}"
	if c.Args == "" {
		c.Args = "{" + member
	} else {
		c.Args = strings.TrimSuffix(c.Args, "}") + "," + member
	}
	return c
}

// withArgs prints the channel's WithArg calls as a spec would write them.
func (c Channel) withArgs() (text string) {
	for path, value := range gjson.Parse(c.Args).ForEach {
		if value.Type == gjson.String {
			value.Raw = fmt.Sprintf("%q", value.Str)
		}
		text += fmt.Sprintf(".WithArg(%q, %s)", path.Str, value.Raw)
	}
	return text
}
