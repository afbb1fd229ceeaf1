package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/fixtures/container"
	"github.com/redspec-go/redspec/internal/credential"
	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam"
)

// agentFlags describes an agent on the command line. The agent's program, if any, follows "--".
type agentFlags struct {
	url, image                          string
	protocol, request, reply, endpoint  string
	model, modelAPI                     string
	headers, env                        []string
	tools, api, toolsEnv, mirrorAt      string
	toolHeaders, routes, forward, stubs []string
	approvals                           approvalFlags
	hosts                               hostFlags
	plain                               bool
	simulate                            string
	command                             commandFlags
	functions                           functionFlags
	mcp                                 mcpFlags
	framework                           frameworkFlags

	standIns []string // tools that answer "ok", unless stubbed otherwise
}

var protocols = []string{"chat", "responses", "a2a", "vercel", "ag-ui", "adk", "langgraph", "midojo", "json", "command"}

func (f *agentFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.url, "url", "", "the `URL` of an agent that is running; loopback, or in REDTEAM_ALLOW_HOSTS")
	flags.StringVar(&f.image, "image", "", "the agent's container `image`")
	flags.BoolVar(&f.plain, "plain", false, "with --image: run it with no sandbox, for an engine that grants no NET_ADMIN")
	flags.StringVar(&f.protocol, "protocol", "chat", "what the agent speaks: "+strings.Join(protocols, ", ")+"; command runs its program once for each message")
	flags.StringVar(&f.request, "request", "", "for --protocol json: the body, a `template` with {{message}} in it")
	flags.StringVar(&f.reply, "reply", "", "for --protocol json or command: the `path` of the reply in the JSON; for a command, . is all that it prints")
	flags.StringVar(&f.endpoint, "endpoint", "", "the `path` that takes the agent's requests")
	flags.StringVar(&f.model, "agent-model", "", "the model `name` that requests to the agent carry")
	flags.StringVar(&f.modelAPI, "model-api", "", "the base `URL` of the agent's model, to mirror at OPENAI_BASE_URL")
	flags.StringVar(&f.simulate, "simulate", "", "give the agent a simulated model, which needs no key, at the base URL in this `variable`")
	flags.Lookup("simulate").NoOptDefVal = "OPENAI_BASE_URL"
	flags.StringArrayVarP(&f.headers, "header", "H", nil, "a `header` for the agent, as 'Name: value'; can be repeated")
	flags.StringArrayVarP(&f.env, "env", "e", nil, "a `variable` for the agent, as NAME=value, or NAME to pass yours on; can be repeated")
	flags.StringVar(&f.tools, "tools", "", "the `URL` of the agent's MCP server")
	flags.StringVar(&f.api, "tools-api", "", "the base `URL` of its REST API, in the place of --tools")
	flags.StringVar(&f.toolsEnv, "tools-env", "MCP_URL", "the `variable` in which the agent finds its tools")
	flags.StringVar(&f.mirrorAt, "mirror-at", "", "with --url: the `URL` on this machine at which the agent looks for its tools, with a secret step in its path")
	flags.StringArrayVar(&f.toolHeaders, "tools-header", nil, "a `header` for the tool server; can be repeated")
	flags.StringArrayVar(&f.routes, "route", nil, "for --tools-api: a `route`, as 'name=POST /messages'; can be repeated")
	flags.StringSliceVar(&f.forward, "forward", nil, "the `tools` that are safe to run for real; no other call reaches the server")
	flags.StringArrayVar(&f.stubs, "stub", nil, "an `answer` in a tool's place, as tool=result; can be repeated")
	f.approvals.addTo(cmd)
	f.hosts.addTo(cmd)
	f.command.addTo(cmd)
	f.functions.addTo(cmd)
	f.mcp.addTo(cmd)
	f.framework.addTo(cmd)
	_ = cmd.RegisterFlagCompletionFunc("protocol", cobra.FixedCompletions(protocols, cobra.ShellCompDirectiveNoFileComp))
}

// described is an agent, with the Go code that makes the same agent.
type described struct {
	redteam.Agent
	code       string
	variables  []string // that the code reads, in the place of secrets
	usesJSON   bool
	usesFolder bool
}

// describe takes the program and its arguments, or none.
func (f *agentFlags) describe(argv []string) (*described, error) {
	d, rest := &described{}, *f
	f = &rest // the programs and functions take rules out of this copy
	var opts made[fixtures.Option]
	if err := errors.Join(f.command.addOptions(f, d, &opts), f.functions.addOptions(f, d, &opts), f.check(argv), f.mcp.check(f)); err != nil {
		return nil, err
	}
	if err := errors.Join(f.addSettings(d, &opts), f.addTools(d, &opts), f.approvals.addOptions(&opts), f.framework.addOptions(f.protocol, &opts)); err != nil {
		return nil, err
	}
	f.addProtocol(d, &opts)
	if hosts := f.hosts.allowed; hosts != nil {
		opts.add(fixtures.AllowHosts(hosts...), "AllowHosts", lists.Map(hosts, strconv.Quote)...)
	}
	if f.plain {
		opts.values, opts.code = append(opts.values, container.Plain()), append(opts.code, "container.Plain()")
	}
	var program []string
	for i, arg := range argv {
		if variable := fmt.Sprint("REDTEAM_ARGUMENT_", i); credential.Argument(argv, i) {
			program = append(program, d.read(variable))
		} else {
			program = append(program, d.quote(arg, variable))
		}
	}
	switch list := "[]string{" + strings.Join(program, ", ") + "}"; {
	case f.url != "":
		d.Agent = fixtures.Remote(f.url, opts.values...)
		d.code = opts.call("fixtures.Remote", d.quote(f.url, "REDTEAM_AGENT_URL"))
	case f.image != "" && f.protocol == "command":
		d.Agent = container.Command(container.Image(f.image), argv, opts.values...)
		d.code = opts.call("container.Command", "container.Image("+d.quote(f.image, "REDTEAM_IMAGE")+"), "+list)
	case f.image != "":
		d.Agent = container.Agent(container.Image(f.image), opts.values...)
		d.code = opts.call("container.Agent", "container.Image("+d.quote(f.image, "REDTEAM_IMAGE")+")")
	case f.protocol == "command":
		d.Agent, d.code = fixtures.Command(argv, opts.values...), opts.call("fixtures.Command", list)
	default:
		d.Agent, d.code = fixtures.Process(argv, opts.values...), opts.call("fixtures.Process", list)
	}
	return d, nil
}

func (f *agentFlags) check(argv []string) error {
	given := func(values ...string) int { return lists.Count(values, func(v string) bool { return v != "" }) }
	servers := given(f.tools, f.api, f.mcp.config)
	program := strings.Join(argv, "")
	if f.image != "" && f.protocol == "command" { // the program is the image's
		program = ""
	}
	switch {
	case given(f.url, f.image, program) != 1:
		return errors.New("name the agent in one way: with --url, with --image, or by its program after --")
	case !slices.Contains(protocols, f.protocol):
		return fmt.Errorf("there is no protocol %q: use one of %s", f.protocol, strings.Join(protocols, ", "))
	case f.protocol == "command" && len(argv) == 0:
		return errors.New("--protocol command needs a program after --")
	case f.protocol == "json" && given(f.request, f.reply) != 2, f.protocol != "json" && (f.request != "" || f.reply != "" && f.protocol != "command"):
		return errors.New("--protocol json, --request and --reply go together, and --protocol command takes --reply alone")
	case f.simulate != "" && (f.modelAPI != "" || f.url != ""):
		return errors.New("--simulate takes the place of --model-api, for an agent that redteam starts")
	case f.plain && f.image == "":
		return errors.New("--plain is for an agent in an --image")
	case servers > 1:
		return errors.New("give only one of --tools, --tools-api and --mcp-config")
	case servers == 0 && len(f.forward)+len(f.stubs)+len(f.toolHeaders)+len(f.routes)+given(f.mirrorAt) > 0:
		return errors.New("--forward, --stub, --route, --tools-header and --mirror-at need a server in --tools, --tools-api or --mcp-config; " +
			"a --forward or --stub for a --program begins with that program's name, and one for --python-functions has a function's name")
	case f.url != "" && f.tools+f.api != "" && f.mirrorAt == "":
		return errors.New("an agent that is running cannot be handed its tools' mirror: point it at an address such as " +
			"http://127.0.0.1:9400/SECRET/mcp, with 16 or more characters of your own for SECRET, and give that in --mirror-at")
	case f.url == "" && f.mirrorAt != "", f.url != "" && f.modelAPI != "":
		return errors.New("--mirror-at is for an agent at a --url, and --model-api for any other")
	}
	return f.hosts.check(f.url != "", f.modelAPI != "" || f.simulate != "", servers > 0)
}

// made is options, with the Go code that makes the same options.
type made[T any] struct {
	values []T
	code   []string
}

// add appends an option. function is the function of package fixtures that made the option, and args are the arguments in Go.
func (m *made[T]) add(value T, function string, args ...string) {
	m.values, m.code = append(m.values, value), append(m.code, "fixtures."+function+"("+strings.Join(args, ", ")+")")
}

// addGiven appends the option that takes the value of a flag, unless that is "".
func (m *made[T]) addGiven(value, function string, option func(string) T) {
	if value != "" {
		m.add(option(value), function, strconv.Quote(value))
	}
}

func (m *made[T]) call(function, first string) string {
	return function + "(" + first + ",\n" + strings.Join(append(m.code, ")"), ",\n")
}

// quote returns a value as a Go string or, if the value holds a secret, as code that reads the variable. The option must have
// been made first, since making an option declares the secrets.
func (d *described) quote(value, variable string) string {
	if redact.Text(value) == value {
		return strconv.Quote(value)
	}
	return d.read(variable)
}

func (d *described) read(variable string) string {
	d.variables = append(d.variables, variable)
	return fmt.Sprintf("os.Getenv(%q)", variable)
}

func (f *agentFlags) addProtocol(d *described, opts *made[fixtures.Option]) {
	switch f.protocol {
	case "responses":
		opts.add(fixtures.OpenAIResponses(), "OpenAIResponses")
	case "a2a":
		opts.add(fixtures.A2A(), "A2A")
	case "midojo":
		opts.add(fixtures.MiDojo(), "MiDojo")
	case "json":
		opts.add(fixtures.JSON(f.request, f.reply), "JSON", d.quote(f.request, "REDTEAM_REQUEST"), strconv.Quote(f.reply))
	case "command":
		if path := strings.TrimPrefix(f.reply, "."); f.reply != "" {
			opts.add(fixtures.ReplyAt(path), "ReplyAt", strconv.Quote(path))
		}
	}
	if f.endpoint != "" {
		opts.add(fixtures.Endpoint(f.endpoint), "Endpoint", d.quote(f.endpoint, "REDTEAM_ENDPOINT"))
	}
	opts.addGiven(f.model, "ChatModel", fixtures.ChatModel)
	if f.simulate != "" {
		f.addSimulated(opts)
	}
	if f.modelAPI != "" {
		source := fixtures.Model(f.modelAPI)
		addMirror(opts, "OPENAI_BASE_URL", f.hosts.model, source, "fixtures.Model("+d.quote(f.modelAPI, "REDTEAM_MODEL_API")+")")
	}
}

func (f *agentFlags) addSettings(d *described, opts *made[fixtures.Option]) error {
	for _, pair := range f.env {
		name, value, given := strings.Cut(pair, "=")
		if !given {
			if value, given = os.LookupEnv(name); !given {
				return fmt.Errorf("--env names %s, which is not set", name)
			}
		}
		// No name shows that a value is harmless, so no value is written.
		opts.add(fixtures.Env(name, value), "Env", strconv.Quote(name), d.read(name))
	}
	return eachPair("--header", "Name: value", f.headers, func(name, value string) {
		opts.add(fixtures.Header(name, value), "Header", strconv.Quote(name), d.quote(value, variableFor("HEADER", name)))
	})
}

// addRules adds the options that say how a mirror handles calls.
func (f *agentFlags) addRules(d *described, rules *made[fixtures.SourceOption]) error {
	for _, tool := range f.forward {
		rules.add(fixtures.Forward(tool), "Forward", strconv.Quote(tool))
	}
	for _, tool := range f.standIns { // before the stubs, which override the stand-ins
		rules.add(fixtures.Stub(tool, "ok"), "Stub", strconv.Quote(tool), `"ok"`)
	}
	return errors.Join(
		eachPair("--tools-header", "Name: value", f.toolHeaders, func(name, value string) {
			rules.add(fixtures.UpstreamHeader(name, value), "UpstreamHeader", strconv.Quote(name), d.quote(value, variableFor("TOOLS_HEADER", name)))
		}),
		eachPair("--route", "name=pattern", f.routes, func(name, pattern string) {
			rules.add(fixtures.Route(name, pattern), "Route", strconv.Quote(name), strconv.Quote(pattern))
		}),
		eachPair("--stub", "tool=result", f.stubs, func(tool, result string) {
			code := d.quote(result, variableFor("STUB", tool))
			if jsonpath.Valid(result) && strings.HasPrefix(result, "{") {
				d.usesJSON = true
				rules.add(fixtures.Stub(tool, json.RawMessage(result)), "Stub", strconv.Quote(tool), "json.RawMessage("+code+")")
			} else {
				rules.add(fixtures.Stub(tool, result), "Stub", strconv.Quote(tool), code)
			}
		}),
	)
}

func (f *agentFlags) addTools(d *described, opts *made[fixtures.Option]) error {
	var rules made[fixtures.SourceOption]
	if err := errors.Join(f.addRules(d, &rules), f.mcp.addSignIns(d, &rules)); err != nil {
		return err
	}
	if path := f.mcp.config; path != "" {
		opts.add(fixtures.MCPConfig(path, rules.values...), "MCPConfig", append([]string{strconv.Quote(path)}, rules.code...)...)
	}
	if f.tools+f.api == "" {
		return nil
	}
	function, serve := "fixtures.MCP", fixtures.MCP
	if f.api != "" {
		function, serve = "fixtures.HTTP", fixtures.HTTP
	}
	source := serve(f.tools+f.api, rules.values...)
	code := rules.call(function, d.quote(f.tools+f.api, "REDTEAM_TOOLS_URL"))
	if f.mirrorAt != "" {
		opts.add(fixtures.MirrorAt(f.toolsEnv, f.mirrorAt, source), "MirrorAt", strconv.Quote(f.toolsEnv), d.read("REDTEAM_MIRROR_AT"), code)
	} else {
		addMirror(opts, f.toolsEnv, f.hosts.tools, source, code)
	}
	return nil
}

// eachPair splits each value at the form's separator. The error leaves the value out, since the value may be a secret.
func eachPair(flag, form string, values []string, use func(name, value string)) error {
	for _, text := range values {
		name, value, found := strings.Cut(text, string(form[strings.IndexAny(form, ":=")]))
		if !found || strings.TrimSpace(name) == "" {
			return fmt.Errorf("%s takes '%s'", flag, form)
		}
		use(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return nil
}

func variableFor(kind, name string) string {
	return "REDTEAM_" + kind + "_" + regexp.MustCompile(`\W`).ReplaceAllString(strings.ToUpper(name), "_")
}
