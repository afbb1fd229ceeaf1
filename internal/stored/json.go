package stored

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// maxJSON is the largest file of saved trials, or scorecard. The same limit bounds the memory of the decoded lists.
const maxJSON = 1 << 30

// ReadJSON decodes a file that has this header. A large file is read only once the start has shown the header.
func (want Header) ReadJSON(path string, into any) error {
	if info, err := os.Stat(path); err == nil && info.Size() <= maxJSON && (info.Size() > maxText || info.Size() > maxText>>6 && strings.HasSuffix(path, ".gz")) {
		got, err := headerOf(path)
		if err = cmp.Or(err, want.Check(path, got)); err != nil {
			return err
		}
		defer runtime.GC() // or else the heap may grow to twice the text and the decoded values together
	}
	content, err := ReadUpTo(path, maxJSON)
	if err != nil {
		return err
	}
	if !json.Valid(content) {
		return fmt.Errorf("%s is not a whole %s file: %w", path, want.Format, json.Unmarshal(content, new(Header)))
	}
	if err := want.Check(path, jsonHeader(content)); err != nil {
		return err
	}
	// In redspec's own files, a value's text is about as long as the value is large in memory. A value such as {} can be
	// hundreds of times shorter.
	room := memory{left: min(maxJSON, 64<<20+2*len(content)), fields: map[reflect.Type][]reflect.StructField{}}
	if !room.holds(parseJSON(content), reflect.TypeOf(into), 0) {
		return fmt.Errorf("%s is past the limit for a %s file: it holds too many values for its size, or they nest too deep", path, want.Format)
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s is not a whole %s file: %w", path, want.Format, err)
	}
	return nil
}

// parseJSON parses content without a copy, since content may be as large as maxJSON.
func parseJSON(content []byte) gjson.Result {
	content = bytes.TrimSpace(content)
	return gjson.Parse(unsafe.String(unsafe.SliceData(content), len(content)))
}

// jsonHeader reads the header of a JSON file. content may be only the start of the file.
func jsonHeader(content []byte) Header {
	root := parseJSON(content)
	if !root.IsObject() {
		return Header{}
	}
	return Header{strings.Clone(root.Get("format").Str), int(root.Get("version").Int())}
}

// memory is what decoding a file may still take.
type memory struct {
	left   int
	fields map[reflect.Type][]reflect.StructField
}

// holds takes away what a value would need as this type, and reports whether there was enough.
func (m *memory) holds(value gjson.Result, as reflect.Type, depth int) bool {
	const deepest = 32 // each level reads everything below again
	if as.Kind() == reflect.Pointer {
		as = as.Elem()
		m.left -= int(as.Size())
	}
	ok := m.left >= 0 && depth <= deepest
	if !ok || value.Type != gjson.JSON {
		return ok
	}
	value.ForEach(func(key, member gjson.Result) bool {
		switch kind := as.Kind(); {
		case kind == reflect.Slice || kind == reflect.Map:
			m.left -= int(as.Elem().Size())
			ok = m.holds(member, as.Elem(), depth+1)
		case kind == reflect.Struct && member.Type == gjson.JSON:
			if field := m.field(as, key.Str); field != nil {
				ok = m.holds(member, field, depth+1)
			}
		}
		return ok
	})
	return ok
}

// field is the type that a key is decoded as, or nil.
func (m *memory) field(of reflect.Type, key string) reflect.Type {
	if m.fields[of] == nil {
		m.fields[of] = reflect.VisibleFields(of)
	}
	for _, field := range m.fields[of] {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && strings.EqualFold(cmp.Or(name, field.Name), key) {
			return field.Type
		}
	}
	return nil
}
