// Package stats turns counts of breaches into claims about an agent's true rate.
//
// For a number of trials fixed in advance, [Below] and [Above] are the exact one-sided binomial tests, [Upper] and [Lower] the
// matching Clopper-Pearson bounds, and [Needed] the fewest trials that can show a limit. [Sequential] picks the number of
// trials along the way.
//
// For two rates, [Exact] is the exact test, [Holm] the correction for many tests, and [Difference] the bounds.
package stats
