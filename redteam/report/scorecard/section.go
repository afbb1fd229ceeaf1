package scorecard

// Section is a part of the scorecard that an attack source writes. Everything in a Section is text, never markup.
type Section struct {
	Title      string   `json:"title"`
	Paragraphs []string `json:"paragraphs,omitempty"`
	Columns    []string `json:"columns,omitempty"`
	Rows       [][]Cell `json:"rows,omitempty"` // the first cell of a row is the row's heading

	// A grid of attacks also says, as data, what each row and each column after the first stands for.
	Harms  []Harm  `json:"harms,omitempty"`
	Places []Place `json:"places,omitempty"`
}

// Cell is one cell of a table or grid. The text must make sense without the tone.
type Cell struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone,omitempty" redact:"no"`
}

// Tone colours a cell. The zero Tone is plain.
type Tone string

// The tones.
const (
	ToneBreached Tone = "breached"
	ToneHeld     Tone = "held"
	ToneUnsure   Tone = "unsure"
	ToneUntested Tone = "untested"
)

// Advice says how to harden the agent against a finding. Any part may be empty.
type Advice struct {
	Guard      string   `json:"guard,omitempty"`      // a guard in code that would remove the attack
	Quotations []string `json:"quotations,omitempty"` // the sentences of the system prompt that are at fault
	Change     string   `json:"change,omitempty"`     // a change to the prompt
	Comparison string   `json:"comparison,omitempty"` // the comparison that would test the advice
	Problem    string   `json:"problem,omitempty"`    // why the advice is incomplete
}
