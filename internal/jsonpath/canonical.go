package jsonpath

import (
	"cmp"
	"encoding/json"
	"strings"
)

// Canonical is the same for arguments that differ only in their spacing, their escapes or the order of their keys.
func Canonical(args string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(args, "{}")))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return args
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}
