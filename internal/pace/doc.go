// Package pace finds how fast an agent or a model may be asked.
//
// A [Gate] finds how many trials or requests may be under way at once, from their durations. Each has a [Clock], which stops
// during any wait in redspec's own queues. Where a provider pushes back, a [Throttle] holds and repeats requests. Where no
// request of ours meets the provider, [Place.RideOut] waits for the agent instead. All waiting is bounded by REDTEAM_MAX_WAIT.
package pace
