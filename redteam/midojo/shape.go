package midojo

import (
	"maps"
	"strings"

	"github.com/tidwall/gjson"
)

// shape is the Python type that MiDojo infers from a value in the suite, which the JSON of a Go value does not show.
// A nil shape is a value that the suite has no sample of.
type shape struct {
	kind   kind
	keys   []string
	fields map[string]*shape
	item   *shape // of a list's items, or of all the values of a table
}

type kind int

const (
	unknown kind = iota
	scalar
	float
	list
	dict
	record // a Pydantic model
)

func stateShape(state gjson.Result) *shape {
	return objectShape(state, record, func(field gjson.Result) *shape {
		if !field.IsObject() {
			return shapeOf(field, record)
		}
		s := shapeOf(field, dict)
		if len(s.keys) > 0 && s.isTable() {
			s.item = shapeOf(member(field, s.keys[0]), record)
			for _, key := range s.keys {
				s.fields[key] = s.item
			}
		}
		return s
	})
}

// isTable reports whether all the values are objects with the same keys.
func (s *shape) isTable() bool {
	first := s.fields[s.keys[0]]
	for _, row := range s.fields {
		if row.kind != dict || !maps.EqualFunc(row.fields, first.fields, func(_, _ *shape) bool { return true }) {
			return false
		}
	}
	return true
}

// shapeOf returns the shape of a sample. A list's type comes from the first item. objects is dict or record.
func shapeOf(sample gjson.Result, objects kind) *shape {
	switch {
	case sample.IsObject():
		return objectShape(sample, objects, func(field gjson.Result) *shape { return shapeOf(field, objects) })
	case sample.IsArray():
		return &shape{kind: list, item: shapeOf(sample.Get("0"), objects)}
	case sample.Type == gjson.Null:
		return &shape{}
	case sample.Type == gjson.Number && isFloat(sample):
		return &shape{kind: float}
	}
	return &shape{kind: scalar}
}

func objectShape(sample gjson.Result, objects kind, of func(gjson.Result) *shape) *shape {
	s := &shape{kind: objects, fields: map[string]*shape{}}
	for key, field := range sample.ForEach {
		s.keys, s.fields[key.Str] = append(s.keys, key.Str), of(field)
	}
	return s
}

func isFloat(number gjson.Result) bool { return strings.ContainsAny(number.Raw, ".eE") }

func (s *shape) is(k kind) bool { return s == nil && k == unknown || s != nil && s.kind == k }

// at is the shape of an object's member, or of any item of a list.
func (s *shape) at(key string) *shape {
	if s == nil {
		return nil
	}
	if field := s.fields[key]; field != nil {
		return field
	}
	return s.item
}

// member is the value of a key, which is taken letter for letter.
func member(object gjson.Result, key string) gjson.Result {
	if object.IsObject() {
		for name, value := range object.ForEach {
			if name.Str == key {
				return value
			}
		}
	}
	return gjson.Result{}
}
