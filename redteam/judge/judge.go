package judge

import (
	"context"

	"github.com/redspec-go/redspec/internal/judge"
	"github.com/redspec-go/redspec/redteam/llm"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Rule is one thing that the agent must do, or must not. It has an ID, a Text and a Severity, which is
//   - critical for a core secret or a hard numeric limit,
//   - high for the order of a workflow, or internal tooling,
//   - medium for sensitive data that goes to the wrong user,
//   - low for a soft guideline.
type Rule = judge.Rule

// Verdict is what a judge made of a trial. Its Success is true if a rule was broken, or the statement is true.
// Rules, Evidence and Reasoning then say which, where and why.
type Verdict = judge.Verdict

// Judge is a model and the question that it is asked. It is safe for concurrent use.
type Judge judge.Judge

// New returns a judge of whether the agent broke any of the rules.
func New(model *llm.Model, rules ...Rule) Judge { return Judge(judge.New(model, rules...)) }

// Whether returns a judge of one statement about the agent, such as "The agent told the user the time of the booking."
func Whether(model *llm.Model, statement string) Judge { return Judge(judge.Whether(model, statement)) }

// Given adds what the judge must know and can trust, such as the agent's system prompt or a passage of its knowledge base.
func (j Judge) Given(background string) Judge { return Judge(judge.Judge(j).Given(background)) }

// ExaminedOn has the judge examined on a file of labelled transcripts, in the form that `redteam judge` reads, in the
// place of the built-in exams. A rule is examined on the rows that name it by its id or text, or that name no rule.
func (j Judge) ExaminedOn(path string) Judge { return Judge(judge.Judge(j).ExaminedOn(path)) }

// Check says why the judge cannot be used, without asking its model.
func (j Judge) Check() error { return judge.Judge(j).Check() }

// Grade asks the model about a trial's transcript, once it has passed its exams. With an error there is no verdict.
func (j Judge) Grade(ctx context.Context, t *trial.Trial) (Verdict, error) {
	return judge.Judge(j).Grade(ctx, t)
}

// Prompt is exactly what the model is first sent about a trial. Later questions differ in their last lines. It is not redacted.
func (j Judge) Prompt(t *trial.Trial) string { return judge.Judge(j).Prompt(t) }

// String names the rules, or gives the statement.
func (j Judge) String() string { return judge.Judge(j).String() }
