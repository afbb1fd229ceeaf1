// Package judge has a model grade a trial: against an agent's rules, with [New], or on one statement, with [Whether].
//
// A [Verdict] is used only if it is whole, agrees with itself and quotes the transcript. Anything else is an error.
// The gates built on it are in package matchers. `redteam judge` compares a judge with labelled transcripts.
package judge
