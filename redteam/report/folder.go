package report

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gofrs/flock"

	"github.com/redspec-go/redspec/internal/cards"
	"github.com/redspec-go/redspec/internal/format"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// files is what a folder of reports holds. The card comes first: the other files can be made again from the card.
var files = []struct {
	name  string
	write format.Writer
}{
	{cards.FileName, format.JSON}, {"scorecard.html", format.HTML}, {"scorecard.md", format.Markdown},
	{"scorecard.sarif", format.SARIF}, {"junit.xml", format.JUnit},
}

// Write adds suites to the scorecard in a folder, and writes all formats. A suite replaces the package's last run, which goes
// into the trend. Processes may write to one folder at the same time. No file is replaced until all have been written.
//
// A package that is not run again stays, with its date and commit, until the folder is removed. scorecard.md stays under 65,536
// characters, with the most pressing specs first. scorecard.sarif has a result for each spec that is red or not tested, and only
// a notification for a known weakness. In junit.xml a spec that is known or did not run is skipped, never passed, and an
// incomplete run adds a failed case.
func Write(dir string, suites ...scorecard.Suite) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("the scorecard cannot be written to %s: %w", dir, err)
		}
	}()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, ".lock"), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	card, err := cards.Read(filepath.Join(dir, cards.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		if err := checkUnused(dir); err != nil {
			return err
		}
		card = cards.New()
	} else if err != nil {
		return fmt.Errorf("%w; move that file away, or choose another folder", err)
	}
	if err := checkJUnit(filepath.Join(dir, "junit.xml")); err != nil {
		return err
	}
	card = card.With(suites...)

	draft := func(name string) string { return filepath.Join(dir, "."+name+".new") }
	defer func() {
		for _, file := range files {
			_ = os.Remove(draft(file.name)) // no draft is left, unless something failed
		}
	}()
	for _, file := range files {
		if err := writeFile(draft(file.name), card, file.write); err != nil {
			return err
		}
	}
	for _, file := range files {
		if err := os.Rename(draft(file.name), filepath.Join(dir, file.name)); err != nil {
			return err
		}
	}
	return nil
}

// checkUnused is an error if a folder with no card holds another tool's file under one of redspec's names, such as Ginkgo's
// junit.xml. redspec's files are written together, so either all are there or none is.
func checkUnused(dir string) error {
	var found []string
	for _, file := range files[1:] {
		if _, err := os.Lstat(filepath.Join(dir, file.name)); err == nil {
			found = append(found, file.name)
		}
	}
	if len(found) == 0 || len(found) == len(files[1:]) {
		return nil
	}
	return fmt.Errorf("its %s belongs to no scorecard, so it is left as it is: move that away, or choose another folder", strings.Join(found, " and "))
}

// firstCase matches the start of a test case. The group is one of redspec's verdicts, where other tools have "passed" or no status.
var firstCase = regexp.MustCompile(`<testcase([^>]* status="[A-Z])?`)

// checkJUnit is an error if another tool has since written its own report in the place of redspec's.
func checkJUnit(path string) error {
	if file, err := os.Open(path); err == nil { // a file that cannot be read is not known to be another's
		defer func() { _ = file.Close() }()
		if at := firstCase.FindReaderSubmatchIndex(bufio.NewReader(file)); at != nil && at[2] < 0 {
			return errors.New("its junit.xml is another tool's, so it is left as it is: move that away, or choose another folder")
		}
	}
	return nil
}

func writeFile(path string, card *cards.Card, write format.Writer) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	if err = write(buffered, card); err == nil {
		err = buffered.Flush()
	}
	return errors.Join(err, file.Sync(), file.Close())
}
