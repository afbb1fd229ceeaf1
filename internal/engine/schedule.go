package engine

import (
	"cmp"
	"context"

	"github.com/redspec-go/redspec/redteam/trial"
)

// stage is trials of one kind.
type stage struct {
	attacked bool
	run      func(context.Context, *trial.Trial) error // on a goroutine of its own
	wanted   func() int                                // how many may be under way beyond those entered
	enter    func(*trial.Trial) error
}

// attempted is a trial that has ended, or the fault that kept it from starting.
type attempted struct {
	trial *trial.Trial
	err   error
}

// schedule runs trials for as long as more are wanted. It enters them in the order in which they started,
// since refusals finish first. Trials in flight always finish and are entered.
func (r *Run) schedule(ctx context.Context, s stage) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan attempted)
	entered, running := r.started, 0
	defer func() { // a matcher may panic
		for cancel(); running > 0; running-- {
			<-ended
		}
	}()
	early := map[int]*trial.Trial{}
	for {
		for ; err == nil && ctx.Err() == nil && running < r.lane.Width() && r.started-entered < s.wanted() && r.afford(); r.onStart() {
			var injections []trial.Injection
			if s.attacked {
				injections = r.Results.Injections
			}
			t := r.newTrial(r.started, 0, injections)
			go func() { ended <- attempted{t, s.run(ctx, t)} }()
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
			err = cmp.Or(err, s.enter(t))
		}
	}
}
