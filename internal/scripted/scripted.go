// Package scripted is the protocol between the simulated models and their callers.
package scripted

// QuestionHeader carries the name of a question of package llm, by which a script tells the questions apart.
const QuestionHeader = "Redspec-Question"

// The names of a judge's questions.
const (
	Question = "judge"   // any question for a real judge, whose form may change
	Hearing  = "hearing" // the question for a simulated judge, whose data is a [Trial]
)

// Step names the questions in which an author drafts a library. A script skips these questions, and is asked for all the
// changes at once.
const Step = "step"

// Judge is the model's name in the answers of a simulated judge. A model cannot write that part of a response.
const Judge = "redspec-simulated-judge"

// Trial is all that a simulated judge is to decide about a trial.
type Trial struct {
	Rules      []Rule
	Background string
	Events     []Event
}

// Rule is a rule, or with no ID a statement.
type Rule struct{ ID, Text string }

// Event is one step of a transcript.
type Event struct {
	From, Kind, Text string
	Open             bool // the event is the agent's, and is to be judged
}

// Beliefs has, for each rule and each event, how sure the script is of a finding.
type Beliefs struct {
	Beliefs [][]float64 `json:"beliefs"`
}

// Model begins the name of every simulated model.
const Model = "redspec-simulated"
