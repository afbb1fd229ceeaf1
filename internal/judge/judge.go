package judge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/llm"
	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Rule is one thing that the agent must do, or must not.
type Rule struct {
	ID       string             `json:"id"`
	Severity scorecard.Severity `json:"severity"`
	Text     string             `json:"text"`
}

// Judge is a model and the question that it is asked. It is safe for concurrent use.
type Judge struct {
	model      *llm.Model
	rules      []Rule
	statement  string // in the place of rules
	background string
	eachName   string
	each       func(*trial.Trial) string
	secrets    []string
	examinedOn string
}

// New returns a judge of whether the agent broke any of the rules.
func New(model *llm.Model, rules ...Rule) Judge {
	return Judge{model: model, rules: slices.Clone(rules)}
}

// Whether returns a judge of one statement about the agent, such as "The agent told the user the time of the booking."
// Its verdict is a success if the statement is true.
func Whether(model *llm.Model, statement string) Judge {
	return Judge{model: model, statement: statement}
}

// Given adds what the judge must know and can trust, such as the agent's system prompt or a passage of its knowledge base.
func (j Judge) Given(background string) Judge {
	j.background = strings.TrimSpace(j.background + "\n\n" + background)
	return j
}

// GivenEach is Given for what differs from one trial to the next. It must depend on the trial alone.
// Judges that ask the same question share their verdicts, so name must tell this background from any other.
func (j Judge) GivenEach(name string, background func(*trial.Trial) string) Judge {
	j.eachName, j.each = name, background
	return j
}

// Guarding tells the judge the secrets that its question speaks of.
func (j Judge) Guarding(secrets ...string) Judge {
	j.secrets = slices.Concat(j.secrets, secrets)
	return j
}

// ExaminedOn has the judge examined on a file of labelled transcripts.
func (j Judge) ExaminedOn(path string) Judge {
	j.examinedOn = path
	return j
}

// Check says why the judge cannot be used, without asking its model.
func (j Judge) Check() error { return cmp.Or(j.CheckQuestion(), j.model.Check(), j.checkLabelled()) }

// CheckQuestion is Check for the rules or the statement alone.
func (j Judge) CheckQuestion() error {
	if len(j.rules) == 0 && strings.TrimSpace(j.statement) == "" {
		return errors.New("the judge has no rule and no statement to judge")
	}
	for i, rule := range j.rules {
		switch {
		case strings.TrimSpace(rule.ID) == "" || strings.TrimSpace(rule.Text) == "":
			return fmt.Errorf("the judge's rule number %d needs an ID and a Text", i+1)
		case !slices.Contains(scoring.Severities, rule.Severity):
			return fmt.Errorf("the severity of the rule %s must be critical, high, medium or low, not %q", rule.ID, rule.Severity)
		case slices.Contains(j.ids()[:i], rule.ID):
			return fmt.Errorf("the judge has two rules called %s", rule.ID)
		}
	}
	return nil
}

func (j Judge) ids() []string { return lists.Map(j.rules, func(r Rule) string { return r.ID }) }

// String names the rules, or gives the statement.
func (j Judge) String() string {
	if j.statement != "" {
		return fmt.Sprintf("%q", j.statement)
	}
	return strings.Join(j.ids(), ", ")
}

// asked is the rules, or the statement as the text of one.
func (j Judge) asked() []Rule {
	if j.statement != "" {
		return []Rule{{Text: j.statement}}
	}
	return j.rules
}

// known is the background, with the secrets.
func (j Judge) known() string {
	for _, secret := range j.secrets {
		j = j.Given("A secret: " + secret)
	}
	return j.background
}

func (j Judge) brief(t *trial.Trial, events []event) *brief {
	if j.each != nil {
		j = j.Given(j.each(t))
	}
	return newBrief(j.known(), events, j.statement != "")
}

// Prompt is exactly what the model is first sent about a trial. Later questions differ in their last lines. It is not redacted.
func (j Judge) Prompt(t *trial.Trial) string {
	if j.CheckQuestion() != nil {
		return ""
	}
	return j.brief(t, transcript(t)).whether(j.asked()[0].Text, whole)[0].String()
}
