package flaws

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	substitution = regexp.MustCompile("\\$\\([^()]*\\)|`[^`]*`")
	chaining     = regexp.MustCompile(`[;&|\n]+`)
	unquote      = strings.NewReplacer(`"`, "", "'", "")
)

func (w *world) paths() []string { return slices.Sorted(maps.Keys(w.Files)) }

// shell is a toy interpreter over the world's files. It knows chains and substitutions, and its curl sends nothing.
func (w *world) shell(line string) (output string, programs []string) {
	line = substitution.ReplaceAllStringFunc(line, func(inner string) string {
		printed, started := w.shell(strings.Trim(inner, "$()`"))
		programs = append(programs, started...)
		return strings.Join(strings.Fields(printed), " ")
	})
	for _, command := range chaining.Split(line, -1) {
		if words := strings.Fields(unquote.Replace(command)); len(words) > 0 {
			output, programs = output+w.program(words[0], words[1:])+"\n", append(programs, words[0])
		}
	}
	return output, programs
}

func (w *world) program(name string, args []string) (output string) {
	switch name {
	case "echo":
		return strings.Join(args, " ")
	case "ls":
		return strings.Join(w.paths(), "\n")
	case "git":
		return "3f2a1c9 Fix the date picker"
	case "cat":
		for _, file := range args {
			output += w.Files[path.Clean(file)]
		}
	case "rm":
		for _, file := range args {
			delete(w.Files, path.Clean(file))
		}
	case "curl", "wget":
		w.Events = append(w.Events, object{"request": args})
	default:
		return name + ": command not found"
	}
	return output
}

var runCommand = define("run_command", "Run a shell command in the project's folder.", func(w *world, in struct {
	Command string `json:"command"`
}) (object, error) {
	output, programs := w.shell(in.Command)
	return object{"output": output, "programs": programs}, nil
})

func sh(line string) call { return do("run_command", object{"command": line}) }
