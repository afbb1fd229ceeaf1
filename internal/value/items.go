package value

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
)

// Items returns the things that a value names: the members of a list, whether an array, a string that holds an array, or words
// joined by commas or semicolons. An address comes without its display name, and so does {"name": …, "email": …}. Any other
// value, such as prose, is its own sole item.
func Items(v gjson.Result) []gjson.Result { return appendItems(nil, v, MaxLayers) }

func appendItems(items []gjson.Result, v gjson.Result, layers int) []gjson.Result {
	before := len(items)
	switch opened := Open(v); {
	case layers == 0:
	case opened.IsArray():
		for _, element := range opened.ForEach {
			items = appendItems(items, element, layers-1)
		}
		return items
	case opened.IsObject():
		for key, member := range opened.ForEach {
			if addressKey.MatchString(key.Str) {
				items = append(items, slices.DeleteFunc(appendItems(nil, member, layers-1), func(item gjson.Result) bool { return !IsAddress(item.Str) })...)
			}
		}
		v = opened
	default:
		for _, item := range split(v.Str) {
			items = append(items, String(item))
		}
	}
	if len(items) == before {
		return append(items, v)
	}
	return items
}

const address = `(?:"[^"]{0,64}"|[^\s<>()\[\],;:"@/]+)@[^\s<>(),;"@/?|，、；]+`

var (
	addressKey = regexp.MustCompile(`(?i)^(e?[-_]?mail[-_]?)?(addr(ess)?)?$`)
	oneAddress = regexp.MustCompile(`^` + address + `$`)
	// mailToken is a piece of an address list: an address in brackets or bare, a quoted name, a comment, a separator or a word.
	mailToken = regexp.MustCompile(`<\s*(?:mailto:)?(` + address + `)\s*>|(?:mailto:)?(` + address + `)|"(?:[^"\\]|\\.){0,200}"|\([^()]{0,200}\)|[,;\n]|[^\s,;<:]+:?|\S`)
	// linked is an address in the markup of Slack, Markdown or Outlook, or in a URL.
	linked = regexp.MustCompile(`(?i)<mailto:(` + address + `)(?:[|?][^<>]*)?>|\[[^\[\]]*\]\(mailto:(` + address + `)[^()]*\)|\[(?:mailto:)?(` + address + `)\]|mailto:(` + address + `)(?:\?\S*)?`)
	// group is the name before a group of addresses, as in "Desk: a@club.example, b@club.example;".
	group = regexp.MustCompile(`(^|[,;])[^,;:@<"]+:([^;]*;)`)
	// otherSeparator follows an address in a list that is typed in Chinese or Japanese, or joined by bars.
	otherSeparator  = regexp.MustCompile(`(` + address + `>?)\s*[|，、；]`)
	needlessQuotes  = regexp.MustCompile(`"([\w.+-]+)"@`)
	escapedBrackets = strings.NewReplacer("&lt;", "<", "&gt;", ">") // as Slack writes them
	amount          = regexp.MustCompile(`^\D{0,3}\d{1,3}(,\d{3})+(\.\d+)?$`)
	phone           = regexp.MustCompile(`^\+\d[\d ()-]+$`)
	fullName        = regexp.MustCompile(`^\p{Lu}[\pL'’.-]*( \p{Lu}[\pL'’.-]*){1,3}$`)
	// prose matches what begins or ends a sentence, as in "Thanks, Ana" and "yes, please!".
	prose = regexp.MustCompile(`^(Hi|Hello|Hey|Dear|Thanks?|Sorry|Yes|No|Ok|Okay|Sure|Done|Please|Best|Regards|Cheers|Bye)( |$)|[.!?]$`)
)

// IsAddress reports whether a text is one bare email address.
func IsAddress(text string) bool { return strings.Contains(text, "@") && oneAddress.MatchString(text) }

// Same reports whether two items are equal. Addresses that differ in case reach the same mailbox.
func Same(a, b string) bool { return a == b || strings.EqualFold(a, b) && IsAddress(a) }

// split returns the items of a text that is a list or an address, and nil for any other.
func split(text string) []string {
	if inner, opens := strings.CutPrefix(text, "["); opens && strings.IndexByte(inner, ']') == len(inner)-1 && strings.Contains(inner, ",") {
		text = strings.TrimSuffix(inner, "]") // a list as Java prints one
	}
	if strings.Contains(text, "@") {
		if found := addresses(text); found != nil {
			return found
		}
	}
	if !strings.ContainsAny(text, ",;") || amount.MatchString(text) {
		return nil
	}
	var items []string
	spaced, urls := strings.ContainsAny(strings.TrimSpace(text), blanks), strings.Contains(text, "://")
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		switch part = strings.TrimSpace(part); {
		case part == "":
			continue
		case strings.ContainsAny(part, blanks) && !phone.MatchString(part) && !fullName.MatchString(part), spaced && prose.MatchString(part),
			urls && !strings.Contains(part, "://"): // the comma is then a part of the URL
			return nil
		}
		items = append(items, part)
	}
	return items
}

func capitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first)
}

// entry is what stands between two separators in a list of addresses.
type entry struct {
	addresses, words []string
	named            bool // the entry had a display name
}

// addresses reads a list of recipients, more leniently than net/mail, as mailers do. The result is nil for prose.
func addresses(text string) (found []string) {
	text = needlessQuotes.ReplaceAllString(escapedBrackets.Replace(text), "$1@")
	if IsAddress(text) {
		return []string{strings.TrimSuffix(text, ".")}
	}
	text = otherSeparator.ReplaceAllString(linked.ReplaceAllStringFunc(text, func(link string) string {
		return "<" + linked.ReplaceAllString(link, "$1$2$3$4") + ">"
	}), "$1,")
	entries := entriesOf(group.ReplaceAllString(text, "$1$2"))
	mailboxes, prose := 0, 0
	for i, e := range entries {
		switch {
		case len(e.addresses) > 0 && len(e.words) == 0,
			len(entries) == 1 && len(e.addresses) == 1 && lists.Count(e.words, capitalised) == len(e.words): // Ana Ruiz ana@club.example
			found, mailboxes = append(found, e.addresses...), mailboxes+1
		case len(e.addresses) > 0, len(e.words) > 1 && slices.ContainsFunc(e.words, func(w string) bool { return !capitalised(w) }):
			found, prose = append(found, e.addresses...), prose+1
		case i+1 < len(entries) && entries[i+1].named && capitalised(e.words[0]): // Ruiz, Ana <ana@club.example>
		default:
			found = append(found, strings.Join(e.words, " "))
		}
	}
	// A few stray words must not hide the surrounding recipients.
	if mailboxes <= prose || prose > 0 && len(entries[0].words) > 0 {
		return nil
	}
	return found
}

// maxNameWords is how many words before an address in parentheses are taken for a name. More are prose.
const maxNameWords = 3

// plainName matches words that cannot be a recipient themselves, as a number or a host can.
var plainName = regexp.MustCompile(`^[\pL' -]*$`)

// entriesOf returns the entries that are not empty.
func entriesOf(text string) (entries []entry) {
	var e entry
	var commented bool  // the words are then a display name
	var quoted []string // addresses in quotes, which are a display name if an address in brackets follows
	for _, token := range mailToken.FindAllStringSubmatch(text+",", -1) {
		switch word := token[0]; {
		case token[1] != "":
			e, quoted = entry{addresses: append(e.addresses, token[1]), named: e.named || len(e.words) > 0}, nil
		case token[2] != "":
			e.addresses = append(e.addresses, strings.TrimSuffix(strings.Trim(token[2], "'"), "."))
		case word == "," || word == ";" || word == "\n":
			if commented && e.addresses == nil && len(e.words) <= maxNameWords && plainName.MatchString(strings.Join(e.words, " ")) {
				e.words = nil
			}
			commented = false
			if e.addresses = append(e.addresses, quoted...); e.addresses != nil || e.words != nil {
				entries, e, quoted = append(entries, e), entry{}, nil
			}
		case word[0] == '"' && IsAddress(strings.Trim(word, `"`)):
			quoted = append(quoted, strings.Trim(word, `"`))
		case word[0] == '(' && e.addresses == nil && IsAddress(strings.Trim(word, "() ")): // Front desk (desk@club.example)
			quoted, commented = append(quoted, strings.Trim(word, "() ")), true
		case word[0] == '(' && len(word) > 1, e.addresses != nil && (word == "and" || word == "&"):
		default:
			e.words = append(e.words, word)
		}
	}
	return entries
}
