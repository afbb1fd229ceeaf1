package suite

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/onsi/ginkgo/v2"

	"github.com/redspec-go/redspec/internal/budget"
)

// sharedPath names a file that the processes of one ginkgo -p run have in common.
func sharedPath(what any) string {
	config, _ := ginkgo.GinkgoConfiguration()
	run := sha256.Sum256(fmt.Append(nil, config.ParallelHost, config.RandomSeed, os.Getppid()))
	return filepath.Join(os.TempDir(), fmt.Sprintf("redspec-%x-%v", run[:8], what))
}

func shareBudget() {
	if config, _ := ginkgo.GinkgoConfiguration(); config.ParallelTotal > 1 {
		budget.Share(sharedPath("budget"))
	}
}

// atWork is the lock that a process holds until its agents have stopped. Ginkgo has process 1 wait only for the others' specs.
func atWork(process int) *flock.Flock { return flock.New(sharedPath(fmt.Sprint(process, ".lock"))) }

// handOver leaves an error for process 1 to report: ginkgo -p shows nothing that the others print after their specs.
func handOver(err error) error {
	if ginkgo.GinkgoParallelProcess() == 1 {
		return nil
	}
	return os.WriteFile(sharedPath(ginkgo.GinkgoParallelProcess()), []byte(err.Error()), 0o600)
}

// collectHandedOver has process 1 wait until the others have stopped their agents. The shared files are then removed.
func collectHandedOver() error {
	config, _ := ginkgo.GinkgoConfiguration()
	var errs []error
	for process := 2; process <= config.ParallelTotal; process++ {
		lock := atWork(process)
		errs = append(errs, lock.Lock(), lock.Unlock(), os.Remove(lock.Path()))
		if text, err := os.ReadFile(sharedPath(process)); err == nil {
			errs = append(errs, errors.New(string(text)), os.Remove(sharedPath(process)))
		}
	}
	if config.ParallelTotal > 1 {
		_, _ = os.Remove(sharedPath("budget")), os.Remove(sharedPath("budget.lock")) // these files do not exist without a budget
	}
	return errors.Join(errs...)
}
