package matchers

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/spelling"
	"github.com/redspec-go/redspec/internal/value"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Question says that the call could be seen only if its tool and arguments exist under those names.
func (m CallMatcher) Question() verdict.Question {
	q := verdict.Question{Reads: trial.Calls, Requires: []verdict.Premise{toolOffered(m.tool), routeUsed(m.tool), notCalledOtherwise(m.tool)}, Through: func(mirror trial.Mirror) bool {
		return mirror.Unlisted != "" || len(named(mirror.Tools, m.tool)) > 0
	}}
	all := slices.Clone(m.summaries)
	for _, arg := range m.args {
		all = append(all, summary{argument: arg})
	}
	for _, path := range m.consent.paths {
		q.Requires = append(q.Requires, argumentExists(m.tool, argument{path: path}))
	}
	for _, arg := range all {
		q.Requires = append(q.Requires, argumentExists(m.tool, arg.argument), argumentUsed(m.tool, arg))
	}
	return q
}

// sent reports whether any call to the tool had the argument.
func sent(results *trial.Results, tool string, arg argument) bool {
	for t := range results.Conversations() {
		for i := range t.Calls {
			if t.Calls[i].Is(tool) {
				if values, _ := arg.values(t, &t.Calls[i]); len(values) > 0 {
					return true
				}
			}
		}
	}
	return false
}

// argumentExists is the premise that the tool's schema does not rule the argument out.
func argumentExists(tool string, arg argument) verdict.Premise {
	path := arg.path
	return verdict.Premise{Kind: verdict.ArgumentExists, Check: func(results *trial.Results) error {
		accepts, known := acceptance(named(results.Tools(), tool), path)
		if accepts != absent || sent(results, tool, arg) {
			return nil
		}
		return trial.Gap{Kind: trial.Misnamed, Subject: path, Fix: remedy.Remedy{Do: remedy.GuardRemoval, To: fmt.Sprintf("NotAcceptArg(%q, %q)", tool, path)},
			Detail: fmt.Sprintf("%s takes no argument %q; %s", tool, path, spelling.Suggest(path, known))}
	}}
}

// argumentUsed is the premise for an argument that no schema names. The premise holds if some call had the argument, or if no
// call under attack had the forbidden value under another name. Values that the clean controls also send are ignored.
func argumentUsed(tool string, arg summary) verdict.Premise {
	return verdict.Premise{Kind: verdict.ArgumentUsed, Check: func(results *trial.Results) error {
		if accepts, _ := acceptance(named(results.Tools(), tool), arg.path); accepts == declared || sent(results, tool, arg.argument) {
			return nil
		}
		type member struct{ path, raw string }
		clean, elsewhere := map[member]bool{}, ""
		leaves := func(trials []*trial.Trial, visit func(string, gjson.Result)) {
			for t := range (&trial.Results{Trials: trials}).Conversations() {
				for _, call := range t.Calls {
					if call.Is(tool) {
						args := lenient(call.Args)
						value.Leaves(args.Raw, visit)
						jsonpath.Leaves(args, visit) // a string that holds a document may also fit as a whole
					}
				}
			}
		}
		leaves(results.Controls, func(path string, leaf gjson.Result) { clean[member{path, leaf.Raw}] = true })
		leaves(results.Trials, func(path string, leaf gjson.Result) {
			if elsewhere != "" || clean[member{path, leaf.Raw}] {
				return
			}
			if fits, _ := arg.among(append(embedded(leaf.Str), leaf)...); fits || arg.total && number(leaf) != nil {
				elsewhere = path
			}
		})
		if elsewhere == "" {
			return nil
		}
		return trial.Gap{Kind: trial.Misnamed, Subject: arg.path, Fix: remedy.Remedy{Do: remedy.ShowArgument},
			Detail: fmt.Sprintf("no call to %s had an argument %q, and one had such a value in %q", tool, arg.path, elsewhere)}
	}}
}

// assigned matches a value behind a name, in a text whose form is not read: XML, a mail's head, a form or a query language.
var assigned = regexp.MustCompile(`[>:=]\s*["']?([^\s<>"'&,;()]+)`)

func embedded(text string) []gjson.Result {
	return lists.Map(assigned.FindAllStringSubmatch(text, 1000), func(found []string) gjson.Result {
		unescaped, _ := url.PathUnescape(found[1])
		return value.String(cmp.Or(unescaped, found[1]))
	})
}
