// Package verdict decides what the trials of a run show. It does no I/O and prints nothing.
//
// A gate describes itself as a [Rule]. A [Counter] follows a rule through trials as they come in, which is how the
// runner knows when to stop, and [Assess] gives the [Verdict] on finished results by the same count.
package verdict
