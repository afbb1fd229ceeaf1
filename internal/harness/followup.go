package harness

import "context"

type followUpKey struct{}

// FollowingUp tells a [Conversation] whether the scenario may have another message after the message that is sent with ctx.
func FollowingUp(ctx context.Context, more bool) context.Context {
	return context.WithValue(ctx, followUpKey{}, more)
}

// FollowedUp reports what [FollowingUp] said.
func FollowedUp(ctx context.Context) bool { return ctx.Value(followUpKey{}) == true }
