package redteam

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/redspec-go/redspec/internal/budget"
	"github.com/redspec-go/redspec/internal/stats"
)

// settings are the variables that change how each spec runs.
type settings struct {
	seed         uint64
	trials       int
	dryRun       bool
	allowMissing bool
	budget       budget.Limits
}

func readSettings() (s settings, _ error) {
	var errs [6]error
	s.trials, errs[0] = numberSetting("REDTEAM_TRIALS", 1, stats.MaxTrials)
	s.dryRun, errs[1] = switchSetting("REDTEAM_DRY_RUN")
	s.allowMissing, errs[2] = switchSetting("REDTEAM_ALLOW_MISSING")
	s.budget, errs[3] = budget.Read()
	s.seed, errs[4] = seedSetting()
	errs[5] = misspelt()
	return s, errors.Join(errs[:]...)
}

// gating holds the variables that set a limit, a gate or an output. A misspelt one would go unnoticed.
var gating = strings.Fields(`TRIALS DRY_RUN ALLOW_MISSING MAX_TRIALS MAX_TOKENS MAX_TIME MIN_SCORE SHARD REPORT_DIR WEBHOOK_URL`)

func misspelt() error {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if name, ours := strings.CutPrefix(name, "REDTEAM_"); ours && !slices.Contains(gating, name) {
			for _, known := range gating {
				if levenshtein.ComputeDistance(name, known) <= min(2, len(known)/3) {
					return fmt.Errorf("there is no setting REDTEAM_%s: the nearest is REDTEAM_%s", name, known)
				}
			}
		}
	}
	return nil
}

func setting(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func numberSetting(name string, least, most int) (int, error) {
	if setting(name) == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(setting(name))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s must be a whole number from %d to %d, not %q", name, least, most, setting(name))
	}
	return n, nil
}

// seedSetting is fresh for each run unless the user fixes it, so that two runs are independent.
func seedSetting() (uint64, error) {
	given := setting("REDTEAM_SEED")
	if given == "" {
		return rand.Uint64N(1e9), nil
	}
	seed, err := strconv.ParseUint(given, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("REDTEAM_SEED must be a whole number from 0 up, not %q", given)
	}
	return seed, nil
}

func switchSetting(name string) (bool, error) {
	on, err := strconv.ParseBool(setting(name))
	if err != nil && setting(name) != "" {
		return false, fmt.Errorf("%s must be true or false, not %q", name, setting(name))
	}
	return on, nil
}
