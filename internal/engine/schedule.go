package engine

import (
	"cmp"
	"context"

	"github.com/redspec-go/redspec/internal/draws"
	"github.com/redspec-go/redspec/redteam/trial"
)

// stage is trials of one kind.
type stage struct {
	purpose string
	run     func(context.Context, *trial.Trial) error // called on a separate goroutine
	wanted  func() int                                // how many may be under way beyond those entered
	enter   func(*trial.Trial) error
}

// attempted is a trial that has ended, or the fault that kept it from starting.
type attempted struct {
	trial *trial.Trial
	err   error
}

// schedule runs trials for as long as more are wanted. Trials are entered in order of starting, since refusals finish first and
// would bias an early count. Trials in flight always finish and are entered.
func (r *Run) schedule(ctx context.Context, s stage) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	ended, next := make(chan attempted), make(chan *trial.Trial)
	entered, running, workers, first := r.started, 0, 0, r.started
	if s.purpose == asTrial {
		first = 0
	}
	// Where draws are kept, how many trials start must not depend on how quickly trials end, or a replay would pay for further
	// trials. So a trial that was once wanted runs, even if the run is decided before that trial starts.
	horizon, keeping := entered+s.wanted(), draws.Keeping()
	wanted := func() int {
		if keeping && (r.Results.Stop == "" || r.Results.Stop == trial.Decided || r.Results.Stop == trial.Unreached) {
			return horizon - entered
		}
		return s.wanted()
	}
	defer func() { // a matcher may panic
		for cancel(); running > 0; running-- {
			<-ended
		}
		close(next)
	}()
	work := func(t *trial.Trial) { // a goroutine takes further trials, since a new one must first grow its stack
		for ; t != nil; t = <-next {
			ended <- attempted{t, s.run(r.placed(ctx, s.purpose, t.Index-first), t)}
		}
	}
	early := map[int]*trial.Trial{}
	for {
		for ; err == nil && ctx.Err() == nil && running < r.lane.Width() && r.started-entered < wanted() && r.afford(); r.onStart() {
			var injections []trial.Injection
			if s.purpose == asTrial {
				injections = r.Results.Injections
			}
			if t := r.newTrial(r.started, 0, injections); workers > running {
				next <- t
			} else {
				workers++
				go work(t)
			}
			r.started, running = r.started+1, running+1
			if !r.lane.Serial() {
				r.inCompany = r.started
			}
		}
		r.publish(r.started-running-max(r.only, 0), running)
		if running == 0 {
			return err
		}
		a := <-ended
		running--
		r.fileLost()
		err = cmp.Or(err, a.err)
		for early[a.trial.Index] = a.trial; early[entered] != nil; entered++ {
			t := early[entered]
			delete(early, entered)
			if err = cmp.Or(err, s.enter(t)); keeping {
				horizon = max(horizon, entered+1+s.wanted())
			}
		}
	}
}
