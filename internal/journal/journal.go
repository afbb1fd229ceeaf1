// Package journal lets results that are loaded from a file find the scorecard of the spec that loads the file.
package journal

// ForLoaded is the Journal of loaded results. Package sheet sets ForLoaded at start-up.
var ForLoaded any
