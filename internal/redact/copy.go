package redact

import (
	"reflect"
	"time"
)

// Copy returns a copy of a value, such as a part of a scorecard, with every string redacted and safe for a terminal. Reflection
// ensures that no field is forgotten. Fields tagged redact:"no" are ids and words of our own, which a short secret or a pattern
// for tokens would spoil.
func Copy[T any](part T) T {
	redactor, done := Numbered(), map[string]string{}
	scrub(reflect.ValueOf(&part).Elem(), func(text string) string {
		if _, seen := done[text]; !seen { // most text is the same in many specs
			done[text] = Printable(redactor.Text(text))
		}
		return done[text]
	})
	return part
}

func scrub(v reflect.Value, clean func(string) string) {
	switch {
	case v.IsZero(), v.Type() == reflect.TypeFor[time.Time]():
	case v.Kind() == reflect.String:
		v.SetString(clean(v.String()))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			scrub(v.Index(i), clean)
		}
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("redact") == "no" {
				scrub(value, Printable)
			} else {
				scrub(value, clean)
			}
		}
	}
}
