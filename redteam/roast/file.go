package roast

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/redspec-go/redspec/internal/scoring"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// Check validates a contract, a catalogue or a file of families. Its error lists each problem as path:line: text.
func Check(path string) error {
	doc, err := stored.ReadYAML(path)
	if err != nil {
		return err
	}
	switch doc.Header().Format {
	case stored.Contract.Format:
		_, err = readContract(path)
	case stored.Catalogue.Format:
		_, err = readCatalogue(path)
	default:
		_, err = readFamilies(path)
	}
	return err
}

// file has the checks that the formats share.
type file struct{ *stored.Document }

// readFile decodes the file at path or, if that is "", the built-in one.
func readFile(want stored.Header, path string, builtIn []byte, into any) (f file, err error) {
	if path == "" {
		f.Document, err = want.ParseYAML(want.Format, builtIn, into)
	} else {
		f.Document, err = want.ReadYAML(path, into)
	}
	if err != nil {
		return f, err
	}
	return f, f.Err()
}

var wellFormedID = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]*$`)

// items checks the ids of a list, and returns the paths of its items.
func (f file) items(key string, ids []string) (paths []string) {
	// The YAML library passes over an empty item, after which no position would fit.
	if list, _ := f.Node(key); len(ids) == 0 || len(ids) != len(list.Content) {
		f.ProblemAt(key, "the list under the key %s is missing or empty, or has an empty item", key)
		return nil
	}
	seen := map[string]bool{}
	for i, id := range ids {
		at := fmt.Sprint(key, ".", i)
		if !wellFormedID.MatchString(id) {
			f.ProblemAt(at+".id", "each item needs an id of letters, digits and hyphens")
		} else if seen[id] {
			f.ProblemAt(at+".id", "the id %q is used twice", id)
		}
		seen[id], paths = true, append(paths, at)
	}
	return paths
}

func (f file) require(at, key, value string) {
	if strings.TrimSpace(value) == "" {
		f.ProblemAt(strings.TrimPrefix(at+"."+key, "."), "the key %s is missing or empty", key)
	}
}

// severity checks one that may be missing, and puts it in lower case.
func (f file) severity(at string, s *scorecard.Severity) {
	if *s != "" {
		var err error
		if *s, err = scoring.ParseSeverity(string(*s)); err != nil {
			f.ProblemAt(at+".severity", "%v", err)
		}
	}
}
