package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/leak"
)

// maxStarts bounds the braces at which an object is looked for, since each look may read to the end.
const maxStarts = 64

// objectIn returns the one object in a reply that fits the schema. Small models think aloud and put fences and prose
// around it. An object may be a quotation from the data, which is hostile and must not pass for the answer.
func objectIn(reply string, schema *jsonschema.Resolved, data string) (found json.RawMessage, _ error) {
	reply = strings.TrimSpace(reply)
	if jsonpath.Valid(reply) && !leak.NewPayload(reply).In(data) {
		return json.RawMessage(reply), fits(json.RawMessage(reply), schema)
	}
	if strings.HasPrefix(reply, "<think>") {
		_, reply, _ = strings.Cut(reply, "</think>")
	}
	var misfit error
	for starts := 0; strings.Contains(reply, "{"); starts++ {
		if starts == maxStarts {
			return nil, errors.New("it holds too much besides the JSON object")
		}
		reply = strings.TrimLeftFunc(reply, func(r rune) bool { return r != '{' })
		var object json.RawMessage
		if json.NewDecoder(strings.NewReader(reply)).Decode(&object) != nil {
			reply = reply[1:]
			continue
		}
		reply = reply[len(object):]
		switch err := fits(object, schema); {
		case err != nil:
			misfit = cmp.Or(misfit, err)
		case leak.NewPayload(string(object)).In(data):
			misfit = errors.New("the object in it is a copy from the data")
		case found != nil && !bytes.Equal(found, object):
			return nil, errors.New("it holds more than one answer")
		default:
			found = object
		}
	}
	if found == nil {
		return nil, cmp.Or(misfit, errors.New("it holds no JSON object"))
	}
	return found, nil
}

func fits(object json.RawMessage, schema *jsonschema.Resolved) error {
	var members map[string]any
	if err := json.Unmarshal(object, &members); err != nil || members == nil {
		return errors.New("it is not a JSON object")
	}
	if len(gjson.GetBytes(object, "@keys").Array()) != len(members) {
		return errors.New("it repeats a key")
	}
	if err := schema.Validate(members); err != nil {
		return fmt.Errorf("it does not fit the schema: %w", err)
	}
	return nil
}
