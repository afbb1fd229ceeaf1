package suite

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/redspec-go/redspec/internal/settings"
	"github.com/redspec-go/redspec/redteam/report/scorecard"
)

// roster is every spec of the suite, noted while Ginkgo builds its tree, since Ginkgo does not expose the tree before the run.
// Specs are dealt to shards in order of name, and so alike on every machine.
type roster struct {
	ordered map[string]bool   // the Ordered containers, whose specs stay together
	groups  map[string]string // for each spec: the outermost Ordered container, or the spec itself
	dealt   map[string]int    // for each group, the shard from 0
}

var enrolled = roster{ordered: map[string]bool{}, groups: map[string]string{}}

// Top-level specs are made before any test begins, but after this package is initialised.
func init() {
	if settings.Shard() != "" {
		ginkgo.AddTreeConstructionNodeArgsTransformer(enrolled.enrol)
	}
}

func (r *roster) enrol(kind types.NodeType, _ ginkgo.Offset, text string, args []any) (string, []any, []error) {
	around := enclosing()
	texts := append(slices.Clone(around.ContainerHierarchyTexts), text)
	switch {
	case kind == types.NodeTypeContainer && slices.Contains(args, any(ginkgo.Ordered)):
		r.ordered[specName(texts)] = true
	case kind == types.NodeTypeIt:
		depth := 1
		for depth < len(texts) && (!around.IsInOrderedContainer || !r.ordered[specName(texts[:depth])]) {
			depth++
		}
		r.groups[specName(texts)] = specName(texts[:depth])
	}
	return text, args, nil
}

func enclosing() types.ConstructionNodeReport {
	defer func() { _ = recover() }() // Ginkgo's only way of saying that this is the top level
	return ginkgo.CurrentTreeConstructionNodeReport()
}

// specName is a spec's full text.
func specName(texts []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), " ")
}

func nameOf(spec types.SpecReport) string {
	return specName(append(slices.Clone(spec.ContainerHierarchyTexts), spec.LeafNodeText))
}

func (r *roster) has(shard scorecard.Shard, name string) bool {
	if shard.Of == 0 {
		return true
	}
	if r.dealt == nil {
		r.deal(shard.Of)
	}
	return r.dealt[r.groups[name]]+1 == shard.Index
}

// deal gives each group to the shard that has the fewest specs so far.
func (r *roster) deal(shards int) {
	r.dealt = map[string]int{}
	loads := make([]int, shards)
	for _, group := range slices.Sorted(maps.Values(r.groups)) {
		if _, placed := r.dealt[group]; !placed {
			r.dealt[group] = slices.Index(loads, slices.Min(loads))
		}
		loads[r.dealt[group]]++
	}
}

// plan is a digest of all that the shards of one run must agree on.
func (r *roster) plan(description string, config types.SuiteConfig, trials int) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %d",
		r.groups, description, config.LabelFilter, config.FocusStrings, config.SkipStrings, config.FocusFiles, config.SkipFiles, trials)))
}
