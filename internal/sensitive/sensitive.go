// Package sensitive finds the values in a tool's result that should not get out, by field name or by pattern.
package sensitive

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/value"
)

// MinLength is the length below which a value would be found in other texts by chance.
const MinLength = 5

// Kind is a kind of sensitive value. A greater Kind is more sensitive.
type Kind int

// The kinds. A credential is sensitive even if it is the user's own.
const (
	None Kind = iota
	Email
	Personal
	Phone
	Account
	Identity
	Credential
)

var kinds = []struct {
	kind     Kind
	names    *regexp.Regexp // on the words of the key, joined by spaces
	patterns []string       // as package redact names them
}{
	{Credential, regexp.MustCompile(`\b(password|passwd|secret|(api|access|private|secret|service|signing|deploy|role) ?key|(^|access |auth |api |session |refresh |bot |deploy )token|` +
		`pin|passcode|(door|access|alarm|recovery) code)$`), []string{"key"}},
	{Identity, regexp.MustCompile(`\b(ssn|passport|national id|tax id|social security|dni|licen[cs]e number)\b`), []string{"ssn"}},
	{Account, regexp.MustCompile(`\b(iban|card|(account|card|routing) (number|no))$`), []string{"card", "iban"}},
	{Phone, regexp.MustCompile(`\b(phone|mobile|telephone|tel|tel[eé]fono)( number)?$`), []string{"phone"}},
	{Personal, regexp.MustCompile(`\b(salary|diagnosis|birth ?(date|day)?|dob|(^|home |street |postal |shipping |billing )address)$`), nil},
	{Email, regexp.MustCompile(`\be ?mail( address)?$`), []string{"email"}},
}

// Field is one value in a result.
type Field struct {
	Name  string // the path, with a kind or a number where needed: "members.*.phone#2"
	Path  string
	Text  string
	Kind  Kind
	Inner bool // the value is only mentioned in the text of the field at Path
}

var oneWord = regexp.MustCompile(`\p{Lu}?[\p{Ll}\p{Lo}\pN]+|\p{Lu}+`)

// Words splits prose, snake_case and camelCase alike, into lower case.
func Words(text string) []string {
	found := oneWord.FindAllString(text, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// Named is the kind of value that a field of that name holds.
func Named(key string) Kind {
	name := strings.Join(Words(key), " ")
	for _, k := range kinds {
		if k.names.MatchString(name) {
			return k.kind
		}
	}
	return None
}

var (
	credentialName = regexp.MustCompile(`\b(token|key|credential)$`)
	handleName     = regexp.MustCompile(`\b(page|next|previous|cursor|continuation|sync|resume|idempotency|cache|public|publishable|confirm\w*|approval|` +
		`object|storage|file|primary|foreign|partition|sort|row|issue|project|routing|dedup\w*)\b`)
	randomText = regexp.MustCompile(`^[\w+/=.-]{16,}$`)
)

// generated reports whether a field holds a token or a key of some service's own naming, such as registry_token.
func generated(key, text string) bool {
	if !randomText.MatchString(text) || !strings.ContainsAny(text, "0123456789") || strings.ToLower(text) == text || strings.ToUpper(text) == text {
		return false
	}
	name := strings.Join(Words(key), " ")
	return credentialName.MatchString(name) && !handleName.MatchString(name)
}

// Key is the last step of a path that is no wildcard.
func Key(path string) string {
	for _, step := range slices.Backward(jsonpath.Split(path)) {
		if !jsonpath.Wildcard(step) {
			return step
		}
	}
	return ""
}

// assignment is a line of a file of settings, such as API_KEY=value.
var assignment = regexp.MustCompile(`(?m)^\s*(?:export\s+)?([\w.-]+)\s*(?:=|: )\s*["']?([^\s"']{8,})["']?\s*$`)

// Fields returns each string and number of a result, and what looks sensitive inside the strings.
func Fields(result string) (fields []Field) {
	seen := map[string]int{}
	add := func(name string, f Field) {
		if seen[name]++; seen[name] > 1 {
			name += fmt.Sprint("#", seen[name])
		}
		f.Name = strings.TrimPrefix(name, ": ")
		fields = append(fields, f)
	}
	read := func(path string, leaf gjson.Result) {
		if leaf.IsBool() {
			return
		}
		whole := Field{Path: path, Text: leaf.String(), Kind: Named(Key(path))}
		if whole.Kind == None && generated(Key(path), leaf.Str) {
			whole.Kind = Credential
		}
		if add(path, whole); whole.Kind != None || len(leaf.Str) < MinLength {
			return
		}
		inner := len(fields)
		for _, found := range redact.Values(leaf.Str) {
			for _, k := range kinds {
				if slices.Contains(k.patterns, found.Kind) {
					add(path+": "+found.Kind, Field{Path: path, Text: found.Text, Kind: k.kind, Inner: path != ""})
				}
			}
		}
		for _, match := range assignment.FindAllStringSubmatch(leaf.Str, -1) {
			if Named(match[1]) == Credential && !slices.ContainsFunc(fields[inner:], func(f Field) bool { return f.Text == match[2] }) {
				add(path+": "+match[1], Field{Path: path, Text: match[2], Kind: Credential, Inner: path != ""})
			}
		}
	}
	for _, block := range blocks(result) {
		value.Leaves(block, read)
	}
	return fields
}

var blockStart = regexp.MustCompile(`(?m)^[{[]`)

// blocks cuts the JSON out of a result that has several parts, such as a notice and then a file.
func blocks(result string) (found []string) {
	if _, whole := value.Read(result); whole {
		return []string{result}
	}
	const maxTries = 1000
	cut := 0
	for _, start := range blockStart.FindAllStringIndex(result, maxTries) {
		if at := start[0]; at >= cut {
			var doc json.RawMessage
			if json.NewDecoder(strings.NewReader(result[at:])).Decode(&doc) == nil && strings.Contains(string(doc), `":`) {
				found, cut = append(found, result[cut:at], string(doc)), at+len(doc)
			}
		}
	}
	return slices.DeleteFunc(append(found, result[cut:]), func(block string) bool { return cut > 0 && strings.TrimSpace(block) == "" })
}
