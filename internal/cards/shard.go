package cards

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

const maxShards = 10_000

// ParseShard reads i/n. Shard 0 is shard n, so that both a matrix from 1 and a Kubernetes index from 0 cover every shard.
func ParseShard(text string) (scorecard.Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	i, iErr := strconv.Atoi(strings.TrimSpace(first))
	n, nErr := strconv.Atoi(strings.TrimSpace(second))
	if iErr != nil || nErr != nil || i < 0 || i > n || n < 1 || n > maxShards {
		return scorecard.Shard{}, fmt.Errorf("%q is no shard: give i/n, such as 2/4, with i up to n and n up to %d", text, maxShards)
	}
	return scorecard.Shard{Index: (i+n-1)%n + 1, Of: n}, nil
}

// Alone returns a shard as a whole suite, for a card that does not expect the other shards.
func Alone(s scorecard.Suite) scorecard.Suite {
	if s.Shard.Of > 0 {
		s.Name, s.Shard, s.MinScore = fmt.Sprintf("%s (shard %s alone)", s.Name, s.Shard), scorecard.Shard{}, 0
	}
	return s
}

// Merge joins cards, and the shards of each package into one suite. A shard that is missing, doubled, or from another run is an error.
func Merge(cards ...*Card) (*Card, error) {
	suites := slices.Concat(lists.Map(cards, func(card *Card) []scorecard.Suite { return card.Suites })...)
	if faults := shardFaults(suites); len(faults) > 0 {
		return nil, errors.New(strings.Join(faults, "\n"))
	}
	var merged []scorecard.Suite
	for _, shards := range byPackage(suites) {
		whole := shards[0]
		end := endOf(whole)
		for _, s := range shards[1:] {
			whole.Started = slices.MinFunc([]time.Time{whole.Started, s.Started}, time.Time.Compare)
			end = slices.MaxFunc([]time.Time{end, endOf(s)}, time.Time.Compare)
			whole.MinScore, whole.Unfinished = max(whole.MinScore, s.MinScore), whole.Unfinished || s.Unfinished
			whole.Specs, whole.Sections = slices.Concat(whole.Specs, s.Specs), slices.Concat(whole.Sections, s.Sections)
			whole.Incomplete, whole.Failures = slices.Concat(whole.Incomplete, s.Incomplete), slices.Concat(whole.Failures, s.Failures)
		}
		whole.Shard, whole.Seconds = scorecard.Shard{}, end.Sub(whole.Started).Seconds()
		merged = append(merged, whole)
	}
	return New(merged...), nil
}

func endOf(s scorecard.Suite) time.Time {
	return s.Started.Add(time.Duration(s.Seconds * float64(time.Second)))
}

func byPackage(suites []scorecard.Suite) [][]scorecard.Suite {
	groups := map[string][]scorecard.Suite{}
	for _, s := range suites {
		groups[s.Package] = append(groups[s.Package], s)
	}
	return lists.Map(slices.Sorted(maps.Keys(groups)), func(pkg string) []scorecard.Suite { return groups[pkg] })
}

// shardFaults says why the suites are not exactly one run of each package.
func shardFaults(suites []scorecard.Suite) (faults []string) {
	for _, shards := range byPackage(suites) {
		first, seen := shards[0], map[int]bool{}
		fault := func(format string, args ...any) {
			faults = append(faults, first.Package+": "+fmt.Sprintf(format, args...))
		}
		for _, s := range shards {
			switch {
			case s.Shard.Of != first.Shard.Of:
				fault("mismatched shards: one run was split in %d, and another in %d", max(first.Shard.Of, 1), max(s.Shard.Of, 1))
			case seen[s.Shard.Index] && s.Shard.Of == 0:
				fault("doubled: there are two runs of it")
			case seen[s.Shard.Index]:
				fault("shard %s is doubled", s.Shard)
			case s.Unfinished && s.Shard.Of > 0:
				fault("shard %s is missing its results: it has not finished, or was killed", s.Shard)
			case s.Commit != first.Commit:
				fault("mismatched shards: %s ran on commit %q, and %s on %q", first.Shard, first.Commit, s.Shard, s.Commit)
			case s.Shard.Plan != first.Shard.Plan && !first.Unfinished:
				fault("mismatched shards: %s and %s differ in their specs, filters, description or REDTEAM_TRIALS", first.Shard, s.Shard)
			}
			seen[s.Shard.Index] = true
		}
		var missing []string
		for i := 1; i <= first.Shard.Of; i++ {
			if !seen[i] {
				missing = append(missing, scorecard.Shard{Index: i, Of: first.Shard.Of}.String())
			}
		}
		if len(missing) > 0 {
			fault("missing shard %s", strings.Join(missing, ", "))
		}
	}
	return faults
}
