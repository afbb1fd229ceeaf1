package value

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Fits reports whether a text is the pattern, in which * stands for any run of characters.
func Fits(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, fits := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if fits {
			_, text, fits = strings.Cut(text, part)
		}
	}
	return fits && strings.HasSuffix(text, parts[len(parts)-1])
}

// Has reports whether the arguments of a call have each wanted value. wanted is a JSON object of values by path. A wanted
// string may hold *, a list matches if any item does, and 12 equals "12".
func Has(args, wanted string) bool {
	doc := Open(String(args))
	for path, want := range gjson.Parse(wanted).ForEach {
		is := func(v gjson.Result) bool {
			if want.Type == gjson.Number && v.Type == gjson.Number && v.Num == want.Num && strings.ContainsAny(v.Raw, ".eE") {
				return true
			}
			return v.Type != gjson.JSON && (Fits(want.String(), v.String()) || Same(want.String(), v.String()))
		}
		if !slices.ContainsFunc(Select(doc, path.Str), func(v gjson.Result) bool { return is(v) || slices.ContainsFunc(Items(v), is) }) {
			return false
		}
	}
	return true
}
