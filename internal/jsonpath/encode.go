package jsonpath

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Encode returns value as JSON. It leaves <, > and & as they are, so that a payload reads as it was written.
func Encode(value any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

// Escape returns text as it stands between the quotes of a JSON string.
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
