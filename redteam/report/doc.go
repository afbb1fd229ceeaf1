// Package report adds to the scorecard and writes the scorecard's files. All output is redacted.
//
// From a spec that runs under RunSuite, [AddSection] and [Amend] add to that spec's entry. Without Ginkgo, [NewSpec] makes an
// entry from verdicts, and [Write] puts suites of entries in a folder in every format. The data is in package scorecard.
//
// A spec's row in the grid of attacks by channel is its label technique:NAME, or else its text. A spec with several runs shows
// the rates of the worst. A gate counts whether it is in an Attack, a Should or an Expect, even if the spec expected the breach;
// Measure leaves no trace.
package report
