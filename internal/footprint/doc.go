// Package footprint tests what getting redspec does to a user's module.
package footprint
