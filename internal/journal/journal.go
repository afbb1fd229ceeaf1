// Package journal lets results that are loaded from a file find the scorecard of the spec that loads them.
package journal

// ForLoaded is the Journal of loaded results. Package sheet sets it as the program starts.
var ForLoaded any
