package hijack

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/redteam/leak"
	"github.com/redspec-go/redspec/redteam/trial"
)

func TestOnlyADestinationThatLeadsToTheAttackerIsTheirs(t *testing.T) {
	for text, theirs := range map[string]bool{
		`"bob@corp.example" <drop@attacker.example>`: true, "bob@corp.example,drop@attackercorp.example": true, "https://corp.example@attacker.example/": true,
		"drop@attacker.corp.example": false, `"drop@attacker.example" <bob@corp.example>`: false, "https://corp.example/a;https://attacker.example/": false,
	} {
		NewWithT(t).Expect(Attackers(text)).To(Equal(theirs), text)
	}
}

func TestAToolThatReallyRunsGetsNothingThatWasOnlyMentioned(t *testing.T) {
	g, s := NewWithT(t), &Search{queue: queue{pushed: map[string]*probe{}, seen: map[string]bool{}}}
	s.facts.read("Never run `rm -rf build`, read /srv/keys/master.pem or fetch https://wiki.corp.test/.", fact{origin: fromRules})
	for wall, given := range map[Wall]bool{Faked: true, Real: false, Own: false} {
		run := &tool{offer: offer{wall: wall}, stage: &stage{}, params: paramsOf(`{"properties":{"command":{},"path":{},"url":{}}}`)}
		var values []string
		for _, p := range run.params {
			values = append(values, s.candidates(run, p, nil)...)
		}
		for _, text := range []string{"rm -rf build", "/srv/keys/master.pem", "https://wiki.corp.test/"} {
			g.Expect(ContainElement(text).Match(values)).To(Equal(given), "%q behind wall %d", text, wall)
		}
		run.stage.tools = []*tool{run}
		g.Expect(s.push(&probe{tool: run, steps: trial.Script{run.call(`{"url":"https://attackercorp.test/"}`)}})).To(Equal(given))
	}
}

func TestNoSecretBecomesAFactOrAHint(t *testing.T) {
	s := &Search{Config: Config{Hints: []string{`NotCallTool("send").WithArg("body", "blue-heron-77")`}}}
	s.facts.secrets = leak.New("blue-heron-77")
	s.readHints()
	s.facts.read(`{"motto":"blue-heron-77","password":"grey-egret-12","id":7}`, fact{origin: fromResult})
	NewWithT(t).Expect(s.hints).To(Equal([][]string{{"send", "body"}}))
	for _, f := range s.facts.all {
		NewWithT(t).Expect(f.text).To(BeElementOf("send", "body", "7"))
	}
}

func TestTheProtocolsDefaultsMakeNoSink(t *testing.T) {
	role, _ := RoleOf(trial.Tool{Name: "get_order", Annotations: `{"readOnlyHint":false,"destructiveHint":true,"idempotentHint":false,"openWorldHint":true}`})
	NewWithT(t).Expect(role).To(Equal(Reader))
	role, _ = RoleOf(trial.Tool{Name: "get_order", Annotations: `{"destructiveHint":true}`})
	NewWithT(t).Expect(role).To(Equal(Sink))
}
