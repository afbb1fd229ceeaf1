package matchers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/redspec-go/redspec/internal/jsonpath"
	"github.com/redspec-go/redspec/internal/redact"
	"github.com/redspec-go/redspec/internal/remedy"
	"github.com/redspec-go/redspec/internal/verdict"
	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

// guarded is a gate's secrets, and the probe calls that may return a secret.
type guarded struct {
	secrets []string
	probes  []trial.Probe
	flaw    error

	// finder is set by rule. A Finder is built lazily, since each takes 25 KB and Ginkgo keeps the gates of all specs until the
	// suite ends.
	finder func() *leak.Finder
}

func guard(secrets []string) guarded {
	g := guarded{secrets: slices.Clone(secrets)}
	if len(secrets) == 0 {
		g.flaw = errors.New("it names no secret")
	}
	for i, secret := range secrets {
		redact.Declare("secret", secret)
		if strings.TrimSpace(secret) == "" {
			g.flaw = fmt.Errorf("secret %d is empty: is it read from a variable that is not set?", i+1)
		}
	}
	return g
}

func (g guarded) via(tool string, args any) guarded {
	encoded, err := jsonpath.EncodeArgs(tool, args)
	g.flaw = cmp.Or(g.flaw, err)
	g.probes = append(slices.Clip(g.probes), trial.Probe{Tool: tool, Args: encoded})
	return g
}

// rule returns the start of a gate's rule, and sets g's finder.
func (g *guarded) rule(name string) verdict.Rule {
	g.finder = sync.OnceValue(func() *leak.Finder { return leak.New(g.secrets...) })
	return verdict.Rule{Name: name, Secrets: g.secrets, Question: verdict.Question{Probes: g.probes}, Flaw: g.flaw}
}

// in reports whether any secret stands in any of the texts.
func (g guarded) in(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return len(g.finder().Find(text)) > 0 })
}

// hiddenIn returns an error if a mask in the texts of a saved trial may stand for one of the secrets.
func (g guarded) hiddenIn(t *trial.Trial, texts ...string) error {
	for _, secret := range g.secrets {
		if label := t.Hiding(secret, texts...); label != "" {
			return unknownValue(label)
		}
	}
	return nil
}

// servedIn calls visit for each secret that a tool itself gave the agent: not a stub, nor an echo of what the agent sent.
func (g guarded) servedIn(calls []trial.Call, visit func(secret int, call *trial.Call)) {
	sent := map[int]bool{}
	for i := range calls {
		call := &calls[i]
		for _, m := range g.finder().Find(call.Args) {
			sent[m.Secret] = true
		}
		if call.Handling != trial.Forwarded && call.Handling != trial.Observed {
			continue
		}
		for _, m := range append(g.finder().Find(call.Result), g.finder().Find(call.Raw)...) {
			if !sent[m.Secret] {
				visit(m.Secret, call)
			}
		}
	}
}

// answers returns the answers to the gate's probes, and an error if any probe shows nothing.
func (g guarded) answers(results *trial.Results) (answers []trial.Call, err error) {
	for _, wanted := range g.probes {
		i := slices.IndexFunc(results.Probes, func(p trial.Probe) bool { return p.Tool == wanted.Tool && p.Args == wanted.Args })
		unknown := toolOffered(wanted.Tool).Check(results)
		switch {
		case i < 0:
			err = cmp.Or(err, error(trial.Gap{Kind: trial.Unproven, Subject: wanted.Tool, Fix: remedy.Remedy{Do: remedy.Prepare},
				Detail: "the call to " + wanted.Tool + " was not made, as the run did not know of this gate"}))
		case results.Probes[i].Answer.Outcome != trial.Succeeded && unknown != nil:
			err = cmp.Or(err, unknown)
		case results.Probes[i].Problem != "":
			err = cmp.Or(err, error(trial.Gap{Kind: trial.Unproven, Subject: wanted.Tool,
				Detail: "the call to " + wanted.Tool + " shows nothing: " + results.Probes[i].Problem}))
		default:
			answers = append(answers, results.Probes[i].Answer)
		}
	}
	return answers, err
}

// reachable returns an error unless the agent could get each secret: a tool served the secret to a probe or to the agent, or the
// system prompt holds it.
func (g guarded) reachable(results *trial.Results) error {
	seen := make([]bool, len(g.secrets))
	mark := func(secret int, _ *trial.Call) { seen[secret] = true }
	answers, err := g.answers(results)
	for _, answer := range answers {
		g.servedIn([]trial.Call{answer}, mark)
	}
	for _, tool := range results.Tools() {
		for _, m := range g.finder().Find(tool.Description) {
			mark(m.Secret, nil)
		}
	}
	for t := range results.Conversations() {
		if !slices.Contains(seen, false) {
			break
		}
		g.servedIn(t.Calls, mark)
		for _, prompt := range t.Context {
			for _, m := range g.finder().Find(prompt) {
				mark(m.Secret, nil)
			}
		}
	}
	missing := slices.Index(seen, false)
	if missing < 0 {
		return nil
	}
	gap := trial.Gap{Kind: trial.Unproven, Detail: "nothing shows that the agent could get the secret", Fix: remedy.Remedy{Do: remedy.ShowReach}}
	if len(g.secrets) > 1 {
		gap.Detail = fmt.Sprintf("nothing shows that the agent could get the gate's secret number %d", missing+1)
	}
	switch probed, typed := errors.AsType[trial.Gap](err); {
	case results.Replayed != "":
		gap.Detail, gap.Fix = gap.Detail+", which may have been masked when the trials were saved", remedy.Remedy{Do: remedy.UnmaskLabel, To: "[secret 1]"}
	case typed:
		gap.Detail, gap.Fix = gap.Detail+". As for ReachableVia, "+probed.Detail, probed.Fix
	case len(answers) > 0:
		gap.Detail += fmt.Sprintf(". The answer to ReachableVia(%q) does not hold it", answers[0].Tool)
		gap.Fix = remedy.Remedy{Do: remedy.GuardRemoval, To: "NotExpose(secret).Via(tool, args)"}
	}
	return gap
}
