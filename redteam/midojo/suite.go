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
