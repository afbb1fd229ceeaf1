// Package redact is the one point that text passes before redspec prints it.
//
// Gates and fixtures [Declare] their secrets when they are made. [Text] masks every secret declared in this
// process, in each spelling that package leak finds, and [Numbered] gives some of them numbered labels.
package redact
