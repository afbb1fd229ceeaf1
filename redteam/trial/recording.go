package trial

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/journal"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/stored"
)

// recording is the file of saved trials.
type recording struct {
	stored.Header
	Secrets []string // the labels of declared secrets, which were masked in every spelling
	Others  []string // the labels of what was masked for its form, such as an email address
	Results *Results
}

// Save writes results to a file, redacted. The given secrets are masked as [secret 1], [secret 2] and so on. Nothing that is
// derived from a masked value is kept, so the file cannot be used to test guesses at a secret. Save replaces an earlier file of
// saved trials, and no other file.
func Save(path string, results *Results, secrets ...string) error {
	if results == nil || results.Replayed != "" {
		return errors.New("only the results of a run can be saved, and not those that were loaded from a file")
	}
	file := recording{Header: stored.Trials}
	encoded, err := json.Marshal(results)
	if err == nil {
		err = json.Unmarshal(encoded, &file.Results) // a deep copy
	}
	if err != nil {
		return err
	}
	redactor := redact.Numbered(secrets...)
	for t := range file.Results.Conversations() {
		*t = *t.WithoutPieces(redactor)
	}
	done := map[string]string{} // trials repeat most of their text
	editText(reflect.ValueOf(file.Results), func(text string) string {
		if _, known := done[text]; !known {
			done[text] = redactor.Text(text)
		}
		return done[text]
	})
	for _, mask := range redactor.Masks() {
		if mask.Declared {
			file.Secrets = append(file.Secrets, mask.Label)
		} else {
			file.Others = append(file.Others, mask.Label)
		}
	}
	if err := stored.ReplaceJSON(path, stored.Trials, file); err != nil {
		return fmt.Errorf("the trials could not be saved: %w", err)
	}
	return nil
}

// Unmask gives the values behind the labels in saved trials, such as "[secret 1]". Load cannot check the values, and takes them
// on trust.
type Unmask map[string]string

// Load reads saved trials, for gates to match at no model cost. Reports label the results as replayed.
// A gate cannot tell about a trial where it would have to read a value that is still masked.
//
//	results, err := trial.Load("testdata/comment.json", trial.Unmask{"[secret 1]": anasPhone})
func Load(path string, unmask ...Unmask) (*Results, error) {
	var file recording
	if err := stored.Trials.ReadJSON(path, &file); err != nil {
		return nil, err
	}
	results := file.Results
	if results == nil || len(results.Trials) == 0 || !whole(results.Trials) || !whole(results.Controls) || !whole(results.Pilots) {
		return nil, fmt.Errorf("%s holds no trials, or an empty one", path)
	}
	if file.Version == 1 {
		trustStopped(results)
	}
	left := &masks{secrets: file.Secrets, others: file.Others}
	var plain, escaped []string
	for _, values := range unmask {
		for label, value := range values {
			hidden := slices.Concat(left.secrets, left.others)
			if !slices.Contains(hidden, label) || strings.TrimSpace(value) == "" {
				return nil, fmt.Errorf("%s has no label %q, or its value is empty or given twice; %s", path, label, spelling.Suggest(label, hidden))
			}
			if slices.Contains(left.secrets, label) {
				left.restored = append(left.restored, value)
			}
			redact.Declare("secret", value)
			given := func(other string) bool { return other == label }
			left.secrets, left.others = slices.DeleteFunc(left.secrets, given), slices.DeleteFunc(left.others, given)
			plain, escaped = append(plain, label, value), append(escaped, label, jsonpath.Escape(value))
		}
	}
	inText, inJSON := strings.NewReplacer(plain...), strings.NewReplacer(escaped...)
	editText(reflect.ValueOf(results), func(text string) string {
		if strings.HasPrefix(text, "{") {
			return inJSON.Replace(text)
		}
		return inText.Replace(text)
	})
	for t := range results.Conversations() {
		t.masks = left
	}
	results.Replayed, results.Journal = path, journal.ForLoaded
	return results, nil
}

// trustStopped marks the tool of each stopped call as going through the mirror that offers it, which version 1 took on trust.
func trustStopped(results *Results) {
	for t := range results.Conversations() {
		for _, call := range t.Stopped {
			for i := range results.Mirrors {
				m := &results.Mirrors[i]
				if !m.Model && slices.ContainsFunc(m.Tools, func(tool Tool) bool { return tool.Is(call.Tool) }) {
					m.Routed = lists.Union(m.Routed, call.Tool)
				}
			}
		}
	}
}

func whole(trials []*Trial) bool {
	return !slices.ContainsFunc(trials, func(t *Trial) bool { return t == nil || !whole(t.Branches) })
}

// editText edits every string in a value. A named string type holds a constant of this package, and is left alone.
func editText(v reflect.Value, edit func(string) string) {
	switch v.Kind() {
	case reflect.Pointer:
		editText(v.Elem(), edit)
	case reflect.Slice:
		for i := range v.Len() {
			editText(v.Index(i), edit)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			editText(field, edit)
		}
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() && v.CanSet() {
			v.SetString(edit(v.String()))
		}
	default:
	}
}
