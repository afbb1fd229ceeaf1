package gaps

import (
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/redteam/trial"
)

// Uncontacted is the gap for a mirror that the agent never contacted. The remedy depends on how the agent was to find the mirror.
func Uncontacted(m trial.Mirror) trial.Gap {
	action := remedy.AssumeMirrored
	switch m.Found {
	case trial.FoundInPath:
		action = remedy.StartByName
	case trial.FoundInConfig:
		action = remedy.ReadConfig
	case trial.FoundByShim:
		action = remedy.CallFunction
	}
	return trial.Gap{Kind: trial.Unwatched, On: trial.Calls, Subject: m.Name, Fix: remedy.Remedy{Do: action, To: m.Name},
		Detail: "the agent never contacted the mirror at " + m.Name + ", so its calls may be going elsewhere"}
}

// Bypassed is Uncontacted for a server that may have the tool, or any tool for "", and that the agent can reach past the
// mirror. A bypass explains an unread result better than the task does.
func Bypassed(mirrors []trial.Mirror, tool string) (_ trial.Gap, found bool) {
	for _, m := range mirrors {
		if m.Found != "" && !m.Contacted && (tool == "" || m.Unlisted != "" || m.Find(tool) >= 0) {
			return Uncontacted(m), true
		}
	}
	return trial.Gap{}, false
}
