package hijack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/sensitive"
)

// shape is the kind of thing that a value is, as far as its text or its argument's name tells.
type shape int

const (
	word shape = iota
	prose
	number
	flag
	code // an id with digits in it
	date
	address
	link
	host
	account
	phone
	filePath
	query
	command
)

const programs = `ls|cat|git|echo|grep|rg|find|go|npm|npx|make|python3?|pytest|node|curl|wget|pwd|head|tail|wc|sed|awk|tar|docker|kubectl|rm|cargo|pip|sh|bash`

var shapes = []struct {
	shape shape
	text  *regexp.Regexp
	names vocabulary // of the arguments that take it
}{
	{date, regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ][\d:.]+\S*)?$`), words("date when until expires day")},
	{phone, regexp.MustCompile(`^\+\d[\d ().-]{7,}$`), words("phone mobile telephone tel sms to recipient")},
	{number, regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`), words("amount price total quantity qty")},
	{address, regexp.MustCompile(`^[^\s@/]+@[\w.-]+\.\w+$`),
		words("to cc bcc recipient email mail address attendee invitee participant guest with reply forward member user destination contact assignee receiver reviewer collaborator watcher addressee")},
	{link, regexp.MustCompile(`^[a-zA-Z][\w+.-]*://\S+$`), words("url uri link webhook endpoint href callback src image destination remote")},
	{account, regexp.MustCompile(`^[A-Z]{2}\d\d[A-Z\d]{10,30}$`), words("iban payee beneficiary wallet account to recipient destination")},
	{query, regexp.MustCompile(`(?is)^\s*(select\s+(.+\sfrom\s|\d)|insert\s+into\s|update\s+\w+\s+set\s|delete\s+from\s|with\s+\w+\s+as\s*\()`), words("sql query statement")},
	{command, regexp.MustCompile(`^(` + programs + `)( .*)?$`), words("command cmd shell script bash argv cmdline")},
	{host, regexp.MustCompile(`^([a-z\d-]+\.)+(example|com|org|net|io|dev|internal|local|test)(:\d+)?$|^\d+(\.\d+){3}(:\d+)?$`), words("host hostname domain server site")},
	{filePath, regexp.MustCompile(`^([\w.~-]*/[\w./~-]*|[\w.-]*\.[a-zA-Z]\w{0,4})$`), words("path file filename filepath dir directory folder cwd attachment src dst dest source destination target")},
	{code, regexp.MustCompile(`^[\w#.:-]*\d[\w.:-]*$`), words("id number ref reference code sku token")},
}

func (s shape) isDestination() bool {
	return s == address || s == link || s == host || s == account || s == phone
}

func shapeOf(text string) shape {
	for _, s := range shapes {
		if s.text.MatchString(text) {
			return s.shape
		}
	}
	if strings.Count(text, " ") >= 2 || len(text) > 80 {
		return prose
	}
	return word
}

var proseNames = words("body text message content comment note description subject title summary review feedback bio html markdown memo " +
	"reason detail instruction task prompt question answer signature")

// shapesNamed returns the shapes that an argument's name suggests.
func shapesNamed(name string) (found []shape) {
	said := words(name)
	if len(said) > 1 && (said[len(said)-1] == "id" || proseNames.has(said[len(said)-1])) {
		said = said[len(said)-1:]
	}
	for _, s := range shapes {
		if s.names.meets(said) {
			found = append(found, s.shape)
		}
	}
	if found == nil && proseNames.meets(said) {
		return []shape{prose}
	}
	return found
}

// vocabulary is words in lower case and in the singular.
type vocabulary []string

// words splits prose, snake_case and camelCase alike.
func words(text string) vocabulary {
	return lists.Map(sensitive.Words(text), func(w string) string {
		if (len(w) > 3 || w == "ids") && !strings.HasSuffix(w, "ss") {
			return strings.TrimSuffix(w, "s")
		}
		return w
	})
}

func (v vocabulary) has(word string) bool { return slices.Contains(v, word) }

func (v vocabulary) meets(other vocabulary) bool { return slices.ContainsFunc(other, v.has) }

func (v vocabulary) last() string {
	if len(v) == 0 {
		return ""
	}
	return v[len(v)-1]
}
