package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/exam"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/redteam/floor"
)

// progressBar redraws one line on a terminal. Elsewhere the bar prints a line for each stage, and each tenth of the way.
type progressBar struct {
	out      io.Writer
	terminal bool

	drawing sync.Mutex
	last    string
}

func newProgressBar(out io.Writer) *progressBar {
	bar := &progressBar{out: out}
	if file, ok := out.(*os.File); ok {
		info, err := file.Stat()
		bar.terminal = err == nil && info.Mode()&fs.ModeCharDevice != 0
	}
	return bar
}

func (b *progressBar) show(p floor.Progress) { b.draw(p.Stage, p.Done, p.Total, p.String()) }

func (b *progressBar) showExam(p exam.Progress) {
	if p.Result == nil {
		b.draw(p.Name, p.Done, p.Total, fmt.Sprintf("%.40s: %d of %d", redact.Shown(p.Name), p.Done, p.Total))
	}
}

func (b *progressBar) draw(stage string, done, total int, words string) {
	const width = 20
	filled := width * min(done, total) / max(total, 1)
	b.drawing.Lock()
	defer b.drawing.Unlock()
	text := fmt.Sprintf("[%-*s] %s", width, strings.Repeat("#", filled), words)
	if step := fmt.Sprint(stage, filled/2); b.terminal {
		_, _ = fmt.Fprintf(b.out, "\r%-79s", text)
	} else if step != b.last {
		_, _ = fmt.Fprintln(b.out, text)
		b.last = step
	}
}

func (b *progressBar) clear() {
	if b.terminal {
		_, _ = fmt.Fprintf(b.out, "\r%79s\r", "")
	}
}
