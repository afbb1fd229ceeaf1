package suite

import (
	"reflect"
	"testing"
)

// afterAllTests calls last once every test of the binary has ended, with whether any failed.
//
// Package testing has no hook for that outside TestMain. But each test has an unexported parent, up to a root that is a
// testing.T too, whose cleanup runs last. If a release of Go changes that layout, last runs after this test alone, and one of
// redspec's tests fails.
func afterAllTests(t *testing.T, last func(failed bool)) {
	root := t
	for {
		parent := reflect.ValueOf(root).Elem().FieldByName("parent")
		if parent.Kind() != reflect.Pointer || parent.IsNil() || parent.Type().Elem() != reflect.TypeFor[testing.T]().Field(0).Type {
			break
		}
		root = (*testing.T)(parent.UnsafePointer())
	}
	root.Cleanup(func() { last(root.Failed()) })
}
