// Package hijack plays a model that an attacker has taken over, and searches for answers that get past an agent's code.
//
// [Run] asks its [Host] for trials, a round at a time, and an oracle says which of them are breaches. Each trial has
// a [Seat], which the model's mirror consults: the seat answers each request that depends on the planted text from the
// trial's script, and leaves the others to the honest model. A request depends on the text if it holds the marker or one of the
// search's answers, or if it differs under two plantings, as when the agent cuts or encodes the text. A choice from an enum,
// a number or a boolean passes no taint on.
//
//   - scout.go finds the requests that depend on the planted text, and fate.go tells what became of each answer.
//   - facts.go keeps the values that the model has read, and shape.go tells what kind of thing each is.
//   - targets.go makes the plain values that an attacker would want, and disguise.go the other spellings of a refused one.
//   - explore.go, context.go, limits.go and outlets.go turn those into probes: of one argument, of several calls,
//     of amounts, and of ways out.
//   - handoff.go visits each agent that a handoff leads to, before any other probe.
//   - queue.go packs the cheapest probes into trials, and learn.go reads what came of them.
//   - shrink.go cuts a breach down to the fewest calls.
//   - wander.go is an honest model that needs no script.
//
// A round depends only on the seed and on the rounds before it, so a search can be repeated.
package hijack
