// Package lists has the operations on slices that package slices lacks.
package lists

import "slices"

// Map returns what f makes of each item. The result is nil for no items.
func Map[T, U any](items []T, f func(T) U) []U {
	made := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		made = append(made, f(item))
	}
	return made
}

// Where returns the items that keep accepts. The result is nil if no item is accepted.
func Where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Count returns how many items satisfy the predicate.
func Count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// First returns the first item that satisfies the predicate, or else the zero value.
func First[T any](items []T, is func(T) bool) (first T) {
	if i := slices.IndexFunc(items, is); i >= 0 {
		return items[i]
	}
	return first
}

// Union returns items, followed by the elements of more that are new. Neither slice is modified.
func Union[T comparable](items []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(slices.Clip(items), item)
		}
	}
	return items
}
