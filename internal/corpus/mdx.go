package corpus

import (
	"regexp"
	"slices"
	"strings"
)

// expression is JavaScript in braces, three deep at most.
const expression = `\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}`

var (
	// mdxSyntax finds, in this order: fenced code, inline code, a comment, an import or export, a component's tag, and a constant's name.
	mdxSyntax = regexp.MustCompile("(?ms)^```.*?^```+$|^~~~.*?^~~~+$|`[^`\n]+`" + `|\{\s*/\*.*?\*/\s*\}` +
		`|^(?:import\s+(?:[^'"\n]*|[^'"\n{]*\{[^}]*\}\s*)from\s*['"]|import\s*['"]|export\s+(?:const|let|var|function|default|async|class|\{|\*))[^\n]*(?:\n[^\n]+)*` +
		`|</?(?:[A-Z][\w.]*(?:\s(?:"[^"]*"|'[^']*'|` + expression + `|[^<>"'{])*)?/?)?>|\{\w+\}`)
	mdxConstant = regexp.MustCompile(`(?m)^export const (\w+) = (?:"([^"\n]*)"|'([^'\n]*)'|([\d.]+));?$`)
	mdxProperty = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|'([^']*)'|(` + expression + `))`)
	indentation = regexp.MustCompile(`(?m)^[ \t]+`)

	// captions are the properties that a component shows as its heading.
	captions = strings.Fields("title label summary header heading question caption")
	// styling are those that say nothing to a reader.
	styling = strings.Fields("class className style id key href to src icon iconType color variant size type cols width height groupId default defaultValue defaultOpen")
)

// mdx reads Markdown with components. What a component is given is text, and imports, exports and comments are not.
func (d *document) mdx(content []byte) error {
	text := lineEnds.Replace(string(content))
	head := frontMatter.FindString(text)
	text = indentation.ReplaceAllString(text[len(head):], "") // in MDX, indentation makes no block of code
	constants := map[string]string{}
	for _, found := range mdxConstant.FindAllStringSubmatch(text, -1) {
		constants["{"+found[1]+"}"] = found[2] + found[3] + found[4]
	}
	var out strings.Builder
	copied := 0
	for _, at := range mdxSyntax.FindAllStringIndex(text, -1) {
		out.WriteString(text[copied:at[0]])
		copied = at[1]
		switch found := text[at[0]:at[1]]; {
		case found[0] == '<' && (at[0] == 0 || text[at[0]-1] == '\n') && (found[1] == '/' || !strings.HasSuffix(found, "/>") || strings.HasPrefix(text[at[1]:], "\n")):
			out.WriteString("\n" + shownBy(found, constants) + "\n\n")
		case found[0] == '<':
			if shown := shownBy(found, constants); shown != "" {
				out.WriteString(" " + shown + " ")
			}
		case constants[found] != "":
			out.WriteString(constants[found])
		case found[0] == '`' || found[0] == '~' || found[0] == '{' && !strings.Contains(found, "/*"):
			out.WriteString(found)
		}
	}
	return d.markdown([]byte(head + out.String() + text[copied:]))
}

// shownBy is the text in the properties of a component's tag.
func shownBy(tag string, constants map[string]string) string {
	var shown []string
	for _, property := range mdxProperty.FindAllStringSubmatch(tag, -1) {
		name, value := property[1], property[2]+property[3]+constants[property[4]]
		if value == "" {
			value = strings.Trim(property[4], "{}\"'` ")
		}
		switch value = strings.ReplaceAll(tidy(value), "<", "&lt;"); {
		case slices.Contains(captions, name):
			shown = append(shown, value)
		case value != "" && !slices.Contains(styling, name):
			shown = append(shown, labelled(name, value))
		}
	}
	return strings.Join(shown, "; ")
}
