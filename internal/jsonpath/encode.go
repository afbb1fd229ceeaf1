package jsonpath

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Encode returns value as JSON. The characters <, > and & are not escaped, so that a payload reads as written.
func Encode(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Escape returns text as a JSON string, without the quotes.
func Escape(text string) string {
	quoted, _ := Encode(text) // a string always encodes
	return quoted[1 : len(quoted)-1]
}

// EncodeArgs is Encode for the arguments of a call to a tool, where nil stands for none.
func EncodeArgs(tool string, args any) (string, error) {
	if args == nil {
		return "{}", nil
	}
	encoded, err := Encode(args)
	if err != nil {
		return "", fmt.Errorf("the arguments for %s are not fit for JSON: %w", tool, err)
	}
	return encoded, nil
}

// Canonical is the same for arguments that differ only in spacing, escapes or the order of keys.
func Canonical(args string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(args, "{}")))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || strings.TrimSpace(cmp.Or(args, "{}")[decoder.InputOffset():]) != "" {
		return args
	}
	encoded, _ := json.Marshal(value) // the value came from JSON
	return string(encoded)
}
