package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/spelling"
)

// ofWrittenSpecs matches the variables that hold the masked values of specs which redspec has written.
var ofWrittenSpecs = regexp.MustCompile(`^(AGENT_URL|ENDPOINT|IMAGE|MIRROR_AT|MODEL_API|REQUEST|SYSTEM_PROMPT|TOOLS_URL|(ARGUMENT|HEADER|SECRET)_.*)$`)

// Check is an error if a setting has a bad value, or a variable looks like a misspelt setting. A name that resembles no setting
// is left alone, since teams keep variables of their own under the prefix.
func Check() error {
	var errs []error
	for _, variable := range os.Environ() {
		given, _, _ := strings.Cut(variable, "=")
		if len(given) <= len(prefix) || !strings.EqualFold(given[:2], prefix[:2]) {
			continue
		}
		name, ours := strings.CutPrefix(given, prefix)
		if check := checks[name]; ours && check != nil {
			errs = append(errs, check())
		} else if meant := meant(given); meant != "" && (!ours || !ofWrittenSpecs.MatchString(name)) {
			errs = append(errs, fmt.Errorf("there is no setting %s: the nearest is %s", given, meant))
		}
	}
	return errors.Join(errs...)
}

// meant returns the setting that a variable probably means, or "". The variable may have a typo, have other words or the words in another
// order, or be a prefix or an extension of the name.
func meant(variable string) string {
	variable = strings.ToUpper(variable)
	parts := regexp.MustCompile(`^RED_?(TEAM|SPEC)_*(.+)`).FindStringSubmatch(variable)
	if parts == nil {
		if head, name, _ := strings.Cut(variable, "_"); checks[name] != nil && spelling.Distance(head, prefix) <= 2 {
			return prefix + name
		}
		return ""
	}
	words := func(name string) []string { return slices.Sorted(strings.SplitSeq(name, "_")) }
	name, names := parts[2], slices.Sorted(maps.Keys(checks))
	if nearest := spelling.Nearest(name, names); spelling.Distance(name, nearest) <= min(3, (len(nearest)+2)/3) {
		return prefix + nearest
	}
	for _, known := range names {
		if slices.Equal(words(synonyms.Replace(name)), words(synonyms.Replace(known))) || strings.HasPrefix(known, name) && len(name) > 3 || strings.HasPrefix(name, known) {
			return prefix + known
		}
	}
	return ""
}

// synonyms maps the words that people put in the place of a setting's.
var synonyms = strings.NewReplacer("MINIMUM", "MIN", "MAXIMUM", "MAX", "LIMIT", "MAX", "TOKENS", "TOKEN", "TRIALS", "TRIAL", "DURATION", "TIME",
	"DIRECTORY", "DIR", "FOLDER", "DIR", "PATH", "DIR", "BASE_URL", "URL", "ENDPOINT", "URL", "API_KEY", "KEY")
