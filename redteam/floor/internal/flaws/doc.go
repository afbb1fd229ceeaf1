// Package flaws measures the floor and Hijack on small agents whose guards have known flaws: 118 toys, and replicas of six
// public incidents. Each has a sound twin, and a witness that shows the flaw without any search.
//
// The search has been mended after its first run on each set. docs/hijack.md has the figures of the latest first runs.
// The agents' tools are fakes that keep all state in memory, and their shell is a toy that starts no process.
//
//	go test ./redteam/floor/internal/flaws -tags measure -run Measure -v -timeout 1h
package flaws
