// Package scorecard is what runs have shown, as the plain data that is stored in scorecard.json.
//
// A scorecard holds a [Suite] for each package, and a Suite holds a [Spec] for each spec. A [Section] and [Advice] are what an
// attack source adds of its own. A [Comparison] sets two sets of specs against each other.
//
// Package report makes specs from verdicts, and writes scorecards to a folder.
package scorecard
