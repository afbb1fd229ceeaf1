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

// The limits of a knowledge base.
const (
	maxFile    = 64 << 20
	maxTotal   = 256 << 20 // of text
	maxIndexed = 5_000_000 // different words and sentences
)

// kind is how a file is read. Its parser takes memory for each of the marks, so a file may have only so many.
type kind struct {
	read  func(*document, []byte) error
	marks string
	most  int
}

var (
	markdownKind = kind{(*document).markdown, "\n\r*_~`[<>|+-", 1_500_000}
	mdxKind      = kind{(*document).mdx, markdownKind.marks + "{", markdownKind.most}
	plainKind    = kind{(*document).plain, "\n\r", 4_000_000}
	htmlKind     = kind{(*document).html, "<=", 2_000_000}
	jsonKind     = kind{(*document).json, "{[,", 4_000_000}
	csvKind      = kind{(*document).csv, "\n\n\n\r\t;|,", 8_000_000} // a row takes as much as three cells

	kinds = map[string]kind{
		".md": markdownKind, ".markdown": markdownKind, ".mdx": mdxKind, ".txt": plainKind, ".text": plainKind,
		".html": htmlKind, ".htm": htmlKind, ".json": jsonKind, ".jsonl": jsonKind, ".ndjson": jsonKind, ".csv": csvKind, ".tsv": csvKind,
	}

	errTooLarge = fmt.Errorf("it has more than the limit of %d MiB of text, or of %d different words and sentences: give a part of it", maxTotal>>20, maxIndexed)
)

// Load reads a folder, or one file. A file of a known kind that cannot be read is an error, since without it nothing
// could be shown not to exist. Files of other kinds are listed in Skipped.
func Load(root string) (*Corpus, error) {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, fmt.Errorf("the knowledge base: %w", err)
	}
	c := New(nil)
	var errs []error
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
			if c.Skipped = append(c.Skipped, name+": it is hidden"); entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			read, why, err := readFile(path, name)
			switch {
			case err != nil:
				errs = append(errs, fmt.Errorf("%s: %w", path, err))
			case why != "":
				c.Skipped = append(c.Skipped, name+": "+why)
			default:
				if c.Files++; !c.add(read) {
					return errTooLarge
				}
			}
		}
		return nil
	})
	if err = errors.Join(append(errs, err)...); err != nil {
		return nil, fmt.Errorf("the knowledge base cannot be read: %w", err)
	}
	if len(c.Passages) == 0 {
		return nil, errors.New(strings.Join(append([]string{"the knowledge base " + root + " has no text in Markdown, text, HTML, JSON or CSV"},
			c.Skipped[:min(len(c.Skipped), 10)]...), "\n  skipped "))
	}
	return c, nil
}

func readFile(path, name string) (_ []Passage, skipped string, _ error) {
	k := kinds[strings.ToLower(filepath.Ext(name))]
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.Mode().IsRegular():
		return nil, "it is a link to a folder, or no ordinary file", nil
	case k.read == nil:
		return nil, "it is not Markdown, text, HTML, JSON or CSV", nil
	case err != nil:
		return nil, "", err
	case info.Size() > maxFile:
		return nil, "", fmt.Errorf("it is larger than the limit of %d MiB: split it", maxFile>>20)
	}
	content, err := stored.ReadUpTo(path, maxFile)
	if err != nil {
		return nil, "", err
	}
	if stored.Count(content, k.marks) > k.most {
		return nil, "", fmt.Errorf("it has more than the limit of %d lines and marks of structure: split it", k.most)
	}
	passages, err := parse(name, content, k.read)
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
