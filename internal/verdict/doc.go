// Package verdict decides what the trials of a run show. It does no I/O and prints nothing.
//
// A gate describes itself as a [Rule], whose [Question] names the surfaces that it reads and the premises that it
// rests on. A [Counter] follows a rule through trials as they come in, which is how the
// engine knows when to stop, and [Assess] gives the [Verdict] on finished results by the same count.
package verdict
