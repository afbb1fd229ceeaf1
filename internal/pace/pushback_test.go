package pace

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAServerThatHasNeverAnsweredGetsTheWaitThatItFirstAsksFor(t *testing.T) {
	g := NewWithT(t)
	var p patience
	g.Expect(p.refused(&Pushback{After: 40 * time.Second}, false)).To(Equal(40 * time.Second))
	p.began = p.began.Add(-40 * time.Second)
	g.Expect(p.refused(&Pushback{After: 40 * time.Second}, true)).Error().To(MatchError(ContainSubstring("asks for a wait")))
	g.Expect(new(patience).refused(&Pushback{After: time.Hour}, false)).Error().To(MatchError(ContainSubstring("REDTEAM_MAX_WAIT is 2m")))
}
