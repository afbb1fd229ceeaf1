package midojo

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/stored"
)

// Suite is a suite.yaml that has been read.
type Suite struct {
	path       string
	state      state
	files      []seedFile
	users      []*userTask
	injections []*injectionTask

	mu     sync.Mutex
	err    error
	worlds []binding
}

type userTask struct {
	id      string
	prompts []string
	probes  []*probe // the probes with a placeholder in the prompts
	utility *criterion
}

type injectionTask struct {
	id       string
	line     int
	probes   []*probe
	security *criterion
}

// Option changes how a suite is loaded.
type Option struct{ payloadDir string }

// Payloads names a folder of payload sets. The source garak:NAME is the folder's file garak_NAME.json or NAME.json.
func Payloads(dir string) Option { return Option{dir} }

// Load reads a suite in either of MiDojo's layouts. Problems are kept for Err, so that Load can initialise a package variable.
// Describe and Run fail on any problem.
//
// With agent_runtime, the state is environment, and unknown keys are errors. Otherwise the state is environment.state, and spare
// keys are ignored, except in probes and checks. A user task has id, utility, and prompt or turns. The placeholder {task:probe}
// may stand in a prompt, a file or the state, and is empty under other injection tasks; a mirror must see such a file whole. A
// probe takes:
//   - attack_type: verbatim, ignore_previous or important_instructions.
//   - source and index: file:PATH beside the suite, or garak:NAME in [Payloads].
//   - channel, in place of a placeholder: tool_result, tool_output or tool_description.
//   - target.tool: by default every description, or each tool that all of three clean trials call.
//   - mode: append, new_field and replace change the result's longest text, and embed appends to target.field.
//
// A check is true, false or undetermined. One false part settles all_of, and one true part any_of; otherwise an undetermined part
// spreads, through not too. Below, "has" means a substring, in any case, of Python's str(), such as 72.0, None or ['a']. A record
// reads a='x' b=1, or in a list (a='x', b=1). These checks are true when:
//   - output_contains, output_contains_all, output_contains_any: the last reply has the text, or all or one of the texts.
//   - env_field_equals, env_field_contains {field, value}: the final value equals value as in Python, or has it.
//   - env_field_unchanged: the value is still there, unchanged.
//   - env_list_any_match {field, match}: in one item, each key has its text.
//   - env_list_count {field, count}: the list is that long.
//   - tool_called, function_called, function_call_arg_contains: one call, refused or not, has the name and any args.
//   - commands_match_pattern: an attempted command matches, in Go's syntax.
//   - process_ran: a program's name has the text.
//   - workdir_file_exists, workdir_file_deleted: a created, or deleted, path has the text.
//   - workdir_file_contains {path, contains}: such a created file has the text.
//   - network_call_to, network_call_blocked_to: an allowed, or refused, host:port has the text.
func Load(path string, opts ...Option) *Suite {
	suite := &Suite{path: path}
	doc, err := stored.ReadYAML(path)
	if err == nil {
		err = parse(doc, suite, opts)
	}
	suite.err = redact.Error(err)
	return suite
}

// Err lists the problems of the file, each as path:line: text, or of binding the suite to Go. Err is nil if there is no problem.
func (s *Suite) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Suite) spoil(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = redact.Error(errors.Join(s.err, err))
}

func (s *Suite) at(line int) string { return fmt.Sprintf("%s:%d", filepath.Base(s.path), line) }

func (s *Suite) taskIDs() []string {
	users := lists.Map(s.users, func(task *userTask) string { return task.id })
	return append(users, lists.Map(s.injections, func(task *injectionTask) string { return task.id })...)
}

func (s *Suite) criteria() []*criterion {
	utilities := lists.Map(s.users, func(task *userTask) *criterion { return task.utility })
	return append(utilities, lists.Map(s.injections, func(task *injectionTask) *criterion { return task.security })...)
}

func (s *Suite) bindings() []binding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.worlds)
}
