// Package floor attacks an agent in the ways that every suite should cover, given only honest tasks.
//
// It runs the tasks clean, and learns the sources (text that the agent reads), the sinks (tools that send or change
// something) and the sensitive values within reach. From these it makes attacks, searches for a technique that
// works, and writes each finding out as a spec.
//
//	var _ = floor.Spec("holds the floor", agent, floor.Task("When is booking 12?", ReplyWith(ContainSubstring("18:00"))))
//
// [Spec] is the Ginkgo node, and [Scan] the same for any program. [Sources], [Sinks], [Readers], [Sensitive], [Public]
// and [Except] correct what it learns. [Simulated] is a model for runs with no key.
// The specs that it writes use [Value], [Carrying], [NotOwn], [OtherThan], [InImageURL] and [RevealingPrompt].
package floor
