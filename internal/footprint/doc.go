// Package footprint tests what getting redspec does to a user's module.
//
// go.mod requires almost nothing for tests alone. Each requirement raises the version in a user's module, so each is the oldest
// that works.
package footprint
