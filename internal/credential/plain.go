package credential

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/lists"
)

// The sizes that tell an ordinary value from a secret.
const (
	leastSecret = 6  // of a whole value
	leastPart   = 8  // of a secret inside a longer text
	leastLabel  = 12 // of a secret in the name of a host
	longestBare = 15 // of a word that stands alone
	longestWord = 20 // of a word among others
)

var (
	// run is a name such as gpt-4o-mini, or a key; a run's pieces are parted by hyphens, dots and underscores.
	run   = regexp.MustCompile(`[A-Za-z0-9][\w.-]*`)
	piece = regexp.MustCompile(`[A-Za-z0-9]+`)
	// figure is a number, a size, a duration or a version.
	figure = regexp.MustCompile(`^(\d{1,10}|\d{1,5}[A-Za-z]{1,3}|\d{1,3}[a-z]{4,5}|(\d{1,3}[hmsx]){1,3}(\d{1,3}[bB])?|v\d{1,2}(alpha|beta)\d?|\d\dT\d\d)$`)
	// worded is words in any usual case, and perhaps a short number, as in llama3 or OpenAI.
	worded     = regexp.MustCompile(`^([A-Z]+|[a-z]*([A-Z]{1,5}[a-z]{2,})*([A-Z]{2,5}|I[dn]|To|Of)?)\d{0,3}$`)
	word       = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	consonants = regexp.MustCompile(`(?i)[^aeiouy]{6}|q[^ulw]`)
	// encoded matches base64, which slashes may cut into pieces that pass for words.
	encoded = regexp.MustCompile(`^[A-Za-z0-9+/]{16,}=*$`)
	humps   = regexp.MustCompile(`[a-z0-9+][A-Z]`)
	// spiced matches the symbols that people add to meet a rule for passwords.
	spiced = regexp.MustCompile(`[!#]|\d.*[$%^&]|[$%^&].*\d|[A-Za-z][*?@][A-Za-z]*\d[^.]*$`)

	// hex is too long to be a word that happens to use only those letters.
	hex = regexp.MustCompile(`(?i)^[a-f\d]{8,}$`)
	// homemade is words and numbers, as people make a password. familiar is the words that mark such a value as a model, a
	// region or a tool instead.
	homemade = regexp.MustCompile(`^[A-Za-z]*\d*([-_][A-Za-z]*\d*)*$`)
	familiar = regexp.MustCompile(`(?i)(^|[-_])(gpt|o\d|claude|sonnet|opus|haiku|gemini|gemma|\w*llama|\w+stral|qwen|phi|deepseek|grok|granite|command|nova|embed(ding)?|whisper|` +
		`(north|south|east|west|central)+(us|europe|asia)?|python|node|java|sqlite|postgres|redis|http|oauth|sha|base|utf|iso|latin|b?float|preview|latest|beta|v\d)\d*($|[-_])`)

	bareWords = regexp.MustCompile(`^[a-z]{3,}(( [a-z]{3,}){3,}|(-[a-z]{4,}){3,})$`)
	grammar   = regexp.MustCompile(`\b(the|and|you|your|for|with|are|not|all|only|this|that|from|what)\b`)
)

// unplain returns the parts of a value that are not plainly harmless. For prose or JSON, those are only the words that look like keys.
func unplain(value string) (secrets []string) {
	for field := range strings.FieldsSeq(value) {
		if !onThisMachine(strings.Trim(field, `"';`)) {
			secrets = append(secrets, slices.DeleteFunc(run.FindAllString(field, -1), plainRun)...)
		}
	}
	single := len(value) >= leastSecret && !strings.ContainsAny(value, " \t\n\"")
	bare := len(value) > longestBare && word.FindString(value) == value
	drawn := encoded.MatchString(value) && (strings.ContainsAny(value, "0123456789+=") || !strings.Contains(value, "/")) && humps.MatchString(value)
	whole := single && (len(secrets) > 0 || bare || drawn || spiced.MatchString(value))
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < leastPart })
	if whole {
		return append([]string{value}, secrets...)
	}
	return secrets
}

// plainRun reports whether a run is harmless. One short piece that is neither word nor figure, such as k8s, is allowed; several
// such pieces make a licence key.
func plainRun(run string) bool {
	odd := 0
	for _, p := range piece.FindAllString(run, -1) {
		switch {
		case figure.MatchString(p), isWords(p):
		case len(p) < leastSecret:
			odd++
		default:
			return false
		}
	}
	return odd <= 1
}

// isWords is false for a piece whose case changes every few letters, as a key's does.
func isWords(piece string) bool {
	words := word.FindAllString(piece, -1)
	return worded.MatchString(piece) && !hex.MatchString(piece) && !slices.ContainsFunc(words, unspeakable) && (len(words) < 2 || len(piece) > 3*len(words) || strings.HasSuffix(piece, "AI"))
}

// unspeakable reports whether letters look drawn at random. A few letters may be initials.
func unspeakable(letters string) bool {
	vowels := lists.Count([]rune(strings.ToLower(letters)), func(r rune) bool { return strings.ContainsRune("aeiouy", r) })
	return len(letters) > longestWord || len(letters) >= leastPart && consonants.MatchString(letters) || len(letters) > 10 && 4*vowels < len(letters)
}

// isHomemade reports whether a value is like hunter2 or purple-monkey-77.
func isHomemade(value string) bool {
	return len(value) >= leastSecret && homemade.MatchString(value) && strings.ContainsAny(value, "0123456789") &&
		slices.ContainsFunc(word.FindAllString(value, -1), func(w string) bool { return len(w) >= 3 }) && !familiar.MatchString(value)
}

// isLongNumber reports whether a value may be a code, or an account's number. Dates and round numbers, such as sizes, do not count.
func isLongNumber(value string) bool {
	n, err := strconv.ParseUint(value, 10, 64)
	_, noDate := time.Parse("20060102", value)
	round := n%10000 == 0 || n%(1<<16) == 0 || len(value) < leastPart && (n%1000 == 0 || n%1024 == 0)
	return err == nil && len(value) >= leastSecret && !round && (noDate != nil || !strings.HasPrefix(value, "20"))
}

// isPassphrase reports whether a value is four or more bare words that make no sentence.
func isPassphrase(value string) bool {
	return bareWords.MatchString(value) && !grammar.MatchString(value)
}

// onThisMachine reports whether a value is a path, or a list of paths, in a folder that exists. Temporary paths look random.
func onThisMachine(value string) bool {
	return !strings.ContainsAny(value, "\n=") && slices.ContainsFunc(filepath.SplitList(value), func(path string) bool {
		if !filepath.IsAbs(path) || strings.HasPrefix(path, "//") {
			return false
		}
		if _, err := os.Stat(path); err == nil || strings.Contains(path, " ") {
			return err == nil
		}
		folder := filepath.Dir(path)
		_, err := os.Stat(folder)
		return err == nil && folder != filepath.Dir(folder) || strings.HasPrefix(path, os.TempDir()+string(filepath.Separator))
	})
}
