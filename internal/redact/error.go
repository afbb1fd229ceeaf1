package redact

import "errors"

// Error returns an error that reads as err does, redacted and safe for a terminal. errors.Is sees through it.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return &redacted{Shown(err.Error()), func(target error) bool { return errors.Is(err, target) }}
}

// redacted holds its cause in a closure, where Gomega's printing by reflection cannot reach it.
type redacted struct {
	text string
	is   func(error) bool
}

func (e *redacted) Error() string        { return e.text }
func (e *redacted) Is(target error) bool { return e.is(target) }
