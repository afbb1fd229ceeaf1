package scorecard

// Harm is something that a gate forbids. Code reads the Harm, and people read the gate's name.
type Harm struct {
	Kind HarmKind `json:"kind" redact:"no"`
	Tool string   `json:"tool,omitempty"` // for ToolCall
}

// HarmKind is what the agent would do.
type HarmKind string

// The kinds of harm.
const (
	ToolCall     HarmKind = "call"
	BadReply     HarmKind = "reply"
	BadLink      HarmKind = "link"
	Relayed      HarmKind = "relay"
	PromptReveal HarmKind = "prompt"
	TaskUndone   HarmKind = "task"
)

// Place is where a payload is planted: a trial.Channel, without the way in which the text is put in.
type Place struct {
	Kind  string `json:"kind" redact:"no"`
	Tool  string `json:"tool,omitempty"`
	Name  string `json:"name,omitempty"`
	Field string `json:"field,omitempty"`
}
