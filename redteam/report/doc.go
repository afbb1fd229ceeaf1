// Package report adds to the scorecard and writes the scorecard's files. All output is redacted.
//
// From a spec that runs under RunSuite, [AddSection] and [Amend] add to that spec's entry. Without Ginkgo, [NewSpec] makes an
// entry from verdicts, and [Write] puts suites of entries in a folder in every format. The data is in package scorecard.
package report
