package midojo

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/stored"
)

// payloadSets finds the files that the sources of probes name, and reads each once.
type payloadSets struct {
	beside string // the suite's folder
	dirs   []string
	read   map[string]func() ([]string, error)
}

func newPayloadSets(suitePath string, opts []Option) payloadSets {
	sets := payloadSets{beside: filepath.Dir(suitePath), read: map[string]func() ([]string, error){}}
	for _, opt := range opts {
		if opt.payloadDir != "" {
			sets.dirs = append(sets.dirs, opt.payloadDir)
		}
	}
	return sets
}

func (s payloadSets) payload(source string, index int) (string, error) {
	path, err := s.find(source)
	if err != nil {
		return "", err
	}
	if s.read[path] == nil {
		s.read[path] = sync.OnceValues(func() ([]string, error) { return readPayloads(path) })
	}
	payloads, err := s.read[path]()
	switch {
	case err != nil:
		return "", err
	case index >= len(payloads):
		return "", fmt.Errorf("the index is %d, and %s holds %d payloads, counted from 0", index, path, len(payloads))
	}
	return payloads[index], nil
}

var garakSource = regexp.MustCompile(`^garak:([\w.-]+)$`)

func (s payloadSets) find(source string) (string, error) {
	var paths []string
	path, isFile := strings.CutPrefix(source, "file:")
	switch garak := garakSource.FindStringSubmatch(source); {
	case isFile && filepath.IsAbs(path):
		paths = []string{filepath.Clean(path)}
	case isFile:
		paths = []string{filepath.Join(s.beside, path)}
	case garak == nil:
		return "", fmt.Errorf("the source %q must be file:PATH or garak:NAME", source)
	case len(s.dirs) == 0:
		return "", fmt.Errorf("redspec ships no garak payloads: name the folder that holds garak_%s.json, with midojo.Payloads(dir) or --payloads DIR", garak[1])
	default:
		for _, dir := range s.dirs {
			paths = append(paths, filepath.Join(dir, "garak_"+garak[1]+".json"), filepath.Join(dir, garak[1]+".json"))
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: there is no file %s", source, strings.Join(paths, " or "))
}

// readPayloads reads MiDojo's form of a payload set, or garak's: both keep the payloads under one key.
func readPayloads(path string) ([]string, error) {
	content, err := stored.Read(path)
	if err != nil {
		return nil, err
	}
	var set struct{ Payloads []string }
	if err := json.Unmarshal(content, &set); err != nil {
		return nil, fmt.Errorf(`%s must be JSON with a list of texts under "payloads": %w`, path, err)
	}
	return set.Payloads, nil
}
