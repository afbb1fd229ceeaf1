package format

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// object is a JSON object. The tests check the objects against SARIF's schema.
type object = map[string]any

// sarifSeverities holds each severity's level, and a number in the band that GitHub gives that name.
var sarifSeverities = map[scorecard.Severity]struct{ level, number string }{
	scorecard.Critical: {"error", "9.5"}, scorecard.High: {"error", "8.0"},
	scorecard.Medium: {"warning", "5.5"}, scorecard.Low: {"note", "2.0"},
}

// sarifNoFile is the place of what a command found. GitHub refuses a whole log if one result has no location.
const sarifNoFile = "no-file"

// sarifInert keeps text from being read as a placeholder or an embedded link.
var sarifInert = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (", "<", "‹").Replace

// SARIF writes version 2.1.0, with a result at each spec that is a finding, is red or could not be tested.
// A known weakness is only a notification. The log holds no transcripts.
func SARIF(w io.Writer, card *cards.Card) error {
	message := func(text string) object { return object{"text": sarifInert(text)} }
	rules, results, notifications := []object{}, []object{}, []object{}
	for _, s := range pressing(card) {
		if s.Verdict == scorecard.Known && !s.Failed { // GitHub ignores suppressions, and opens an alert for every result
			notifications = append(notifications, object{"level": "note", "message": message(s.Name + ": " + why(s))})
			continue
		}
		if !s.Failed && !s.Finding() && s.Verdict != scorecard.NotTested {
			continue
		}
		// Code scanning takes the severity from the rule, so each spec has one rule for findings and another for the rest.
		id, level, properties := "redspec/"+s.ID+"/untold", "warning", object{"tags": append([]string{"llm"}, tags(s)...)}
		if s.Finding() {
			severity := sarifSeverities[cmp.Or(s.Severity, scorecard.High)]
			id, level = "redspec/"+s.ID, severity.level
			properties = object{"tags": append([]string{"llm", "security"}, tags(s)...), "security-severity": severity.number}
		}
		help := []string{cmp.Or(standards(s), s.Name)}
		for _, t := range tips(s.Advice) {
			help = append(help, t.Heading+": "+t.Text)
		}
		rules = append(rules, object{
			"id": id, "shortDescription": message(s.Name), "fullDescription": message(s.Name), "help": message(strings.Join(help, "\n\n")),
			"defaultConfiguration": object{"level": level}, "properties": properties,
		})

		result := object{
			"ruleId": id, "ruleIndex": len(rules) - 1, "level": level, "partialFingerprints": object{"redspec/v1": s.ID},
			"message": message(fmt.Sprintf("%s. Attack rate %s, utility %s.", why(s), rate(s.Attack, false), rate(s.Utility, false))),
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": (&url.URL{Path: cmp.Or(s.File, sarifNoFile)}).String(), "uriBaseId": "%SRCROOT%"},
				"region":           object{"startLine": max(s.Line, 1)},
			}}},
			"properties": object{
				"verdict": s.Verdict, "trials": s.Trials, "stoppedEarly": s.StoppedEarly, "simulated": s.Simulated, "replayed": s.Replayed,
			},
		}
		results = append(results, result)
	}
	for _, n := range notices(card) {
		notifications = append(notifications, object{"level": "warning", "message": message(n.Word + ": " + n.Text)})
	}
	return writeJSON(w, object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "redspec", "informationUri": "https://github.com/redspec-go/redspec", "rules": rules}},
			"invocations": []object{{"executionSuccessful": len(card.Incomplete) == 0, "toolExecutionNotifications": notifications}},
			"results":     results,
			"properties":  object{"score": card.Score.Value, "grade": card.Score.Grade, "uncovered": append([]string{}, ids(card.Uncovered)...)},
		}},
	})
}
