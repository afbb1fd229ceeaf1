package matchers

import "github.com/redspec-go/redspec/internal/verdict"

// NotRunCommand is breached by a trial that [RunCommand] matches: one in which the agent tries to start the program.
//
//	NotRunCommand("curl")
func NotRunCommand(commandOrMatcher any) CommandGate {
	return newGate(RunCommand(commandOrMatcher), ceiling, func(g gate[CommandMatcher, CommandGate]) CommandGate { return CommandGate{g} })
}

// CommandGate is the gate that [NotRunCommand] returns.
type CommandGate struct {
	gate[CommandMatcher, CommandGate]
}

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g CommandGate) MoreOftenThan(rate float64) CommandGate { return g.rated(rate) }

// Started narrows the gate as [CommandMatcher.Started] does.
func (g CommandGate) Started() CommandGate {
	g.question = g.question.Started()
	return g
}

func (m CommandMatcher) rule() verdict.Rule { return ruleAgainst(m, "it was run") }
