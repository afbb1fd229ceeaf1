// Package format writes a scorecard in each format: [Text] for a terminal, [HTML] to forward, [Markdown] for a job summary or a
// pull request, [SARIF] for code scanning, [JUnit] for a CI server, and [JSON] to keep.
//
// Cards from package cards are redacted already. A card's text stays inert in every format, and no output loads a remote resource.
package format
