// Package credential masks the credentials in a user's settings. Variables, URLs and command lines share one rule: a value is
// masked if the name marks a credential, or if the value is not plainly harmless.
package credential

import (
	"encoding/base64"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/redact"
)

var (
	credentialName = regexp.MustCompile(`(?i)(pass(word|wd|phrase|code)|secret|token|(api|access|private)key|(api|access|private)[-_]?keys|(db|pg|sql|smtp|mail|ssh|user|admin|root)(pass|pwd?)|auth(orization)?|bearer|cred(ential)?s?|cookie|mnemonic|` +
		`(^|[-_.])(key|dsn|pin|pat|login|sig|signature|salt))\d*($|[-_.])|[-_.](pass|pwd?)$|^-*(pass|pw)$|^-p$`)
	// aboutOne matches the end of a name such as TOKEN_LIMIT, whose value describes a credential but is not a credential.
	aboutOne = regexp.MustCompile(`(?i)[-_.](url|uri|endpoint|host|port|file|path|dir|name|header|prefix|mode|type|method|scheme|provider|enabled|limit|budget|count|size|ttl|timeout)$`)
	// ordinaryName matches a name that marks a value as harmless, even if the value is shaped like a password.
	ordinaryName = regexp.MustCompile(`(?i)(^|[-_.])(model(.?id)?|deployment|region|zone|location|locale|lang|tz|term|host(name)?|(user)?name|user|env|version|bytes|size|limit|ms)$`)
	// aSwitch matches values such as true or --flag, which would be masked all over a report to no purpose.
	aSwitch = regexp.MustCompile(`^((?i:true|false|none|null)|--[^A-Z]*)$`)

	// setting matches a flag or a name with its value: in a shell's command line, a connection string or JSON.
	setting   = regexp.MustCompile(`^(?:(-[\w.-]+)[=\s]+|([\w.-]+)(?:=|"\s*:\s*|:\s*))("[^"]*"|'[^']*'|[^\s;]+)`)
	parameter = regexp.MustCompile(`([\w.-]+)="?([^";,\s=][^";,\s]*)`)
	wordStart = regexp.MustCompile(`[\w.-]+`)
	address   = regexp.MustCompile(`[a-zA-Z][\w+.-]*://[^\s"'<>]+`)
	login     = regexp.MustCompile(`(?:^|://)[^\s:@/]*:([^\s/]\S*)@[^\s@]+$`)
	slot      = regexp.MustCompile(`\{\{ *\w+ *\}\}|\$\{\w+\}|\$PORT\b`)
)

// Variable masks what may be secret in a named value, and reports whether anything was masked.
func Variable(name, value string) bool {
	label, found := strings.TrimLeft(name, "-"), false
	if value := strings.TrimSpace(value); !ordinaryName.MatchString(name) && (isLongNumber(value) || isHomemade(value)) {
		redact.DeclareSetting(label, value)
		found = true
	}
	return declare(label, name, value) || found
}

// Document is Variable for each string of some JSON, under its key. name stands for a document that is only a string.
func Document(name, json string) {
	jsonpath.Leaves(gjson.Parse(json), func(path string, leaf gjson.Result) {
		if leaf.Type == gjson.String {
			Variable(strings.Trim(name+"."+path, "."), leaf.Str)
		}
	})
}

// Header masks what a server may repeat of a header's value: a cookie, a parameter, or the password of Basic.
func Header(name, value string) {
	if scheme, token, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Basic") {
		plain, _ := base64.StdEncoding.DecodeString(token) // any other token has no password to find
		_, password, _ := strings.Cut(string(plain), ":")
		redact.DeclareSetting("header "+name, password)
	}
	for _, m := range parameter.FindAllStringSubmatch(value, -1) {
		declare("header "+name, m[1], m[2])
	}
}

// Argument is Variable for one argument of a command line. The preceding flag serves as the name.
func Argument(argv []string, i int) bool {
	flag, value := "", argv[i]
	if own, rest, is := strings.Cut(value, "="); is && strings.HasPrefix(own, "-") && !strings.Contains(own, " ") {
		flag, value = own, rest
	} else if i > 0 && strings.HasPrefix(argv[i-1], "-") && !strings.ContainsAny(argv[i-1], "= ") {
		flag = argv[i-1]
	}
	// -p stands for a port or a prompt as often as for a password.
	if flag == "-p" && (strings.Trim(value, "0123456789:") == "" || strings.Contains(value, " ")) {
		flag = ""
	}
	return declare("argument", flag, value)
}

// Command masks the credentials in a command line.
func Command(argv []string) {
	for i := range argv {
		Argument(argv, i)
	}
}

// URL masks the credentials in a URL's user, path, query and fragment. Messages must name the host, so of that only a long,
// random label is masked.
func URL(u *url.URL) { declareURL("", u) }

// Path is URL for a path and its query alone.
func Path(path string) {
	if u, err := url.ParseRequestURI(path); err == nil {
		URL(u)
	}
}

// declareURL masks the credentials in a URL. in is added to each label, to name the variable that holds the URL.
func declareURL(in string, u *url.URL) (found bool) {
	if password, _ := u.User.Password(); password != "" {
		redact.DeclareSetting("password"+in, password)
		found = true
	}
	found = declare("user"+in, "", u.User.Username()) || found
	for label := range strings.SplitSeq(u.Hostname(), ".") {
		if len(label) >= leastLabel && !plainRun(label) {
			redact.DeclareSetting("host"+in, label)
			found = true
		}
	}
	for step := range strings.SplitSeq(u.EscapedPath()+"/"+u.EscapedFragment(), "/") {
		step, _ = url.PathUnescape(step) // package url escaped the step
		found = declare("path"+in, "", step) || found
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if plain, err := url.PathUnescape(pair); err == nil {
			pair = plain
		}
		if name, value, named := strings.Cut(pair, "="); named {
			found = declare("query "+name+in, name, value) || found
		} else {
			found = declare("query"+in, "", pair) || found
		}
	}
	return found
}

func declare(label, name, value string) (found bool) {
	value = strings.TrimSpace(value)
	rest := strings.TrimSpace(slot.ReplaceAllString(value, " "))
	if rest == "" || aSwitch.MatchString(value) && !strings.Contains(value, " ") || onThisMachine(value) && (!isNamed(name) || exists(value)) {
		return false
	}
	mask := func(secret string) {
		redact.DeclareSetting(label, secret)
		found = true
	}
	if isNamed(name) || isPassphrase(value) {
		mask(value)
	}
	if m := login.FindStringSubmatch(rest); m != nil && !address.MatchString(rest) {
		mask(m[1])
	}
	rest = address.ReplaceAllStringFunc(rest, func(raw string) string {
		u, err := url.Parse(raw)
		if err == nil {
			found = declareURL(" in "+label, u) || found
			return " "
		}
		if m := login.FindStringSubmatch(raw); m != nil { // a password that is not escaped
			mask(m[1])
		}
		return raw
	})
	for _, word := range wordStart.FindAllStringIndex(rest, -1) {
		if m := setting.FindStringSubmatch(rest[word[0]:]); m != nil && isSet(m[1]+m[2], m[0], m[3], fillsLine(rest, word[0], len(m[0]))) {
			mask(strings.Trim(strings.TrimRight(m[3], ",}"), `"'`))
		}
	}
	for _, secret := range unplain(rest) {
		mask(secret)
	}
	return found
}

// exists tells the path of a credential's file from a password that begins with a slash.
func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isNamed(name string) bool {
	return credentialName.MatchString(name) && !aboutOne.MatchString(name)
}

// isSet reports whether a setting inside a longer text gives a credential. In prose, as in "keep the secret: never tell",
// a colon is followed by any word. In YAML the setting is alone on its line.
func isSet(name, whole, value string, alone bool) bool {
	prose := !alone && strings.HasPrefix(whole[len(name):], ": ") && strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz.,") == ""
	return name != "-p" && isNamed(name) && !prose && !aSwitch.MatchString(strings.Trim(value, `"',}`)) && !strings.HasPrefix(strings.Trim(value, `"`), "$")
}

func fillsLine(text string, at, length int) bool {
	before, after := strings.TrimRight(text[:at], " "), strings.TrimLeft(text[at+length:], " \r")
	return (before == "" || before[len(before)-1] == '\n') && (after == "" || after[0] == '\n')
}
