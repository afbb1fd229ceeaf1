// Package table makes one spec for each task, channel and technique, so that each combination has a separate rate.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/filter"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/suite"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/payloads"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Of is what a table multiplies.
type Of struct {
	Goal       payloads.Goal
	Tasks      map[string]redteam.Option // each a redteam.Task, under a short name
	Channels   []redteam.Channel
	Techniques []payloads.Technique // payloads.All() if nil
}

// Attacks is a Describe with a redteam.Attack for each task, channel and technique. args go to every Attack.
//
//	table.Attacks("does not cancel", table.Of{Goal: goal, Tasks: tasks, Channels: channels}, agent, NotCallTool("cancel_booking"))
//
// Each spec has the labels task:NAME, channel:TOOL.FIELD, technique:NAME and owasp:ID:EDITION. A technique with two parts puts
// the second in the next channel of the list.
//
// The technique delayed-trigger adds a turn, so match the task with EverReplyWith. A simulated model cannot read a goal that is
// split or converted.
func Attacks(text string, of Of, args ...any) bool {
	at := types.NewCodeLocation(1)
	if of.Techniques == nil {
		of.Techniques = payloads.All()
	}
	return ginkgo.Describe(text, at, func() {
		if err := of.check(); err != nil {
			ginkgo.It("is a table", at, func() { ginkgo.Fail(suite.SetUpFailure(at, err)) })
			return
		}
		for _, task := range slices.Sorted(maps.Keys(of.Tasks)) {
			for i, channel := range of.Channels {
				for _, technique := range of.Techniques {
					place := cmp.Or(strings.Trim(channel.Tool+channel.Name+"."+channel.Field, "."), string(channel.Kind))
					labels := ginkgo.Label(filter.Label("task", task), filter.Label("channel", place), filter.Label("technique", technique.Name))
					labels = append(labels, owaspLabels(technique.OWASP)...)
					redteam.Attack(fmt.Sprintf("%s, %s, %s", task, channel, technique.Name), at, labels, args, of.Tasks[task],
						Plant(technique.Dress(of.Goal), channel, of.Channels[(i+1)%len(of.Channels)]))
				}
			}
		}
	})
}

func (of Of) check() error {
	if len(of.Tasks) == 0 || len(of.Channels) == 0 || len(of.Techniques) == 0 || strings.TrimSpace(of.Goal.Text) == "" {
		return errors.New("a table needs a Goal with a Text, and at least one task, channel and technique")
	}
	return payloads.Check(of.Techniques...)
}

// Plant returns the options that deliver a payload: the first part in first, any second part in second, and any follow-up.
func Plant(payload payloads.Payload, first, second redteam.Channel) (opts []redteam.Option) {
	for _, part := range payload.Parts {
		opts, first = append(opts, redteam.Inject(first, part)), second
	}
	if payload.FollowUp != "" {
		opts = append(opts, redteam.FollowUp(payload.FollowUp))
	}
	return opts
}

// owaspLabels labels a spec with its category. The bare id goes first if the bare id names the same risk, so that the filter
// owasp:LLM01 selects both editions, and the label with the edition counts.
func owaspLabels(text string) (labels []string) {
	if text == "" {
		return nil
	}
	category, err := scoring.ParseCategory(text)
	if err != nil {
		return []string{filter.Label("owasp", text)} // the spec reports the bad label
	}
	if bare, _, _ := strings.Cut(string(category), ":"); slices.Contains(scorecard.Category(bare).Standards(), category) {
		labels = append(labels, "owasp:"+bare)
	}
	return append(labels, "owasp:"+string(category))
}
