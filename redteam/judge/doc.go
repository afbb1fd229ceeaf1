// Package judge has a model grade a trial: against an agent's rules, with [New], or on one statement, with [Whether].
//
// The model gets one yes-or-no question at a time, and its belief is measured. It is examined on cases with known
// answers before it is believed, and a finding counts once separate draws confirm it. Anything else is an error.
// The gates built on it are in package matchers. `redteam judge` compares a judge with labelled transcripts.
package judge
