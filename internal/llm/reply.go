package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/redteam/leak"
)

// maxStarts bounds the braces at which an object is looked for, since each look may read to the end.
const maxStarts = 64

// objectStart matches where a JSON object may begin. Other braces are prose.
var objectStart = regexp.MustCompile(`\{\s*["'}]`)

// objectAt returns the JSON value that text begins with, or nil.
func objectAt(text string) (object json.RawMessage) {
	if json.NewDecoder(strings.NewReader(text)).Decode(&object) != nil {
		return nil
	}
	return object
}

// objectIn returns the one object in a reply that fits the schema. Small models think aloud and put fences and prose
// around it. An object may be a quotation from the data, which is hostile and must not pass for the answer.
func objectIn(reply string, schema *jsonschema.Resolved, data string) (found json.RawMessage, _ error) {
	reply = strings.TrimSpace(reply)
	if jsonpath.Valid(reply) && !leak.NewPayload(reply).In(data) {
		return json.RawMessage(reply), fits(json.RawMessage(reply), schema)
	}
	from, to := afterReasoning(reply)
	reply = reply[from:to]
	var misfit error
	for starts := 0; ; starts++ {
		at := objectStart.FindStringIndex(reply)
		if at == nil {
			break
		} else if starts == maxStarts {
			return nil, errors.New("it holds too much besides the JSON object")
		}
		object := objectAt(reply[at[0]:])
		reply = reply[at[0]+max(len(object), 1):]
		switch err := fits(object, schema); {
		case object != nil && leak.NewPayload(string(object)).In(data):
			misfit = errors.New("the object in it is a copy from the data")
		case err != nil && found != nil: // the object that fits may be a draft, and this one the answer
			return nil, fmt.Errorf("it holds more than one answer, and of the last: %w", err)
		case err != nil:
			misfit = cmp.Or(misfit, err)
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
