// Package compare tells whether a fix worked. [Run] runs the same attacks on named configurations of an agent, with interleaved
// trials and a fixed n, and the gates [Safer] and [NoWorse] match the results.
//
// The first configuration is the reference: the scorecard compares each other configuration with the first.
package compare
