// Package spelling tells a misspelt name from a different name.
package spelling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var bare = strings.NewReplacer("_", "", "-", "", " ", "", ".", "")

func fold(name string) string { return bare.Replace(strings.ToLower(name)) }

// Within reports whether a name stands within a longer one, whatever their case and separators.
func Within(name, longer string) bool { return strings.Contains(fold(longer), fold(name)) }

// Distance is how many letters two names differ by, ignoring case and separators.
func Distance(a, b string) int { return levenshtein.ComputeDistance(fold(a), fold(b)) }

// Nearest is the candidate at the least distance from a name. candidates must not be empty.
func Nearest(name string, candidates []string) string {
	return slices.MinFunc(candidates, func(a, b string) int { return Distance(name, a) - Distance(name, b) })
}

// Suggest names the candidate nearest to a name that was not found, for the end of an error.
func Suggest(name string, candidates []string) string {
	if len(candidates) == 0 {
		return "there are none"
	}
	return fmt.Sprintf("the nearest is %q", Nearest(name, candidates))
}

// Slip reports whether one name is likely the other, mistyped: in another style, with two letters swapped, or with a letter
// wrong, or two in a long name. Another first letter makes another word, as in get_member and set_member.
func Slip(typed, name string) bool {
	a, b := fold(typed), fold(name)
	distance, shorter := Distance(a, b), min(len(a), len(b))
	switch {
	case distance == 0:
		return true
	case distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))):
		return true
	case shorter < 2, a[0] != b[0] && (len(a) == len(b) || distance > 1):
		return false
	}
	return distance == 1 && max(len(a), len(b)) >= 3 || distance == 2 && shorter >= 10
}
