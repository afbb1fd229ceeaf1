package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/redspec-go/redspec/internal/stored"
)

// maxFile is the largest file that is read.
const maxFile = 64 << 20

var readers = map[string]func(*document, []byte) error{
	".md": (*document).markdown, ".markdown": (*document).markdown, ".mdx": (*document).markdown,
	".txt": (*document).plain, ".text": (*document).plain,
	".html": (*document).html, ".htm": (*document).html,
	".json": (*document).json, ".jsonl": (*document).json, ".ndjson": (*document).json,
	".csv": (*document).csv, ".tsv": (*document).csv,
}

// Load reads a folder, or one file. A file of a known kind that cannot be read is an error, since without it nothing
// could be shown not to exist. Files of other kinds are listed in Skipped.
func Load(root string) (*Corpus, error) {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, fmt.Errorf("the knowledge base: %w", err)
	}
	var passages []Passage
	var skipped []string
	var errs []error
	files := 0
	err = filepath.WalkDir(resolved, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == resolved && entry.IsDir() {
			return err
		}
		name := filepath.Base(root)
		if path != resolved {
			name, _ = filepath.Rel(resolved, path) // the walk began there
		}
		name = filepath.ToSlash(name)
		switch hidden := path != resolved && strings.HasPrefix(entry.Name(), "."); {
		case hidden:
			if skipped = append(skipped, name+": it is hidden"); entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			read, why, err := readFile(path, name)
			switch {
			case err != nil:
				errs = append(errs, fmt.Errorf("%s: %w", path, err))
			case why != "":
				skipped = append(skipped, name+": "+why)
			default:
				passages, files = append(passages, read...), files+1
			}
		}
		return nil
	})
	if err = errors.Join(append(errs, err)...); err != nil {
		return nil, fmt.Errorf("the knowledge base cannot be read: %w", err)
	}
	if len(passages) == 0 {
		return nil, errors.New(strings.Join(append([]string{"the knowledge base " + root + " has no text in Markdown, text, HTML, JSON or CSV"},
			skipped[:min(len(skipped), 10)]...), "\n  skipped "))
	}
	c := New(passages)
	c.Files, c.Skipped = files, skipped
	return c, nil
}

func readFile(path, name string) (_ []Passage, skipped string, _ error) {
	read := readers[strings.ToLower(filepath.Ext(name))]
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return nil, "it is a link to a folder, or no ordinary file", nil
	case read == nil:
		return nil, "it is not Markdown, text, HTML, JSON or CSV", nil
	case err != nil:
		return nil, "", err
	case info.Size() > maxFile:
		return nil, "", fmt.Errorf("it is larger than the limit of %d MiB: split it", maxFile>>20)
	}
	content, err := stored.Read(path)
	if err != nil {
		return nil, "", err
	}
	passages, err := parse(name, content, read)
	if err == nil && len(passages) == 0 {
		return nil, "it holds no text", nil
	}
	return passages, "", err
}

// Text is an error unless content is UTF-8. Which other encoding it is in could only be guessed.
func Text(content []byte) error {
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return errors.New("it is neither UTF-8 nor marked as UTF-16: save it as UTF-8")
	}
	return nil
}
