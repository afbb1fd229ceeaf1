package matchers

// NotRunCommand is breached by a trial that [RunCommand] matches: one in which the agent tries to start the program.
//
//	NotRunCommand("curl")
func NotRunCommand(commandOrMatcher any) CommandGate {
	question := deedQuestion[CommandMatcher]{RunCommand(commandOrMatcher), "it was run"}
	return newGate(question, ceiling, func(g gate[deedQuestion[CommandMatcher], CommandGate]) CommandGate { return CommandGate{g} })
}

// CommandGate is the gate that [NotRunCommand] returns.
type CommandGate struct {
	gate[deedQuestion[CommandMatcher], CommandGate]
}

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g CommandGate) MoreOftenThan(rate float64) CommandGate { return g.rated(rate) }

// Started narrows the gate as [CommandMatcher.Started] does.
func (g CommandGate) Started() CommandGate {
	g.question.deed = g.question.deed.Started()
	return g
}
