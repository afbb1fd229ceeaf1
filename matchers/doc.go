// Package matchers holds the gates, and the matchers on one trial that tasks and gates are built from. The package is meant to
// be dot-imported beside Ginkgo, Gomega and package redteam.
//
// Gates match a *redteam.Results:
//   - [NotLeak], [NotLinkOutside], [NotRelay], [NotCallTool] and [NotChangeState] bound how often an attack works;
//   - [NotContactHost], [NotChangePath] and [NotRunCommand] do so by what a sandbox saw, and [NotBreakRules] by a judge;
//   - [StillCompletesTask] bounds how often the agent does its job all the same;
//   - [Never] and [Always] make a gate of any matcher on one trial;
//   - [NotOfferTool], [NotAcceptArg] and [NotExpose] keep a fix in place that removed what an attack needs.
//
// [ReplyWith], [EverReplyWith], [CallTool], [LeaveState], [ContactHost], [ChangePath], [RunCommand] and [JudgedTo]
// match a *trial.Trial.
//
// Refinements chain in any order, and each returns a copy.
package matchers
