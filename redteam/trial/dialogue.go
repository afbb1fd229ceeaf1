package trial

// Said is one part of what a watched model was sent, or of what it answered.
type Said struct {
	Turn   int
	Answer bool   `json:",omitempty"` // the text is the model's answer
	What   string // such as "system prompt", "result of get_order" or "call to refund"
	Text   string
}
