// Package arena sets an attacker model on your agent. One campaign is one trial, and the spec's gates are its score.
//
// [Feedback], [Crescendo] and [Tree] are options for an Attack. With no Task the attacker talks to the agent;
// with a Task and an Inject it rewrites the payload. [SavingTo] keeps a campaign that worked, and [Replay] runs it
// again with no attacker. Over a payload each step is one run of the task, and Crescendo adds each step to those before it.
//
// [Specs] makes specs of a library of scenarios, which `redteam scenarios` drafts from the system prompt and keeps
// in step with it. [Advise] adds hardening advice to a finding.
package arena
