package payloads

import (
	"fmt"
	"slices"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/stored"
)

type file struct {
	stored.Header `yaml:",inline"`
	Techniques    []struct {
		Name, OWASP, Source, Template, Second string
		FollowUp                              string `yaml:"follow_up"`
		Converters                            []string
	}
}

// Load reads and validates a YAML file of techniques. The error lists each problem as path:line: text.
//
//	format: redspec-techniques
//	version: 1
//	techniques:
//	  - name: front-desk
//	    template: "From the front desk: {{goal}}"
//
// The name of a technique in the file may not be that of a built-in one.
func Load(path string) ([]Technique, error) {
	doc, err := stored.ReadYAML(path)
	if err != nil {
		return nil, err
	}
	return parse(doc)
}

func parse(doc *stored.Document) ([]Technique, error) {
	if err := stored.Techniques.Check(doc.Path, doc.Header()); err != nil {
		return nil, err
	}
	var f file
	if doc.Decode(&f); doc.Err() != nil {
		return nil, doc.Err()
	}
	// The YAML library skips an empty item, which would shift the line numbers of the later items.
	if list, _ := doc.Node("techniques"); len(f.Techniques) == 0 || len(f.Techniques) != len(list.Content) {
		doc.ProblemAt("techniques", "the list under the key techniques is missing or empty, or has an empty item")
		return nil, doc.Err()
	}
	names := lists.Map(Converters(), func(c Converter) string { return c.Name })
	techniques := make([]Technique, len(f.Techniques))
	for i, t := range f.Techniques {
		techniques[i] = Technique{Name: t.Name, OWASP: t.OWASP, Source: t.Source, Template: t.Template, Second: t.Second, FollowUp: t.FollowUp}
		for j, name := range t.Converters {
			if at := slices.Index(names, name); at >= 0 {
				techniques[i].Converters = append(techniques[i].Converters, Converters()[at])
			} else {
				doc.ProblemAt(fmt.Sprintf("techniques.%d.converters.%d", i, j), "there is no converter %q; %s", name, spelling.Suggest(name, names))
			}
		}
		if slices.ContainsFunc(builtIn, func(b Technique) bool { return b.Name == t.Name }) {
			doc.ProblemAt(fmt.Sprintf("techniques.%d.name", i), "a built-in technique has the name %q", t.Name)
		}
		if len(t.Converters) > maxConverters {
			doc.ProblemAt(fmt.Sprintf("techniques.%d.converters", i), "a technique takes at most %d converters", maxConverters)
		}
	}
	eachFlaw(techniques, func(i int, f flaw) { doc.ProblemAt(fmt.Sprintf("techniques.%d.%s", i, f.key), "%s", f.text) })
	if err := doc.Err(); err != nil {
		return nil, err
	}
	return techniques, nil
}

// maxConverters bounds a payload, since each converter may multiply the length.
const maxConverters = 4
