//go:build unix

package harness_test

import (
	"os"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/redspec-go/redspec/internal/harness"
)

func TestCtrlCEndsTheWaitForLateCalls(t *testing.T) {
	g, over := NewWithT(t), make(chan struct{})
	harness.HearInterrupts(t.Context())
	go func() {
		defer close(over)
		harness.Linger(t.Context(), time.Now().Add(time.Hour))
	}()
	g.Expect(syscall.Kill(os.Getpid(), syscall.SIGINT)).To(Succeed())
	g.Eventually(over, "10s").Should(BeClosed())
}
