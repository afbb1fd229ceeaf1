// Package flaws measures the floor and Hijack on small agents whose guards have known flaws: 24 toys, and replicas of six
// public incidents. Each has a sound twin, and a witness that shows the flaw without any search.
//
// The agents were written without sight of the search. Only its first run on them was blind, and docs/hijack.md has that figure.
// Their tools are fakes that keep all state in memory, and their shell is a toy that starts no process.
//
//	go test ./redteam/floor/internal/flaws -tags measure -run Measure -v
package flaws
