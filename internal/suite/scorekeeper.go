package suite

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/alert"
	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/internal/sheet"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// scorekeeper makes a suite's scorecard. Each process writes the entries of its own specs, since only that process knows the
// secrets, and Ginkgo carries the entries to process 1.
type scorekeeper struct {
	source
	run      scorecard.Suite // all but the specs
	dir      string
	webhook  alert.Webhook
	baseline *baseline
	pending  bool // the scorecard has been written, but for how the test binary ends

	sheet   *sheet.Sheet
	charged int             // the tokens that were spent before the spec began
	lastRan types.SpecState // how the latest spec that began ended, since a Skip in BeforeAll also skips the specs that follow
}

func newScorekeeper(description string, gates Gates) (*scorekeeper, error) {
	k := &scorekeeper{source: underTest, dir: settings.ReportFolder()}
	k.run = scorecard.Suite{Package: k.pkg, Name: description, Started: time.Now().UTC(), MinScore: settings.MinScore()}
	var err error
	k.webhook, err = alert.ReadWebhook()
	errs := []error{settings.Check(), err}
	if text := settings.Shard(); text != "" {
		if k.run.Shard, err = cards.ParseShard(text); err != nil {
			errs = append(errs, fmt.Errorf("REDTEAM_SHARD: %w", err))
		}
	}
	for _, score := range gates.MinScores {
		if k.run.MinScore = max(k.run.MinScore, score); score < 1 || score > 100 {
			errs = append(errs, fmt.Errorf("the value of MinScore must be from 1 to 100, and is %d", score))
		}
	}
	for i, baseline := range gates.Baselines {
		if k.baseline = baseline.load(k.pkg); i > 0 {
			errs = append(errs, errors.New("a suite takes one Baseline"))
		}
	}
	return k, errors.Join(errs...)
}

// start marks the folder's scorecard as out of date, so that a killed run leaves no stale pass.
func (k *scorekeeper) start() error {
	if config, _ := ginkgo.GinkgoConfiguration(); k.dir == "" || settings.DryRun() || config.DryRun {
		return nil
	}
	k.run.Commit = commit()
	begun := k.run
	begun.Unfinished = true
	return errors.Join(report.Write(k.dir, begun), spoilTestCache())
}

// finish prints and writes the scorecard. stopping is what went wrong as the agents were stopped.
func (k *scorekeeper) finish(all ginkgo.Report, stopping error) error {
	if all.SuiteConfig.DryRun { // Ginkgo's own, in which every spec passes unrun
		return nil
	}
	var errs []error
	closings, elsewhere := k.collect(all)
	if settings.DryRun() {
		ginkgo.AddReportEntry("redspec", dryRunSummary(closings))
		return nil
	}
	if stopping != nil {
		k.run.Incomplete = append(k.run.Incomplete, stopping.Error())
		errs = append(errs, fmt.Errorf("%s: %w", scorecard.CouldNotTell, stopping))
	}
	// A spec may have ignored the error from Run.
	if i := slices.IndexFunc(closings, func(c closing) bool { return c.CutShort != "" }); i >= 0 && all.SuiteSucceeded {
		errs = append(errs, fmt.Errorf("%s: %s", scorecard.CouldNotTell, closings[i].CutShort))
	}
	if k.baseline != nil {
		k.baseline.check(&k.run, elsewhere)
	}
	for _, why := range cards.RedGates(k.run) {
		errs = append(errs, errors.New(why))
	}
	if all.SuiteHasProgrammaticFocus && os.Getenv("GINKGO_EDITOR_INTEGRATION") == "" { // Ginkgo exits with 197
		k.run.Incomplete = append(k.run.Incomplete, "a spec is focused, as with FAttack or FIt, so the others were left out")
	}
	card := cards.New(cards.Alone(k.run))

	var summary strings.Builder
	errs = append(errs, format.Text(&summary, card))
	if k.dir != "" {
		// A scorecard that is red already needs no more; a green scorecard stays pending until the rest of the test binary has passed.
		written := k.run
		if k.pending = card.Passed; k.pending {
			written.Incomplete = []string{"the suite ended, but its test binary did not finish"}
		}
		if err := report.Write(k.dir, written); err != nil {
			errs = append(errs, fmt.Errorf("REDTEAM_REPORT_DIR: %w", err))
		} else {
			fmt.Fprintf(&summary, "\n  Written to %s\n", redact.Copy(filepath.Join(k.dir, "scorecard.html")))
		}
	}
	errs = append(errs, k.webhook.Alert(context.Background(), card))
	ginkgo.AddReportEntry("redspec", strings.TrimSpace(summary.String()))
	return errors.Join(errs...)
}

// exit completes the scorecard once all tests of the binary have ended. If the write fails, the scorecard stays incomplete.
func (k *scorekeeper) exit(failed bool) {
	if failed {
		k.run.Failures = append(k.run.Failures, "the test binary failed outside the suite's specs")
	}
	if k.pending {
		if err := report.Write(k.dir, k.run); err != nil {
			fmt.Fprintln(os.Stderr, redact.Error(err))
		}
	}
}

// collect fills the suite in from Ginkgo's report. The results are this shard's entries that have a forecast or were cut short,
// and the IDs of the other shards' specs.
func (k *scorekeeper) collect(all ginkgo.Report) (closings []closing, elsewhere map[string]bool) {
	run := &k.run
	run.Seconds = time.Since(run.Started).Seconds()
	if run.Shard.Of > 0 {
		run.Shard.Plan = enrolled.plan(run.Name, all.SuiteConfig, settings.Trials())
	}
	incomplete := func(why ...string) { run.Incomplete = lists.Union(run.Incomplete, why...) }
	incomplete(all.SpecialSuiteFailureReasons...)

	// Ginkgo reports a spec that was filtered out exactly like a spec that the run did not get to. Only the counts tell the two apart.
	planned := all.PreRunStats
	unreported, unrun := planned.TotalSpecs, planned.SpecsThatWillRun
	filtered := planned.SpecsThatWillRun+all.SpecReports.CountWithState(types.SpecStatePending) < planned.TotalSpecs
	for _, spec := range all.SpecReports {
		if spec.LeafNodeType != types.NodeTypeIt {
			continue
		}
		if unreported--; spec.NumAttempts > 0 || spec.Failure.Message != "" {
			unrun--
		}
	}
	if unreported > 0 {
		incomplete(fmt.Sprintf("%d specs never began", unreported))
	}
	elsewhere, run.Specs = map[string]bool{}, slices.Grow(run.Specs, planned.TotalSpecs-unreported)
	for _, spec := range all.SpecReports {
		switch {
		case spec.LeafNodeType != types.NodeTypeIt && spec.Failed():
			// The node's message may hold a secret that only another process knows.
			incomplete(fmt.Sprintf("%s failed (%s:%d)", spec.LeafNodeType, k.relative(spec.FileName()), spec.LineNumber()))
		case spec.LeafNodeType != types.NodeTypeIt:
		case !enrolled.has(run.Shard, nameOf(spec)):
			elsewhere[cards.ID(k.pkg, nameOf(spec))] = true
		default:
			c := k.entryOf(spec)
			if c.Verdict == scorecard.Filtered && unrun > 0 {
				c.Verdict, c.Message = scorecard.NotRun, "NOT RUN: the run ended before it"
				if filtered {
					c.Message += ", or a filter left it out"
				}
			}
			if c.Verdict == scorecard.NotRun {
				incomplete("the run ended before all of its specs had run")
			}
			if c.CutShort != "" {
				incomplete(c.CutShort)
			}
			if run.Specs = append(run.Specs, c.Spec); c.Forecast.Worst > 0 || c.CutShort != "" {
				closings = append(closings, c)
			}
		}
	}
	slices.SortStableFunc(closings, func(a, b closing) int { return cmp.Compare(a.Name, b.Name) })
	slices.Sort(run.Incomplete)
	return closings, elsewhere
}

// entryOf is the entry that a spec's own process wrote.
func (k *scorekeeper) entryOf(spec types.SpecReport) (c closing) {
	for _, entry := range spec.ReportEntries {
		if text, _ := entry.GetRawValue().(string); entry.Name == sheet.EntryName && json.Unmarshal([]byte(text), &c) == nil {
			if spec.Failed() && !c.Failed { // in a ReportAfterEach that came later
				c.fail("a reporting node of the spec failed")
			}
			return c
		}
	}
	k.describe(&c.Spec, spec, "", false)
	return c
}
