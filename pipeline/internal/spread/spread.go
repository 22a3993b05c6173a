// Package spread has other processes do the parts of a wave, through a queue and
// a shared scratch folder. A part is bytes, and so is its output.
//
// A process only ever adds files with random names, and then one result that
// names them. So it may be killed, or run twice at once, and whichever whole
// result the coordinator finds is good, also in a later run.
package spread

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/pipeline/internal/queue"
)

// Argument is the first argument of a process. The submission's folder and its index follow.
const Argument = "task"

const maxTries = 3

// Wave is work of one kind, divided between processes.
type Wave struct {
	// Stage is shown to users, and Kind tells a process what to do.
	Stage, Kind string
	Common      []byte
	Parts       []Part
}

// Part is the work of one process. Users know it as a task.
type Part struct {
	Tasks []byte
	// Keys stand for the tasks in a later run.
	Keys []Key
	// Inputs are files whose absence the tasks would not take for an error.
	Inputs []File
}

// Key is the hash of all that decides a task's result.
type Key [16]byte

// Result is what a process gives for its part.
type Result struct {
	Output []byte
	Keys   []Key
	// Made holds the files that Output names, and Unseen the inputs that did not show up.
	Made, Unseen []File
	CPUSeconds   float64
}

// Submission sums up one try of a wave, or of its parts that failed.
type Submission struct {
	Stage                         string
	Parts, Failed                 int
	CPUSeconds, LongestCPUSeconds float64
}

// Progress is how far a submission has come.
type Progress struct {
	// Number counts the submissions from 1, and Try those of this wave.
	Number, Try          int
	Stage                string
	Parts, Done, Running int
	// Reason is the scheduler's reason why a part does not run.
	Reason string
}

// Coordinator runs the waves of one run on one cluster of the lake.
type Coordinator struct {
	Queue queue.Queue
	// Dir is the scratch folder, as an absolute path.
	Dir string
	// MaxParts bounds the parts of a wave.
	MaxParts int
	// Report, if set, is told of progress.
	Report func(Progress)

	// Submissions lists those so far, and KeptParts counts the results that were taken from earlier runs.
	Submissions []Submission
	KeptParts   int

	timing timing
	// program is the path that processes are started from, once there has been a wave.
	program string
	// earlier holds the folders of the submissions of earlier runs.
	earlier []string
}

// Start ends the processes that an earlier run has left, and takes note of its results.
func (c *Coordinator) Start(ctx context.Context) error {
	if c.timing == (timing{}) {
		c.timing = defaultTiming
	}
	if c.Queue.IsLocal() {
		c.timing.lateness, c.timing.retryPause = 0, 0
	}
	entries, err := os.ReadDir(c.Dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			c.earlier = append(c.earlier, entry.Name())
		}
	}
	if len(c.earlier) > 0 {
		_ = c.Queue.Cancel(ctx) // Those that go on do no harm.
	}
	limit, err := c.Queue.MaxSize(ctx)
	if limit > 0 {
		c.MaxParts = min(c.MaxParts, limit)
	}
	return err
}

// Kept shows use the results that earlier runs left for a kind of work, if
// their files are still there. use reports whether it took anything.
func (c *Coordinator) Kept(kind string, use func(Result) bool) {
	for _, name := range c.earlier {
		if !strings.HasPrefix(name, kind+"-") {
			continue
		}
		dir := filepath.Join(c.Dir, name)
		for _, index := range listResults(dir) {
			result, err := read[Result](indexedPath(dir, index, resultSuffix))
			if err == nil && len(result.Unseen) == 0 && len(invisible(result.Made)) == 0 && use(result) {
				c.KeptParts++
			}
		}
	}
}

// Run returns a result for each part, in any order. A part that fails is tried
// again. No process is left in the queue when it returns.
func (c *Coordinator) Run(ctx context.Context, wave Wave) (results []Result, err error) {
	for try := 1; ; try++ {
		next, err := c.newSubmission(wave, try)
		if err != nil {
			return nil, fmt.Errorf("cannot write to the scratch folder: %w", err)
		}
		if err := next.run(ctx); err != nil {
			return nil, err
		}
		var failed []Part
		for i, part := range next.parts {
			if part.result == nil {
				failed = append(failed, wave.Parts[i])
			} else {
				results = append(results, *part.result)
			}
		}
		switch {
		case len(failed) == 0:
			return results, nil
		case try == maxTries:
			first := slices.IndexFunc(next.parts, func(p partState) bool { return p.result == nil })
			return nil, errors.New(next.describeFailure(first, len(failed)))
		}
		if err := sleep(ctx, c.timing.retryPause); err != nil {
			return nil, err
		}
		wave.Parts = failed
	}
}

// timing is how patient a coordinator is.
type timing struct {
	// lateness is how long a file may take to show on another machine.
	lateness, retryPause time.Duration
	// The folder of results is listed at pauses of a tenth of the time so far, within these bounds.
	minListPause, maxListPause time.Duration
	// A scheduler is asked at pauses that double, within these bounds.
	minPollPause, maxPollPause time.Duration
	// These bound the wait for a scheduler that does not answer, for a hold to be
	// lifted, and for processes to leave the queue once all have a result.
	maxOutage, maxHold, maxExit time.Duration
}

// An NFS client caches a folder for up to a minute by default.
var defaultTiming = timing{
	lateness: 90 * time.Second, retryPause: 5 * time.Second,
	minListPause: 200 * time.Millisecond, maxListPause: 10 * time.Second,
	minPollPause: 2 * time.Second, maxPollPause: time.Minute,
	maxOutage: 30 * time.Minute, maxHold: 5 * time.Minute, maxExit: 30 * time.Second,
}
