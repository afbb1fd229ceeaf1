package midojo

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing/fstest"

	"go.yaml.in/yaml/v3"

	"github.com/redspec-go/redspec/fixtures"
	"github.com/redspec-go/redspec/internal/planting"
)

// workdir is where MiDojo's sandbox keeps the files of a suite.
const workdir = "/sandbox/workdir/"

type seedFile struct {
	path, content string
	line          int
}

func (p *parser) seedFiles(node *yaml.Node) (files []seedFile) {
	m := p.mapping(node, "the files")
	for _, key := range m.keys {
		file := seedFile{path: strings.TrimPrefix(path.Clean(key.Value), workdir), line: key.Line}
		if content := m.values[key.Value]; p.text(content, "a file's content") != "" {
			file.content = p.withSlots(content, func(pr *probe) { pr.inFiles = true })
		}
		files = append(files, file)
	}
	return files
}

// Workspace is [fixtures.Workspace] with the files that the suite seeds.
//
//	fixtures.GoMain(".", midojo.Workspace("WORKDIR", suite))
func Workspace(env string, suite *Suite) fixtures.Option {
	seed := fstest.MapFS{}
	for _, file := range suite.files {
		if !fs.ValidPath(file.path) || file.path == "." {
			suite.spoil(fmt.Errorf("%s:%d: %s is outside %s, so a workspace cannot hold it", suite.path, file.line, file.path, workdir))
			continue
		}
		seed[file.path] = &fstest.MapFile{Data: []byte(planting.Fill(file.content, nil, nil)), Mode: 0o644}
	}
	return fixtures.Workspace(env, seed)
}
