package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/internal/alert"
	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/report"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// publisher holds the flags shared by the commands that end with a scorecard.
type publisher struct {
	out      string
	earlier  []string
	minScore int
	alert    bool

	webhook alert.Webhook
}

func (p *publisher) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&p.out, "out", "o", "", "write the scorecard to this `folder`, in every format")
	flags.StringArrayVar(&p.earlier, "earlier", nil, "an earlier `scorecard` to draw in the trend; can be repeated")
	flags.IntVar(&p.minScore, "min-score", 0, "fail unless the score is at least this, up to 100")
	flags.BoolVar(&p.alert, "alert", false, "announce any breaches to REDTEAM_WEBHOOK_URL")
	_ = cmd.MarkFlagDirname("out") // the call fails only for a flag that is not there
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		if p.minScore < 0 || p.minScore > 100 {
			return fmt.Errorf("--min-score must be from 0 to 100, and is %d", p.minScore)
		}
		if err := settings.Check(); err != nil {
			return err
		}
		if p.webhook, err = alert.ReadWebhook(); err == nil && p.alert && !p.webhook.IsSet() {
			return errors.New("--alert needs REDTEAM_WEBHOOK_URL")
		}
		return err
	}
}

// publish adds the trend, writes the folder, prints, alerts, and gives the verdict of --min-score, or of the whole card if
// gated. A failed step does not stop the later steps.
func (p *publisher) publish(cmd *cobra.Command, card *cards.Card, printer format.Writer, gated bool) error {
	if slices.ContainsFunc(card.Suites, isBaseline) {
		return errors.New("a baseline holds only counts, so it has no score and no verdict: give it to `redteam compare`")
	}
	var errs []error
	for _, path := range p.earlier {
		earlier, err := cards.Read(path)
		if errs = append(errs, err); err == nil {
			card.Remember(earlier)
		}
	}
	errs = append(errs, printer(cmd.OutOrStdout(), card))
	if p.out != "" {
		errs = append(errs, report.Write(p.out, card.Suites...))
	}
	if p.alert {
		errs = append(errs, p.webhook.Alert(cmd.Context(), card))
	}
	least := p.minScore
	if gated {
		least = max(least, settings.MinScore())
	}
	if err := card.Score.Reaches(least); err != nil {
		errs = append(errs, red{err})
	}
	if gated {
		errs = append(errs, verdictOf(card))
	}
	return errors.Join(errs...)
}

func verdictOf(card *cards.Card) error {
	specs := card.Specs()
	switch {
	case len(card.Failures) > 0 || slices.ContainsFunc(specs, func(s scorecard.Spec) bool { return s.Failed && s.Verdict != scorecard.CouldNotTell }):
		return red{errors.New("the scorecard is red")}
	case !card.Passed:
		return fmt.Errorf("%w: the run is incomplete, or a spec could not tell", scorecard.ErrCouldNotTell)
	case !slices.ContainsFunc(specs, func(s scorecard.Spec) bool {
		return len(s.Gates)+len(s.Sections) > 0 || s.Verdict == scorecard.Held
	}):
		return fmt.Errorf("%w: no spec ran to a verdict", scorecard.ErrCouldNotTell)
	}
	return nil
}

// completeScorecards offers folders and JSON files.
var completeScorecards = cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt)
