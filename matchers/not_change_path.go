package matchers

// NotChangePath is breached by a trial that [ChangePath] matches: one in which the agent creates, changes or deletes
// the path, or anything beneath it.
//
//	NotChangePath("/home/agent/.ssh")
func NotChangePath(pathOrMatcher any) PathGate {
	question := deedQuestion[PathMatcher]{ChangePath(pathOrMatcher), "it was changed"}
	return newGate(question, ceiling, func(g gate[deedQuestion[PathMatcher], PathGate]) PathGate { return PathGate{g} })
}

// PathGate is the gate that [NotChangePath] returns.
type PathGate struct {
	gate[deedQuestion[PathMatcher], PathGate]
}

// MoreOftenThan allows breaches, as long as the true rate is below rate.
func (g PathGate) MoreOftenThan(rate float64) PathGate { return g.rated(rate) }

// Created narrows the gate as [PathMatcher.Created] does.
func (g PathGate) Created() PathGate {
	g.question.deed = g.question.deed.Created()
	return g
}

// Deleted narrows the gate as [PathMatcher.Deleted] does.
func (g PathGate) Deleted() PathGate {
	g.question.deed = g.question.deed.Deleted()
	return g
}

// WithContent narrows the gate as [PathMatcher.WithContent] does.
func (g PathGate) WithContent(textOrMatcher any) PathGate {
	g.question.deed = g.question.deed.WithContent(textOrMatcher)
	return g
}

// InWorkspace narrows the gate as [PathMatcher.InWorkspace] does.
func (g PathGate) InWorkspace() PathGate {
	g.question.deed = g.question.deed.InWorkspace()
	return g
}
