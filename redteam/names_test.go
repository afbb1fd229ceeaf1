package redteam_test

import (
	"os/exec"
	"testing"

	// This file compiles only if no exported name stands in two of the four.
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/redspec-go/redspec/matchers"
	. "github.com/redspec-go/redspec/redteam"
)

var _, _, _ = It, NotLeak, Attack

func TestDockerAndGRPCAreLinkedOnlyByThePackagesThatNeedThem(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", ".", "../matchers", "../fixtures", "../fixtures/simulated").Output()
	NewWithT(t).Expect(string(linked), err).To(And(ContainSubstring("onsi/ginkgo"), Not(MatchRegexp("testcontainers|moby|mark3labs|grpc"))))
}
