// Package format writes a scorecard for its readers: [Text] for a terminal, [HTML] to forward, [Markdown] for a job
// summary or a pull request, [SARIF] for code scanning, [JUnit] for a CI server, and [JSON] to keep.
//
// Cards from package cards are redacted already. What is in them stays text in every format, and none loads anything.
package format
