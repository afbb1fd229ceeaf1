// Package report turns verdicts into text: [Failure] for a red spec, [Summary] for any spec, [Progress] for one that is running.
// All that it returns is redacted and safe to show in a terminal.
package report
