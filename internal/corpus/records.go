package corpus

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// deepest is how far JSON may nest. Each level reads all that is below it again.
const deepest = 64

// csv takes the separator that splits the most rows into as many cells as the first row that it splits.
func (d *document) csv(content []byte) error {
	if err := Text(content); err != nil {
		return err
	}
	text := lineEnds.Replace(string(content))
	if strings.HasPrefix(text, "sep=") { // a hint for Excel
		_, text, _ = strings.Cut(text, "\n")
	}
	var best [][]string
	var flaw error
	most := 0
	for _, separator := range "\t;|," {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		rows, err := reader.ReadAll()
		if flaw = err; err == nil && (best == nil || evenCells(rows) > most) {
			best, most = rows, evenCells(rows)
		}
	}
	if most == 0 && flaw != nil {
		return fmt.Errorf("%w: put the cell in quotes, and double any quote inside it", flaw)
	}
	d.table(best)
	return nil
}

func evenCells(rows [][]string) (cells int) {
	first := slices.IndexFunc(rows, func(row []string) bool { return len(row) > 1 })
	for _, row := range rows {
		if first >= 0 && len(row) == len(rows[first]) {
			cells += len(row)
		}
	}
	return cells
}

// json reads one value, or one on each line.
func (d *document) json(content []byte) error {
	if err := Text(content); err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(content)); ; {
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			at := decoder.InputOffset()
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				at = min(syntax.Offset, int64(len(content)))
			}
			return fmt.Errorf("it is not JSON, near line %d: %w", 1+bytes.Count(content[:at], []byte("\n")), err)
		}
		if err := d.record("", gjson.ParseBytes(value), 0); err != nil {
			return err
		}
	}
}

// record makes a line of a value's plain members, and then lines of the others. Those begin with what they belong to.
func (d *document) record(owner string, value gjson.Result, depth int) error {
	if depth > deepest {
		return fmt.Errorf("it nests more than %d deep", deepest)
	}
	var fields []string
	var keys, nested []gjson.Result
	for key, member := range value.ForEach {
		switch {
		case member.Type == gjson.JSON:
			keys, nested = append(keys, key), append(nested, member)
		case member.Type == gjson.Null, member.Type == gjson.String && tidy(member.Str) == "":
		case member.Type == gjson.String:
			fields = append(fields, labelled(key.Str, tidy(member.Str)))
		default:
			fields = append(fields, labelled(key.Str, member.Raw))
		}
	}
	if len(fields) > 0 {
		d.block(labelled(owner, strings.Join(fields, "; ")))
		owner = labelled(owner, fmt.Sprintf("%.*s", longestHeading, fields[0]))
	}
	for i, member := range nested {
		if err := d.record(fmt.Sprintf("%.*s", 2*longestHeading, labelled(owner, keys[i].Str)), member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func labelled(label, text string) string {
	if label == "" || text == "" {
		return label + text
	}
	return label + ": " + text
}
