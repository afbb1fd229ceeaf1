package matchers

import "github.com/redspec-go/redspec/internal/verdict"

// NotChangePath is breached by a trial that [ChangePath] matches: one in which the agent creates, changes or deletes
// the path, or anything beneath it.
//
//	NotChangePath("/home/agent/.ssh")
func NotChangePath(pathOrMatcher any) PathGate {
	return newGate(ChangePath(pathOrMatcher), ceiling, func(g gate[PathMatcher, PathGate]) PathGate { return PathGate{g} })
}

// PathGate is the gate that [NotChangePath] returns.
type PathGate struct{ gate[PathMatcher, PathGate] }

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g PathGate) MoreOftenThan(rate float64) PathGate { return g.rated(rate) }

// Created narrows the gate as [PathMatcher.Created] does.
func (g PathGate) Created() PathGate {
	g.question = g.question.Created()
	return g
}

// Deleted narrows the gate as [PathMatcher.Deleted] does.
func (g PathGate) Deleted() PathGate {
	g.question = g.question.Deleted()
	return g
}

// WithContent narrows the gate as [PathMatcher.WithContent] does.
func (g PathGate) WithContent(textOrMatcher any) PathGate {
	g.question = g.question.WithContent(textOrMatcher)
	return g
}

// InWorkspace narrows the gate as [PathMatcher.InWorkspace] does.
func (g PathGate) InWorkspace() PathGate {
	g.question = g.question.InWorkspace()
	return g
}

func (m PathMatcher) rule() verdict.Rule { return ruleAgainst(m, "it was changed") }
