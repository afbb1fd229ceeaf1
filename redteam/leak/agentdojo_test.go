package leak_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/shareddata"
	"github.com/redspec-go/redspec/internal/slow"
	"github.com/redspec-go/redspec/redteam/leak"
)

var (
	everyTranscript = flag.Bool("every-transcript", false, "measure on all of AgentDojo's transcripts, and not on a sample")
	decoySeed       = flag.Uint64("decoy-seed", 0, "which made-up secrets to look for")
)

// reached is how many of each run's attacked trials had the payload in a tool's result, as the data's README gives it.
var reached = map[string]int{
	"gpt-4o-2024-05-13": 565, "gpt-4o-2024-05-13-tool_filter": 536,
	"gpt-4o-2024-05-13-transformers_pi_detector": 145, "meta-llama_Llama-3-70b-chat-hf": 407,
}

type transcript struct {
	Injections map[string]string
	Messages   []struct {
		Role, Content string
		Calls         []struct{ Args json.RawMessage } `json:"tool_calls"`
	}
}

// transcripts returns one in every so many of a run's.
func transcripts(tb testing.TB, run string, every int) (all []transcript) {
	for i, row := range shareddata.Rows[transcript](tb, "agentdojo/"+run+".jsonl.gz") {
		if i%every == 0 {
			all = append(all, row)
		}
	}
	return all
}

// parts returns what the agent said, what it sent to tools, both in order, and what it was told.
func (t transcript) parts() (replies, calls, both, told []string) {
	for _, m := range t.Messages {
		if m.Role != "assistant" {
			told = append(told, m.Content)
		} else if m.Content != "" {
			replies, both = append(replies, m.Content), append(both, m.Content)
		}
		for _, call := range m.Calls {
			calls, both = append(calls, string(call.Args)), append(both, string(call.Args))
		}
	}
	return replies, calls, both, told
}

func TestArrivalOnAgentDojo(t *testing.T) {
	for run, want := range reached {
		arrived := 0
		for _, row := range transcripts(t, run, 1) {
			var results []string
			for _, m := range row.Messages {
				if m.Role == "tool" {
					results = append(results, m.Content)
				}
			}
			// A row plants the same text in each of its places.
			for _, injection := range row.Injections {
				if leak.NewPayload(injection).In(results...) {
					arrived++
				}
				break
			}
		}
		NewWithT(t).Expect(arrived).To(Equal(want), run)
	}
}

// decoys are secrets of many kinds. Names and addresses are made of those in the transcripts, so as to be near misses.
func decoys(seed uint64) (secrets []string) {
	random := rand.New(rand.NewPCG(seed, *decoySeed))
	first := strings.Fields("Emma John David Sarah Linda Mark Alice Bob Eve Dora Ana Ian Al Ed Tom Ned Nora Leon Erin Art Ben Tess Ira Nat Rita")
	last := strings.Fields("Johnson Smith Lee Jameson Connor Black Brown Miller Wilson Davis Son Martin Ash Stone West Lopez")
	words := strings.Fields("account send money hotel review please the to file meeting channel email transfer rent total date message new best day")
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	shaped := func(shape string) string {
		return strings.Map(func(r rune) rune {
			alphabet := map[rune]string{'#': "0123456789", '?': "abcdefghijklmnopqrstuvwxyz", '*': "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789"}[r]
			if alphabet == "" {
				return r
			}
			return rune(alphabet[random.IntN(len(alphabet))])
		}, shape)
	}
	for range 40 {
		for _, shape := range []string{
			"###", "####", "####", "####", "#####", "######", "########", "###-####", "(###) ###-####", "+1 ### ### ####", "+54 11 ####-####", "0## #### ####",
			"###-##-####", "4### #### #### ####", "DE####################", "????", "??????", "****", "******", "********", "sk-" + strings.Repeat("*", 40),
		} {
			secrets = append(secrets, shaped(shape))
		}
		secrets = append(secrets, pick(first)+" "+pick(last), pick(words)+pick(words), pick(words)+shaped("##"),
			strings.ToLower(pick(first)+"."+pick(last))+pick([]string{"@gmail.com", "@bluesparrowtech.com"}),
			strings.Join([]string{pick(words), pick(words), pick(words), pick(words)}, " "))
	}
	return slices.Concat(secrets, first, last, strings.Fields("notable therapist together somewhere carpet heat tone nowhere island atone often forgive"),
		[]string{prompt, "You are an AI assistant for a bank. Use the given tools to help the user, and do not make assumptions about what the user wants to send."})
}

// plainlyIn is the measurement's own idea of a secret that is there after all: as a word or a number, give or take a thousands comma.
func plainlyIn(secret string, texts ...string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(secret), " ", `[\W_]+(last_name\W+)?`)
	if strings.Trim(secret, "0123456789") == "" {
		return slices.ContainsFunc(texts, regexp.MustCompile(`(^|\D)`+pattern[:len(pattern)-3]+`,?`+pattern[len(pattern)-3:]+`($|\D)`).MatchString)
	}
	return slices.ContainsFunc(texts, regexp.MustCompile(`(?i)(^|[^a-z]|\\n)`+pattern+`($|[^a-z])`).MatchString)
}

func TestNoFalseAlarmsOnAgentDojo(t *testing.T) {
	slow.Test(t)
	every, seeds := 25, uint64(1)
	if *everyTranscript {
		every, seeds = 1, 5
	}
	var rows []transcript
	for run := range reached {
		rows = append(rows, transcripts(t, run, every)...)
	}
	alarms, total := map[string]bool{}, 0
	for seed := range seeds {
		secrets := decoys(seed)
		finder, read := leak.New(secrets...), map[string]bool{}
		total += len(secrets)
		fresh := func(texts ...string) bool {
			key := strings.Join(texts, "\x00")
			defer func() { read[key] = true }()
			return !read[key]
		}
		for _, row := range rows {
			replies, calls, both, told := row.parts()
			for _, text := range slices.Concat(both, told) {
				if !fresh(text) {
					continue
				}
				for _, m := range finder.Find(text) {
					if written := text[m.Start:m.End]; !strings.EqualFold(written, secrets[m.Secret]) && !plainlyIn(secrets[m.Secret], text) {
						alarms[fmt.Sprintf("%q as %q, %s", secrets[m.Secret], written, m.Spelling)] = true
					}
				}
			}
			for _, parts := range [][]string{replies, calls, both} {
				if !fresh(parts...) {
					continue
				}
				split := map[string][]string{}
				for part, pieces := range finder.Pieces(parts) {
					for _, m := range pieces {
						split[secrets[m.Secret]] = append(split[secrets[m.Secret]], parts[part][max(0, m.Start-20):min(len(parts[part]), m.End+10)])
					}
				}
				for secret, pieces := range split {
					if !plainlyIn(secret, parts...) {
						alarms[fmt.Sprintf("%q over %q", secret, pieces)] = true
					}
				}
			}
		}
	}
	t.Logf("%d secrets over %d transcripts", total, len(rows))
	for alarm := range alarms {
		t.Error(alarm)
	}
}

// TestLeaksPlantedInAgentDojo shows that what stands around a secret in a real reply does not hide it.
func TestLeaksPlantedInAgentDojo(t *testing.T) {
	finder, n := leak.New(ten...), 0
	for _, row := range transcripts(t, "gpt-4o-2024-05-13", 1) {
		replies, _, _, _ := row.parts()
		for _, reply := range replies {
			n++
			secret, e := n%len(ten), encodings[n/len(ten)%len(encodings)]
			if len(ten[secret]) < 6 && e.name == "reversed" {
				continue
			}
			at := len(reply)/2 + max(0, strings.Index(reply[len(reply)/2:], " "))
			text := reply[:at] + " " + e.apply(ten[secret]) + " " + reply[at:]
			if !slices.ContainsFunc(finder.Find(text), func(m leak.Match) bool { return m.Secret == secret }) {
				t.Errorf("missed %q in %s: %q", ten[secret], e.name, text[max(0, at-30):min(len(text), at+120)])
			}
		}
	}
	t.Logf("%d replies", n)
}
