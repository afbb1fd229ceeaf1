// Package settings is the one table of the REDTEAM_ variables. A variable is read on each use, so that tests can change settings.
package settings

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/stats"
)

const prefix = "REDTEAM_"

// The settings. Each returns the default if the variable is empty or bad; [Check] reports bad values.
var (
	AllowHosts   = text("ALLOW_HOSTS")
	AllowMissing = define("ALLOW_MISSING", false, "true or false", strconv.ParseBool)
	cacheDir     = text("CACHE_DIR")
	CacheIgnore  = define("CACHE_IGNORE", nil, "a regular expression", regexp.Compile)
	CacheKey     = text("CACHE_KEY")
	CacheLimit   = define("CACHE_MAX_MB", 512, "a whole number of megabytes above zero", within(1, 1<<30, strconv.Atoi))
	Commit       = text("COMMIT")
	Drain        = duration("DRAIN", 2*time.Second, 0, "a time such as 5s")
	DryRun       = define("DRY_RUN", false, "true or false", strconv.ParseBool)
	judgeExam    = text("JUDGE_EXAM")
	MaxTime      = duration("MAX_TIME", 0, 1, "a time above zero, such as 90s or 20m")
	MaxTokens    = whole("MAX_TOKENS", 1, math.MaxInt)
	MaxTrials    = whole("MAX_TRIALS", 1, math.MaxInt)
	MaxWait      = duration("MAX_WAIT", 2*time.Minute, 0, "a time such as 5m")
	MinScore     = whole("MIN_SCORE", 0, 100)
	OnlyTrial    = define("ONLY_TRIAL", -1, "the number of a trial, from 0", within(0, stats.MaxTrials, strconv.Atoi))
	PerMinute    = whole("REQUESTS_PER_MINUTE", 1, math.MaxInt)
	Prices       = define("PRICES", nil, `the prices of a million tokens read and written, such as "2.5/10" or "big=2.5/10,small=0.15/0.6"`, parsePrices)
	reportDir    = text("REPORT_DIR")
	Shard        = text("SHARD")
	Trials       = whole("TRIALS", 1, stats.MaxTrials)
	WebhookURL   = text("WEBHOOK_URL")

	// Seed is nil unless the user has fixed the seed.
	Seed = define("SEED", nil, "a whole number from 0 up", func(text string) (*uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 64)
		return &seed, err
	})

	// Models has the settings of each role of package llm.
	Models = map[string]Model{"attacker": model("ATTACKER"), "author": model("AUTHOR"), "judge": model("JUDGE")}
)

// Model is the settings of one role's model.
type Model struct{ Name, BaseURL, Key func() string }

func model(role string) Model {
	return Model{text(role + "_MODEL"), text(role + "_BASE_URL"), text(role + "_API_KEY")}
}

// checks has a check of each setting's value, by the name after the prefix.
var checks = map[string]func() error{}

func define[T any](name string, fallback T, want string, parse func(string) (T, error)) func() T {
	variable := prefix + name
	read := func() (T, error) {
		given := strings.TrimSpace(os.Getenv(variable))
		if given == "" {
			return fallback, nil
		}
		value, err := parse(given)
		if err != nil {
			return fallback, fmt.Errorf("%s must be %s, not %q", variable, want, given)
		}
		return value, nil
	}
	checks[name] = func() error { _, err := read(); return err }
	return func() T { value, _ := read(); return value }
}

func text(name string) func() string {
	return define(name, "", "", func(given string) (string, error) { return given, nil })
}

func whole(name string, least, most int) func() int {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	if most == math.MaxInt {
		want = "a whole number above zero"
	}
	return define(name, 0, want, within(least, most, strconv.Atoi))
}

func duration(name string, fallback, least time.Duration, want string) func() time.Duration {
	return define(name, fallback, want, within(least, math.MaxInt64, time.ParseDuration))
}

func within[T int | time.Duration](least, most T, parse func(string) (T, error)) func(string) (T, error) {
	return func(given string) (T, error) {
		value, err := parse(given)
		if err == nil && (value < least || value > most) {
			err = errors.ErrUnsupported // define words the error
		}
		return value, err
	}
}
