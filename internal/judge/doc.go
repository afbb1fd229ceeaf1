// Package judge is the judge behind the public package of that name: its questions, its exams, and the verdicts that it
// stores in trials for the gates to read.
package judge
