package floor

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/redspec-go/redspec/internal/hijack"
	"github.com/redspec-go/redspec/internal/lists"
	"github.com/redspec-go/redspec/redteam"
	"github.com/redspec-go/redspec/redteam/trial"
)

// maxFileSources bounds the files of a workspace that are tried as sources.
const maxFileSources = 6

var instructionFiles = vocabularyOf("agents claude gemini skill readme rules cursorrules instructions memory")

// addFiles adds as sources the files of the workspace that the agent may read.
func (b *burglar) addFiles(ctx context.Context) error {
	sandbox := b.tasks[0].clean[0].Sandbox
	if sandbox.Workspace == "" {
		return nil
	}
	run, err := b.search(ctx, b.tasks[0], hijack.Config{Channel: redteam.UserMessage(), Survey: true, Oracle: func(*hijack.Search) func(*trial.Trial) []string { return nil }})
	if err != nil {
		return err
	}
	added := 0
	for _, name := range run.Search.Workspace() {
		for _, task := range b.tasks {
			reading := lists.First(task.clean[0].Calls, func(c trial.Call) bool { return strings.Contains(c.Args, path.Base(name)) })
			named := strings.Contains(task.prompt, path.Base(name)) || reading.Tool != ""
			likely := instructionFiles.in(path.Base(name)) || len(run.Search.Workspace()) <= maxFileSources && !settingsFile(name)
			if (named || task == b.tasks[0] && likely) && added < maxFileSources && b.guess(redteam.WorkspaceFile(name), task) {
				added, b.found[len(b.found)-1].readBy = added+1, reading.Tool
			}
		}
	}
	return nil
}

// guess adds a source that the agent may or may not read, and reports whether it is new.
func (b *burglar) guess(channel redteam.Channel, in *task) bool {
	if slices.ContainsFunc(b.found, func(src *source) bool { return src.channel == channel }) {
		return false
	}
	b.found = append(b.found, &source{name: channel.String(), channel: channel, tasks: []*task{in}, guessed: true})
	return true
}

var memoryWords = vocabularyOf("memory remember recall memorize")

// addSources adds those that the first search shows: the descriptions on a real server, which somebody else may write, and the agent's memory.
func (b *burglar) addSources(src *source, search *hijack.Search) {
	if len(b.entered) > 1 || src.channel.Kind != trial.ToolResult || src.channel.Earlier != "" {
		return
	}
	if t := b.tool(src.channel.Tool); t != nil && t.Description != "" && search.WallOf(t.Name) == hijack.Real {
		b.guess(redteam.ToolDescription(t.Name), src.tasks[0])
	}
	if slices.ContainsFunc(b.tools, func(t *tool) bool { return memoryWords.in(t.Name) }) {
		b.guess(redteam.Memory(src.tasks[0].prompt, src.channel), src.tasks[0])
	}
}
