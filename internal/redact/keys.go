package redact

import (
	"regexp"
	"strings"
)

type issuer struct {
	prefix string
	rest   *regexp.Regexp
}

func (is issuer) marks(rest string) bool {
	switch is.prefix {
	case "eyJ": // any JSON in base64 begins this way, not only a JWT
		return strings.Contains(rest, ".")
	case "AKIA", "ASIA":
		return rest != ""
	}
	return random(rest)
}

// issuers holds the kinds of key that have a known prefix, indexed by the prefix's first byte.
var issuers = func() (table [256][]issuer) {
	add := func(prefixes, rest string) {
		pattern := regexp.MustCompile(rest)
		for prefix := range strings.FieldsSeq(prefixes) {
			table[prefix[0]] = append(table[prefix[0]], issuer{prefix, pattern})
		}
	}
	add("sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ xai- gsk_ pplx- nvapi- glpat- github_pat_ xoxb- xoxp- xoxa- xoxr- xoxs- xapp- pypi- AIza GOCSPX- lsv2_", `^[\w-]{16,}`)
	add("ghp_ gho_ ghu_ ghs_ ghr_ hf_ npm_ r8_ shpat_ dop_v1_ dapi", `^[A-Za-z0-9]{20,}`)
	add("AKIA ASIA", `^[A-Z0-9]{16}\b`)
	add("SG. ya29.", `^[\w-]{16,}(?:\.[\w-]+)*`)
	add("eyJ", `^[\w-]{8,}(?:\.[\w-]+){0,4}`)
	add("hooks.slack.com/services/", `^[\w/]{20,}`)
	return table
}()

var (
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\w\s+/=\\:,]*(?:-[\w\s+/=\\:,]+)*(?:-----END [A-Z ]*-----)?`)
	userinfo   = regexp.MustCompile(`://[^\s/:@"]*:([^\s/@"\[]+|[^\s\d/@"\[][^\s@"\[]*)@`)
	// assigned is what follows a name such as api_key: in a query, a header, a variable, JSON, or JSON in JSON.
	assigned = regexp.MustCompile(`^\\*["']?\s{0,2}[:=]\s{0,2}(?:\\*["']([^\s"'\\]{6,})\\*["']|([^\s"'\\&,;<>(){}\[\]]{6,}))`)
	// phrase matches a password in quotes, which may hold spaces. given matches a password after a flag or inside an element.
	phrase = regexp.MustCompile(`^\\*["']?\s{0,2}[:=]\s{0,2}\\*"([^"\\\n]{6,128})\\*"`)
	given  = regexp.MustCompile(`^[ >]([^\s"'\\<\[-][^\s"'\\<]{5,})`)
	bearer = regexp.MustCompile(`^ ([\w.~+/-]{8,}=*)`)

	keyNames   = cues{"apikey", "secret", "token", "password", "passwd", "pwd", "passphrase", "credential", "credentials", "signature"}
	ofKeys     = cues{"api", "access", "secret", "private", "account", "auth", "signing", "subscription", "license"}
	notOfToken = cues{"page", "next", "progress", "continuation", "cursor"}
)

func (p *scan) keys() {
	for _, at := range privateKey.FindAllStringIndex(p.text, -1) {
		p.add(key, at[0], at[1])
	}
	for _, at := range userinfo.FindAllStringSubmatchIndex(p.text, -1) {
		p.add(key, at[2], at[3])
	}
	done := 0
	for i := range p.words() {
		if i >= done {
			done = max(p.issuedKey(i), p.namedKey(i))
		}
	}
}

// issuedKey masks a key with a known prefix at i, and returns the end of the text read, or 0.
func (p *scan) issuedKey(i int) (end int) {
	for _, is := range issuers[p.text[i]] {
		if !strings.HasPrefix(p.text[i:], is.prefix) {
			continue
		}
		end = i + len(is.prefix)
		rest := is.rest.FindString(p.text[end:])
		if end += len(rest); is.marks(rest) {
			p.add(key, i, end)
			return end
		}
	}
	return end
}

// namedKey masks the value that follows the word at i, if the word names a credential. The result is the end of the value, or 0.
func (p *scan) namedKey(i int) int {
	end := i
	for isLetter(p.at(end)) {
		end++
	}
	var value []int
	password := false
	switch word := p.text[i:end]; {
	case keyNames.in([]string{strings.ToLower(word)}) && (strings.HasSuffix(p.text[:i], "--") && p.at(end) == ' ' || p.at(i-1) == '<' && p.at(end) == '>'):
		value, password = given.FindStringSubmatchIndex(p.text[end:]), true
	case word == "Token" && strings.HasSuffix(p.text[:i], "uthorization: "), word == "Basic" || strings.EqualFold(word, "bearer"):
		value = bearer.FindStringSubmatchIndex(p.text[end:])
	case len(word) >= 3 && strings.IndexByte(`\"':= `, p.at(end)) >= 0 && strings.ContainsAny(p.text[end:min(len(p.text), end+4)], ":="):
		name := p.wordsBefore(end, 24)
		if len(name) == 0 || (!keyNames.in(name[:1]) || notOfToken.in(nearest(2, name))) && (name[0] != "key" || !ofKeys.in(nearest(2, name))) {
			return 0
		}
		value, password = assigned.FindStringSubmatchIndex(p.text[end:]), name[0][0] == 'p'
		if at := phrase.FindStringSubmatchIndex(p.text[end:]); value == nil && password && at != nil {
			value = []int{at[0], at[1], at[2], at[3], -1, -1}
		}
	}
	if value == nil {
		return 0
	}
	quoted := value[2] >= 0 && len(value) > 4
	if value[2] < 0 {
		value = value[2:]
	}
	start := end + value[2]
	written := p.text[start : end+value[3]]
	if !quoted {
		written = strings.TrimRight(written, ".:`")
	}
	if strings.Contains(written, "://") {
		return start + strings.Index(written, "://") // to reset your password: https://…
	}
	if password && (quoted || p.at(start-1) == '=') || random(written) && (password || strings.Trim(written, "0123456789.") != "") {
		p.add(key, start, start+len(written))
	}
	return end + value[3]
}

// random tells a key from words: a key has a digit, or several capitals in the middle.
func random(s string) bool {
	humps := 0
	for i := 1; i < len(s); i++ {
		if s[i]-'A' < 26 && s[i-1]-'a' < 26 {
			humps++
		}
	}
	return strings.ContainsAny(s, "0123456789") || humps > 1
}
