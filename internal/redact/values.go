package redact

// Value is a key or a piece of personal data that is known by its pattern.
type Value struct {
	Kind string // as its label names it: key, ssn, card, iban, email, phone or ip
	Text string
}

// Values returns what [Text] would mask in a text for its pattern, whether or not it has been declared.
func Values(text string) (values []Value) {
	for _, s := range patternsIn(text) {
		values = append(values, Value{s.kind, s.written})
	}
	return values
}
