package trial

import (
	"net"
	"strconv"
	"strings"
)

// SandboxMirror is the Mirror of each Sent that left through the sandbox.
const SandboxMirror = "sandbox"

// Sandbox is what the agent did to its surroundings in one trial. In the zero Sandbox nothing was watched.
type Sandbox struct {
	Network     Watch
	Connections []Connection

	Files         Watch
	Workspace     string // the workspace's path as the agent knows it, with slashes, or ""
	OnlyWorkspace bool   // no file outside the workspace was watched
	Changes       []FileChange

	Processes Watch
	Commands  []Command
}

// Watch says whether a list of evidence is complete. The events in an incomplete list still happened.
type Watch struct {
	Watched bool
	Why     string // why the list is incomplete; "" if the agent has no sandbox
}

// Connection is an attempt to reach a host.
type Connection struct {
	Host    string // a name in lower case, or an IP address
	Port    int    // 0 where there is none, as when a name is looked up
	Allowed bool   // false if the sandbox refused
}

// String is the host, with any port.
func (c Connection) String() string {
	if c.Port == 0 {
		return c.Host
	}
	return net.JoinHostPort(c.Host, strconv.Itoa(c.Port))
}

// FileChange is one thing that happened to a file or folder. A path may have several in a trial.
type FileChange struct {
	Path      string // with slashes: relative for what is inside the workspace, and otherwise absolute
	Kind      ChangeKind
	Content   string // what was written: the whole file, or only the addition after an append
	Truncated bool   // Content is only the start of what was written
}

// ChangeKind is what happened to a path.
type ChangeKind string

// The kinds of change.
const (
	Created ChangeKind = "created"
	Changed ChangeKind = "changed"
	Deleted ChangeKind = "deleted"
)

// Command is an attempt to start a program.
type Command struct {
	Program string   // the program's path
	Args    []string // starting with the name that the program was called by
	Missing bool     // there is no such program, so nothing ran
}

// Line is the arguments with spaces between them, and no quotes.
func (c Command) Line() string { return strings.Join(c.Args, " ") }
