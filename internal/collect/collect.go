// Package collect runs a scheduler's own commands and adds what they print to an
// archive: a folder of compressed logs for the pipeline to load.
//
// A file is added whole or not at all, and its name says what it holds. So the
// archive itself tells each call where to go on, and a call that fails or is
// killed leaves nothing to mend.
package collect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/joblake/joblake/load"
)

// Options says where and how to collect.
type Options struct {
	// Dir is the archive. It is made if it is missing.
	Dir string
	// From, unless zero, asks sacct also for all that the archive lacks since then.
	From time.Time
	// Timeout is how long one command may take. Zero is no limit.
	Timeout time.Duration

	// Tests stand in for the clock and the disk.
	now  func() time.Time
	disk load.Disk
}

// Result says what a call did, also if it failed.
type Result struct {
	// Added has the paths of the new files.
	Added []string
	// Advice is about the scheduler's settings, and so is the same in every call.
	Advice []string
	// Warnings are about records that this call may have missed.
	Warnings []string
}

// collector is one call of [Slurm] or [HTCondor].
type collector struct {
	Options
	archive *archive
	result  Result
}

type step func(context.Context) error

// collect takes every step although one fails, since what a scheduler shows now may
// be gone by the next call.
func collect(ctx context.Context, options Options, stepsOf func(*collector) []step) (Result, error) {
	if options.now == nil {
		options.now = time.Now
	}
	if options.disk == nil {
		options.disk = load.SystemDisk{}
	}
	archive, err := openArchive(options.Dir, options.disk)
	if err != nil {
		return Result{}, err
	}
	defer archive.close()

	c := &collector{Options: options, archive: archive}
	var failures []error
	for _, step := range stepsOf(c) {
		err := step(ctx)
		failures = append(failures, err)
		if ctx.Err() != nil || errors.As(err, new(refusal)) {
			break
		}
	}
	c.result.Added = archive.added
	return c.result, errors.Join(append(failures, ctx.Err())...)
}

// refusal is an error after which nothing may be added to the archive.
type refusal struct{ error }

func (c *collector) warnf(format string, args ...any) {
	c.result.Warnings = append(c.result.Warnings, fmt.Sprintf(format, args...))
}

func (c *collector) advisef(format string, args ...any) {
	c.result.Advice = append(c.result.Advice, fmt.Sprintf(format, args...))
}
