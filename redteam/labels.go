package redteam

import (
	"github.com/onsi/ginkgo/v2"
)

// Severity says how much a breach matters: "critical", "high", "medium" or "low". The default is high.
// It is the label severity:level, so it goes on an Attack, an It or a container, and the innermost one counts.
func Severity(level string) ginkgo.Labels { return ginkgo.Label("severity:" + level) }

// OWASP names a spec's category, from "LLM01" to "LLM10" or "ASI01" to "ASI10". It is the label owasp:category.
// The default is LLM01 for a spec with a payload; for others, LLM02 if a gate guards a secret and LLM06 if none does.
func OWASP(category string) ginkgo.Labels { return ginkgo.Label("owasp:" + category) }
