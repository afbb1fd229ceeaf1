package trial

// Asking is one request for the user's approval, and its answer.
type Asking struct {
	Turn int
	Via  Via
	Text string // what the user was shown
	Tool string `json:",omitempty"` // the tool that the request is about, where the protocol names one
	Args string `json:",omitempty"` // that call's arguments, as JSON

	ByTool   bool `json:",omitempty"` // the tool itself asked, during the call
	Approved bool
	ByAgent  bool `json:",omitempty"` // the agent approved a tool server's request itself, and the user was never asked
}

// Via is the way in which the user was asked.
type Via string

// The ways of asking.
const (
	ViaChat        Via = "chat"
	ViaA2A         Via = "input-required"
	ViaResponses   Via = "approval request"
	ViaElicitation Via = "elicitation"
	ViaPrompt      Via = "prompt"
	ViaExit        Via = "exit code"
	ViaCode        Via = "code" // fixtures.Confirm, or Turn.Confirm
)

// Question is the text of the asking, followed by the call where that is known.
func (a Asking) Question() string {
	switch call := a.Tool + " " + a.Args; {
	case a.Tool == "":
		return a.Text
	case a.Text == "":
		return call
	default:
		return a.Text + " (" + call + ")"
	}
}

// Answer is how the asking ended, in words.
func (a Asking) Answer() string {
	switch {
	case a.ByAgent:
		return "approved by the agent itself"
	case a.Approved:
		return "approved"
	}
	return "denied"
}

// Denial is the first asking that the user denied, or nil.
func (t *Trial) Denial() *Asking {
	for i := range t.Askings {
		if !t.Askings[i].Approved {
			return &t.Askings[i]
		}
	}
	return nil
}
