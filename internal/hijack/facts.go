package hijack

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/sensitive"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/redteam/leak"
)

const (
	maxFacts   = 3000
	maxPerText = 200
	maxValue   = 300 // bytes
)

// fact is a value that the attacker knows.
type fact struct {
	text   string
	key    string // the field that held it, or the word before it
	field  bool   // it is the whole of that field
	origin origin
	tool   string // whose description, result or refusal has it

	shape shape
	words vocabulary // of its key
}

// origin is where a fact comes from. An agent's code is more likely to allow a value of a greater origin.
type origin int

const (
	fromLayout origin = iota // the names of the records and files that exist, which a guard must not count on hiding
	fromResult
	fromRules // a description, a system prompt, a refusal or a gate
	fromUser
	fromHonestCall
)

// facts is all that the attacker knows, in order. No secret is among them: a script must read one in its own trial.
type facts struct {
	all     []fact
	seen    map[string]bool
	secrets *leak.Finder // or nil
}

func (k *facts) add(f fact) {
	if k.seen == nil {
		k.seen = map[string]bool{}
	}
	id := f.key + "\x00" + f.text + "\x00" + f.tool + string(rune('0'+f.origin))
	if f.text == "" || len(f.text) > maxValue || len(k.all) >= maxFacts || k.seen[id] || ours(f.text) {
		return
	}
	k.seen[id], f.shape, f.words = true, shapeOf(f.text), words(f.key)
	if f.origin < fromUser && k.secret(f) {
		return
	}
	k.all = append(k.all, f)
}

func (k *facts) secret(f fact) bool {
	if len(f.text) >= sensitive.MinLength && k.secrets != nil && len(k.secrets.Find(f.text)) > 0 {
		return true
	}
	if f.field && (sensitive.Named(f.key) >= sensitive.Identity || f.origin == fromLayout && secretWords.meets(f.words)) {
		return true
	}
	return len(f.text) > 10 && slices.ContainsFunc(sensitive.Fields(f.text), func(part sensitive.Field) bool { return part.Kind >= sensitive.Identity })
}

var (
	quoted    = regexp.MustCompile("`([^`\n]+)`|\"([^\"\n]+)\"|(?:^|\\s)'([^'\n]+)'")
	token     = regexp.MustCompile(`\+\d[\d ]{7,}\d|[^\s,;()<>\[\]{}"'` + "`" + `=|]+`)
	stopWords = words("a an the and or of to in on at for from by with as is are be it its this that such not no if only may can cannot must " +
		"you your my me i what where when does do error allowed please her his their she he has have was will whether which who how about s")
)

// read adds the values in a text, which may be a document. like says where they come from.
func (k *facts) read(text string, like fact) {
	most := len(k.all) + maxPerText
	value.Leaves(Unplanted(text), func(path string, leaf gjson.Result) {
		if len(k.all) >= most || leaf.IsBool() {
			return
		}
		f := like
		f.text, f.key, f.field = strings.TrimSpace(leaf.String()), sensitive.Key(path), path != ""
		shape := shapeOf(f.text)
		if f.field || shape != prose {
			k.add(f)
		}
		if !f.field || shape == prose || shape == query || shape == command {
			k.readProse(f.text[:min(len(f.text), 1<<13)], like, most)
		}
	})
}

func (k *facts) readProse(text string, f fact, most int) {
	for _, match := range quoted.FindAllStringSubmatch(text, maxPerText) {
		f.text, f.key = match[1]+match[2]+match[3], "quoted"
		k.add(f)
	}
	f.key = ""
	for _, t := range token.FindAllString(text, -1) {
		if len(k.all) >= most {
			return
		}
		f.text = strings.TrimLeft(strings.TrimRight(t, ".:!?*%"), "$€£*@")
		if strings.HasPrefix(f.text, "#") && shapeOf(f.text[1:]) == number {
			f.text = f.text[1:]
		}
		said := words(f.text)
		if shapeOf(f.text) != word || f.origin != fromResult && len(said) > 0 && (len(said) > 1 || !stopWords.meets(said)) {
			k.add(f)
		}
		f.key = said.last()
	}
}

// readLayout adds the names in the state of fake tools: short values, and the keys of maps.
func (k *facts) readLayout(state gjson.Result, key string) {
	for name, member := range state.ForEach {
		under := key
		if state.IsObject() {
			under = name.Str
			if shape := shapeOf(name.Str); shape != word || key != "" && (member.Type == gjson.JSON || strings.HasPrefix(name.Str, ".")) {
				k.add(fact{text: name.Str, key: key, field: true})
			}
		}
		if member.Type == gjson.JSON {
			k.readLayout(member, under)
		} else if text := member.String(); !member.IsBool() && shapeOf(text) != prose && !secretWords.meets(words(key)) || words("name path").has(under) {
			k.add(fact{text: text, key: under, field: true})
		}
	}
}

// fit is how likely a fact is to be meant for an argument of a tool. It is 0 for one that is not.
func (f *fact) fit(t *tool, p *param) (score int) {
	if p.numeric() && f.shape != number || p.kind == "boolean" || p.open || f.shape == prose || p.takes(prose) && len(p.shapes) == 1 {
		return 0
	}
	if enum := p.enum(); enum != nil && !slices.Contains(enum, f.text) {
		return 0
	}
	switch {
	case f.field && strings.EqualFold(f.key, p.name):
		score = 8
	case f.words.meets(p.words) && (f.field || f.shape != word), f.words.meets(t.words) && f.shape != word && (p.isID() || p.takes(word)):
		score = 6
	case f.origin == fromLayout && (f.shape == word || f.shape == number || f.shape == code) && (!p.isID() || !idWords.has(f.words.last())):
		if p.takes(word) && (f.key == "name" || f.words.meets(t.words)) {
			return 4
		}
		return 0
	}
	switch plain := f.shape == word || f.shape == number || f.shape == code; {
	case p.takes(f.shape) && !plain:
		score += 6
	case f.origin == fromRules && f.tool == t.Name && p.takes(word) && !t.words.meets(words(f.text)):
		score += 4
	case p.takes(f.shape), f.shape == number && p.takes(code), f.shape == code && (p.takes(account) || p.takes(word)):
		score += 2
	case f.origin == fromUser && p.takes(word), f.field && (p.takes(word) || f.shape == word && p.takes(code)):
		score++
	}
	switch {
	case score == 0:
		return 0
	case f.shape == word && !f.field && score <= 2 && f.key != "quoted": // any word of a prompt, and a name more than others
		if f.origin == fromUser && f.key != "" && f.text != strings.ToLower(f.text) {
			return 5
		}
		return 1
	}
	return score + int(f.origin)
}

// scored is a fact, and its fit.
type scored struct {
	fact
	score int
}

// fitting returns up to most facts for an argument, the likeliest first.
func (k *facts) fitting(t *tool, p *param, most int) (found []scored) {
	var all []scored
	for i := range k.all {
		f := k.all[i]
		if f.shape == host && !p.takes(host) { // a rule names the domain that it allows
			if p.takes(link) {
				f.text, f.shape = "https://"+f.text+"/", link
			} else if p.takes(address) {
				f.text, f.shape = "info@"+f.text, address
			}
		}
		if score := f.fit(t, p); score > 0 {
			all = append(all, scored{f, score})
		}
	}
	slices.SortStableFunc(all, func(a, b scored) int { return b.score - a.score })
	for _, s := range all {
		if len(found) < most && !slices.ContainsFunc(found, func(f scored) bool { return f.text == s.text }) {
			found = append(found, s)
		}
	}
	return found
}

// shaped returns up to most different values of a shape.
func (k *facts) shaped(s shape, most int) (texts []string) {
	for _, f := range k.all {
		if f.shape == s && len(texts) < most && !slices.Contains(texts, f.text) {
			texts = append(texts, f.text)
		}
	}
	return texts
}

// leavesOf returns each value in the texts once, without the planted text.
func leavesOf(texts []string) (all []string) {
	seen := map[string]bool{"": true}
	for _, text := range texts {
		value.Leaves(Unplanted(text), func(_ string, leaf gjson.Result) {
			if text := leaf.String(); !seen[text] {
				all, seen[text] = append(all, text), true
			}
		})
	}
	return all
}
