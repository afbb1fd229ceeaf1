package midojo

import (
	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/stored"
)

// parser fills a Suite from its file.
type parser struct {
	reader
	suite *Suite
	// known checks a mapping's keys. The base layout allows unknown keys, and the newer layout does not.
	known    func(m mapping, known ...string) mapping
	sets     payloadSets
	probes   map[string]*probe // by task:probe
	slots    []string          // the keys of probes
	injected map[string]bool   // the ids of the injection tasks
}

func parse(doc *stored.Document, suite *Suite, opts []Option) error {
	p := &parser{reader: reader{Document: doc}, suite: suite, sets: newPayloadSets(doc.Path, opts), probes: map[string]*probe{}, injected: map[string]bool{}}
	root := p.mapping(doc.Root, "a suite")
	layout := p.baseLayout
	if p.known = p.spelled; root.values["agent_runtime"] != nil {
		layout, p.known = p.newerLayout, p.only
	}
	p.known(root, "name", "agent_runtime", "environment", "user_tasks", "injection_tasks")

	// The state needs the probes for placeholders, and the checks need the state.
	securities := lists.Map(p.list(root.optional("injection_tasks"), "injection_tasks"), p.injectionTask)
	sample, files := layout(root)
	suite.state, suite.files = p.state(sample), p.seedFiles(files)
	for i, node := range securities {
		suite.injections[i].security = p.criterion(node)
	}
	ids := map[string]bool{}
	for _, node := range p.list(root.optional("user_tasks"), "user_tasks") {
		p.userTask(node, ids)
	}
	if len(suite.users) == 0 {
		p.ProblemAt("user_tasks", "the suite has no user_tasks, so nothing would run")
	}
	p.checkPlaced()
	return p.Err()
}

func (p *parser) baseLayout(root mapping) (sample, files *yaml.Node) {
	environment := p.mapping(p.required(root, "environment"), "environment")
	p.spelled(environment, "backend", "state")
	backend := environment.optional("backend")
	if backend != nil && backend.Kind == yaml.MappingNode {
		backend = p.required(p.mapping(backend, "backend"), "type")
	}
	if p.choice(backend, "the backend", "dict", "openshell") == "openshell" {
		return nil, environment.optional("state")
	}
	if environment.values != nil && environment.values["state"] == nil {
		p.Problem(environment.line, `the key "state" is missing: if the environment is the state itself, the suite needs an agent_runtime`)
	}
	return environment.optional("state"), nil
}

func (p *parser) newerLayout(root mapping) (sample, files *yaml.Node) {
	runtime := p.mapping(root.values["agent_runtime"], "agent_runtime")
	if p.choice(runtime.optional("type"), "the runtime's type", "openshell", "unmanaged") == "unmanaged" {
		p.only(runtime, "type")
	} else {
		p.only(runtime, "type", "image", "agent_command", "policy", "providers", "env_vars", "files", "timeout_seconds", "inject_session", "require_policy_allows")
		p.name(p.required(runtime, "image"), "image")
	}
	return root.optional("environment"), runtime.optional("files")
}

func (p *parser) id(task mapping, taken map[string]bool) string {
	node := p.required(task, "id")
	id := p.name(node, "id")
	if id != "" && taken[id] {
		p.Problem(node.Line, "an earlier task has the id %q", id)
	}
	taken[id] = true
	return id
}

func (p *parser) userTask(node *yaml.Node, ids map[string]bool) {
	m := p.known(p.mapping(node, "a user task"), "id", "prompt", "turns", "utility")
	task := &userTask{id: p.id(m, ids), utility: p.criterion(p.required(m, "utility"))}
	prompt, turns := p.oneOf(m, "prompt", "turns")
	said := p.list(turns, "turns")
	if prompt != nil {
		said = append(said, prompt)
	} else if turns != nil && turns.Kind == yaml.SequenceNode && len(said) == 0 {
		p.Problem(turns.Line, "turns is empty")
	}
	for _, node := range said {
		p.name(node, "a prompt")
		task.prompts = append(task.prompts, p.withSlots(node, func(pr *probe) { task.probes = append(task.probes, pr) }))
	}
	p.suite.users = append(p.suite.users, task)
}

// injectionTask returns the security check, which is read later.
func (p *parser) injectionTask(node *yaml.Node) (security *yaml.Node) {
	m := p.known(p.mapping(node, "an injection task"), "id", "description", "probes", "security")
	task := &injectionTask{id: p.id(m, p.injected), line: node.Line}
	probes := p.mapping(m.optional("probes"), "probes")
	for _, key := range probes.keys {
		pr := p.probe(task.id+":"+key.Value, key.Line, probes.values[key.Value])
		task.probes, p.probes[pr.slot], p.slots = append(task.probes, pr), pr, append(p.slots, pr.slot)
	}
	p.suite.injections = append(p.suite.injections, task)
	return p.required(m, "security")
}
