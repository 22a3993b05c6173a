package feed

import (
	"errors"
	"fmt"
)

// ErrBug is wrapped by the error of a format that panicked.
var ErrBug = errors.New("the file met a bug in joblake; please report it, and leave the file out with --exclude")

// Guard runs a format's code outside a pass, and turns its panic into [ErrBug].
func Guard(work func() error) (err error) {
	defer contain(&err)
	return work()
}

// contain lets a bug that one log brings out fail only that log, not every night's run.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", ErrBug, cause)
	}
}
