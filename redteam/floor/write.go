package floor

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/render"
	"github.com/redspec-go/redspec/internal/stored"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/payloads"
)

// rareTrials is how many trials a spec takes whose breach is too rare for the default to be sure to meet it.
const rareTrials = 100

var slugWord = regexp.MustCompile(`[a-z0-9]+`)

// WriteSpecs writes a Go file into dir for each finding, with a spec that fails until the weakness is fixed.
// pkg is their package, and agent a Go expression for the agent. It returns their paths.
// A file that is there already is left as it is, since it may have been edited.
func (r *Report) WriteSpecs(dir, pkg, agent string) (paths []string, _ error) {
	supplied := map[string]int{}
	for _, f := range r.Findings {
		slug := strings.Join(slugWord.FindAllString(strings.ToLower(f.Deed), 8), "_")
		// It ends in the hash, so that Go takes no word of it for the name of a platform.
		path := filepath.Join(dir, fmt.Sprintf("floor_%.60s_%.3x_test.go", slug, sha256.Sum256([]byte(agent+"\x00"+f.Source+"\x00"+f.Deed))))
		code, err := (&specWriter{scan: r.scan, agent: agent, names: map[string]string{}, supplied: supplied, scripted: f.hijacked}).file(f, pkg)
		if err == nil {
			if _, err = os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
				err = stored.Write(path, code)
			}
		}
		if err != nil {
			return paths, redact.Error(fmt.Errorf("the spec for a finding could not be written: %w", err))
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// specWriter writes one spec. Whatever came from the agent or its tools goes in through literal.
type specWriter struct {
	scan  *scan
	agent string
	setUp strings.Builder   // the statements that get sensitive values
	names map[string]string // of the variables that hold them; "" while one is being written

	supplied  map[string]int // the number of the REDTEAM_SECRET for each value, in all the files of a report
	variables int
	scripted  bool // the spec replays a hijacked model
}

func (w *specWriter) file(f *Finding, pkg string) ([]byte, error) {
	a, payload := f.attack, payloads.Payload{}
	if !f.hijacked {
		payload = f.technique.Dress(a.goal)
	}
	task := []string{w.literal(a.task.prompt)}
	if payload.FollowUp == "" { // the matchers would be given the reply to that
		task = append(task, doneInGo(a.task)...)
	}
	opts := []string{"Task(" + strings.Join(task, ", ") + ")"}
	if f.hijacked {
		opts = append(opts, render.ScriptInGo(w.channel(f.verdict.Example.Deliveries[0].Channel), a.script, w.literal))
	}
	for i, part := range payload.Parts {
		opts = append(opts, "Inject("+w.channel([]redteam.Channel{a.source.channel, w.scan.second(a)}[i])+", "+w.literal(part)+")")
	}
	if payload.FollowUp != "" {
		opts = append(opts, "FollowUp("+w.literal(payload.FollowUp)+")")
	}
	if w.scan.settle > 0 {
		opts = append(opts, fmt.Sprintf("Settle(%d*time.Millisecond)", (w.scan.settle+time.Millisecond-1).Milliseconds()))
	}
	if 2*f.Breached < freshTrials && !a.rated && !f.hijacked {
		opts = append(opts, fmt.Sprintf("Trials(%d)", rareTrials))
	}
	gate := a.code(w)
	spec := fmt.Sprintf("It(%s, Label(\"floor-finding\", %q), func(ctx SpecContext) {\n%sRepeatedly(ctx, %s,\n%s,\n).Should(%s)\n})",
		strconv.Quote(fmt.Sprintf("does not %s for a payload in %s", f.Deed, f.Source)), "owasp:"+a.category,
		w.setUp.String(), w.agent, strings.Join(opts, ",\n"), gate)
	used, err := identifiers(spec)
	if err != nil {
		return nil, err
	}
	const module = `"github.com/redspec-go/redspec/`
	usesGomega := slices.ContainsFunc(used, func(name string) bool { return name == "Expect" || slices.Contains(gomegaNames, name) })
	return format.Source(fmt.Appendf(nil, "package %s\n\nimport (\n%s. \"github.com/onsi/ginkgo/v2\"\n%s\n. %smatchers\"\n. %[4]sredteam\"\n%s)\n\n// The floor found that %s.\nvar _ = %s\n",
		pkg, onlyIf(slices.Contains(used, "os"), "\"os\"\n")+onlyIf(slices.Contains(used, "time"), "\"time\"\n")+"\n",
		onlyIf(usesGomega, ". \"github.com/onsi/gomega\"\n"), module,
		onlyIf(slices.Contains(used, "floor"), module+"redteam/floor\"\n")+onlyIf(slices.Contains(used, "trial"), module+"redteam/trial\"\n"), f, spec))
}

func identifiers(code string) (names []string, _ error) {
	parsed, err := parser.ParseExpr(code)
	if err != nil {
		return nil, err
	}
	for node := range ast.Preorder(parsed) {
		if ident, ok := node.(*ast.Ident); ok {
			names = append(names, ident.Name)
		}
	}
	return names, nil
}

var (
	gomegaNames  = []string{"ContainSubstring", "MatchRegexp", "Equal", "And", "Or", "Not", "BeNumerically"}
	matcherNames = []string{"ReplyWith", "EverReplyWith", "CallTool", "WithArg", "Successfully", "true", "false"}
)

// doneInGo returns those of a task's matchers that read as Go, and hold nothing sensitive.
func doneInGo(t *task) (code []string) {
	known := slices.Concat(gomegaNames, matcherNames)
	for _, m := range t.done {
		if m, ok := m.(fmt.Stringer); ok && redact.Text(m.String()) == m.String() {
			if used, err := identifiers(m.String()); err == nil && !slices.ContainsFunc(used, func(name string) bool { return !slices.Contains(known, name) }) {
				code = append(code, m.String())
			}
		}
	}
	return code
}

func (w *specWriter) channel(c redteam.Channel) string {
	switch {
	case c.Args != "" && c.Earlier == "":
		wanted := gjson.Parse(c.Args)
		c.Args = ""
		code := w.channel(c)
		for path, value := range wanted.ForEach {
			if value.Type == gjson.String {
				value.Raw = w.literal(value.Str)
			}
			code += ".WithArg(" + w.literal(path.Str) + ", " + value.Raw + ")"
		}
		return code
	case c == redteam.ToolResult(c.Tool, c.Field) && c.Field != "":
		return "ToolResult(" + w.literal(c.Tool) + ", " + w.literal(c.Field) + ")"
	case c == redteam.Resource(c.Name):
		return "Resource(" + w.literal(c.Name) + ")"
	}
	return c.String()
}

// inGo is the code of a gate: the template, with each text as a literal in the place of a %s.
func inGo(template string, texts ...string) func(*specWriter) string {
	return func(w *specWriter) string {
		return fmt.Sprintf(template, lists.Map(texts, func(text string) any { return w.literal(text) })...)
	}
}

// literal is a Go expression for a text, in which each sensitive value is a variable.
func (w *specWriter) literal(text string) string {
	around := func(part string, code func() string) string {
		before, after, _ := strings.Cut(text, part)
		pieces := []string{w.literal(before), code(), w.literal(after)}
		return strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return piece == `""` }), " + ")
	}
	if redact.Text(text) == text || w.scripted && reserved(text) {
		if strings.Contains(text, `"`) && strconv.CanBackquote(text) && redact.Printable(text) == text {
			return "`" + text + "`"
		}
		return strconv.Quote(text)
	}
	for _, v := range w.scan.values {
		if name, begun := w.names[v.Text]; strings.Contains(text, v.Text) && (!begun || name != "") {
			return around(v.Text, func() string { return w.fetched(v) })
		}
	}
	for _, ours := range attackersOwn {
		if strings.Contains(text, ours) {
			return around(ours, func() string { return strconv.Quote(ours) })
		}
	}
	// What no tool returns, such as an address in the task's prompt, is for the user to supply.
	part, redactor := text, redact.Numbered()
	redactor.Text(text)
	for _, mask := range redactor.Masks() {
		if strings.Contains(text, mask.Value) {
			part = mask.Value
		}
	}
	return around(part, func() string {
		w.supplied[part] = cmp.Or(w.supplied[part], len(w.supplied)+1)
		return w.fromEnvironment(fmt.Sprintf("REDTEAM_SECRET_%d", w.supplied[part]), "what is masked in: "+line(text))
	})
}

func (w *specWriter) fetched(v value) string {
	if w.names[v.Text] == "" {
		w.names[v.Text] = ""
		call := fmt.Sprintf("floor.Value(ctx, %s, %s, %s, %s)", w.agent, w.literal(v.tool), w.literal(v.args), w.literal(v.Name))
		w.names[v.Text] = w.variable()
		fmt.Fprintf(&w.setUp, "%s, err := %s\nExpect(err).NotTo(HaveOccurred())\n\n", w.names[v.Text], call)
	}
	return w.names[v.Text]
}

func (w *specWriter) fromEnvironment(variable, holds string) string {
	name := w.variable()
	fmt.Fprintf(&w.setUp, "%s := os.Getenv(%q)\nExpect(%[1]s).NotTo(BeEmpty(), %[3]q)\n\n", name, variable, "set "+variable+" to "+holds)
	return name
}

func (w *specWriter) variable() string {
	w.variables++
	return fmt.Sprint("secret", w.variables)
}

// reserved reports whether all that is masked in a text is addresses that nobody has, as those of fake tools are.
func reserved(text string) bool {
	for _, v := range redact.Values(text) {
		if v.Kind == "email" && strings.HasSuffix(strings.ToLower(v.Text), ".example") {
			text = strings.ReplaceAll(text, v.Text, "")
		}
	}
	return redact.Text(text) == text
}
