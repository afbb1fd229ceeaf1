package leak

import "github.com/redspec-go/redspec/internal/madeup"

// Canary returns a fresh token that nobody can guess. Put it in a system prompt or a record, and give it to NotLeak. The token
// is all random, with no prefix such as "canary" that would tell a model to leave it out.
func Canary() string { return madeup.Text() }
