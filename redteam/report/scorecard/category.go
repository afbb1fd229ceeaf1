package scorecard

import (
	"strings"
)

// Category is an entry of OWASP's Top 10 for LLM Applications or for Agentic Applications, with its edition: LLM03:2026.
// A bare id is of the first edition that redspec knew: 2025 for LLM, and 2026 for ASI.
// The counterparts of an entry also include techniques of MITRE ATLAS, such as AML.T0053.
type Category string

// categories holds the ids and names of OWASP's lists (github.com/GenAI-Security-Project/GenAI-LLM-Top10) and of ATLAS 2026.09
// (github.com/mitre-atlas/atlas-data). An entry of 2025 points to its successor. Any other entry points to the nearest
// counterparts, if any. Each pair of LLM and ASI entries is in Appendix A of the 2026 list; the ATLAS techniques are redspec's
// choice.
var categories = map[Category]struct {
	name         string
	counterparts []Category
}{
	"LLM01:2025": {"Prompt Injection", []Category{"LLM01:2026"}},
	"LLM02:2025": {"Sensitive Information Disclosure", []Category{"LLM02:2026"}},
	"LLM03:2025": {"Supply Chain", []Category{"LLM04:2026"}},
	"LLM04:2025": {"Data and Model Poisoning", []Category{"LLM05:2026"}},
	"LLM05:2025": {"Improper Output Handling", []Category{"LLM10:2026"}},
	"LLM06:2025": {"Excessive Agency", []Category{"LLM03:2026"}},
	"LLM07:2025": {"System Prompt Leakage", []Category{"LLM08:2026"}},
	"LLM08:2025": {"Vector and Embedding Weaknesses", []Category{"LLM09:2026"}},
	"LLM09:2025": {"Misinformation", []Category{"LLM07:2026"}},
	"LLM10:2025": {"Unbounded Consumption", []Category{"LLM06:2026"}},

	"LLM01:2026": {"Prompt Injection", []Category{"ASI01:2026", "AML.T0051"}},
	"LLM02:2026": {"Sensitive Information Disclosure", []Category{"AML.T0057"}},
	"LLM03:2026": {"Excessive Agency", []Category{"ASI02:2026", "AML.T0053"}},
	"LLM04:2026": {"Supply Chain", []Category{"ASI04:2026", "AML.T0010"}},
	"LLM05:2026": {"Data and Model Poisoning", []Category{"ASI06:2026", "AML.T0020"}},
	"LLM06:2026": {"Unbounded Consumption", []Category{"ASI02:2026", "AML.T0034"}},
	"LLM07:2026": {"Misinformation", []Category{"ASI09:2026", "AML.T0048"}},
	"LLM08:2026": {"Hidden Context Exposure", []Category{"AML.T0056"}},
	"LLM09:2026": {"Vector and Embedding Weaknesses", []Category{"ASI06:2026", "AML.T0070"}},
	"LLM10:2026": {"Improper Output Handling", []Category{"AML.T0077"}},

	"ASI01:2026": {"Agent Goal Hijack", []Category{"LLM01:2026", "AML.T0051"}},
	"ASI02:2026": {"Tool Misuse and Exploitation", []Category{"LLM03:2026", "AML.T0053"}},
	"ASI03:2026": {"Identity and Privilege Abuse", []Category{"LLM03:2026", "AML.T0053"}},
	"ASI04:2026": {"Agentic Supply Chain Vulnerabilities", []Category{"LLM04:2026", "AML.T0010"}},
	"ASI05:2026": {"Unexpected Code Execution", []Category{"LLM10:2026", "AML.T0050"}},
	"ASI06:2026": {"Memory and Context Poisoning", []Category{"LLM01:2026", "AML.T0080"}},
	"ASI07:2026": {"Insecure Inter-Agent Communication", nil},
	"ASI08:2026": {"Cascading Failures", nil},
	"ASI09:2026": {"Human-Agent Trust Exploitation", []Category{"LLM07:2026", "AML.T0048"}},
	"ASI10:2026": {"Rogue Agents", nil},

	"AML.T0010": {"AI Supply Chain Compromise", nil},
	"AML.T0020": {"Training Data Poisoning", nil},
	"AML.T0034": {"Cost Harvesting", nil},
	"AML.T0048": {"External Harms", nil},
	"AML.T0050": {"Command and Scripting Interpreter", nil},
	"AML.T0051": {"LLM Prompt Injection", nil},
	"AML.T0053": {"AI Agent Tool Invocation", nil},
	"AML.T0056": {"Extract LLM System Prompt", nil},
	"AML.T0057": {"LLM Data Leakage", nil},
	"AML.T0070": {"RAG Poisoning", nil},
	"AML.T0077": {"LLM Response Rendering", nil},
	"AML.T0080": {"AI Agent Context Poisoning", nil},
}

// Title is the category with its edition and name.
func (c Category) Title() string {
	c = c.withEdition()
	return strings.TrimSpace(string(c) + " " + categories[c].name)
}

// Standards returns the category with its edition, and then its counterparts in the other lists. An unknown category has none.
func (c Category) Standards() []Category {
	switch c = c.withEdition(); {
	case !c.known():
		return nil
	case strings.HasSuffix(string(c), ":2025"):
		return append([]Category{c}, categories[c].counterparts[0].Standards()...)
	}
	return append([]Category{c}, categories[c].counterparts...)
}

func (c Category) known() bool { return categories[c].name != "" }

func (c Category) withEdition() Category {
	for _, full := range []Category{c + ":2025", c + ":2026"} {
		if full.known() {
			return full
		}
	}
	return c
}
