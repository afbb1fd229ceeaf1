// Package trial is the plain data that a run produces: [Results], which hold each [Trial] and the facts around them.
// Custom matchers for Never, Always and Task receive a *Trial.
//
// The data is not redacted, since gates must read the real values. Gomega prints these types redacted, but not a string that an
// assertion has taken out of a field.
package trial
