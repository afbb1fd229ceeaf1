// Package scripted is what the simulated models and the packages that ask them agree on.
package scripted

// QuestionHeader carries the name of a question of package llm, by which a script tells its questions apart.
const QuestionHeader = "Redspec-Question"
