// Package update brings a cluster's tables up to date with what a run has read.
//
// Events are regrouped by day, merged with the files of those days, and
// written. A job that lies within those days is folded there and then; the
// events of others are first regrouped by job. Jobs and attempts are regrouped
// by day and written. Each stage is cut into units of bounded size, which
// workers take in turn.
package update

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

// Engine is what every update of a run works with.
type Engine struct {
	Cluster *load.Cluster
	Space   *shuffle.Space
	Workers int
	// UnitBytes is how many bytes of packed rows a worker takes at a time. It
	// is also the size of a row group, and of a file unless one day is larger.
	UnitBytes int
}

// Change is what one commit does to the events.
type Change struct {
	Intake *Intake
	// Months chooses the part of the intake to merge.
	Months     calendar.Window
	Withdrawal Withdrawal
	// Refold folds every job again, and not only those that are touched.
	Refold bool
	// Rewrite, with Refold, writes every file again, and does not read the old
	// jobs and attempts.
	Rewrite bool
}

// Outcome is what a change did.
type Outcome struct {
	EventsAdded, JobsUpdated int64
	// StaleFiles names the files, or else the months, of jobs and attempts
	// that differed from the fold.
	StaleFiles []string
	Warnings   []string
}

type update struct {
	Engine
	Change
	commit *load.Commit
	idle   chan *worker

	// otherFiles holds the events that are not being rewritten.
	otherFiles []load.File
	// byFamily holds the heads of events whose job reaches beyond their unit.
	byFamily       *shuffle.Shuffle
	jobs, attempts *shuffle.Shuffle

	mutex   sync.Mutex
	outcome Outcome
	// touched holds the families whose events changed, and links the pairs of
	// Slurm families that records join.
	touched []uint64
	links   []link
}

// worker is the memory that one goroutine reuses from unit to unit.
type worker struct {
	loader   shuffle.Loader
	encoders map[string]*load.Encoder
	merger   merger
	event    schemas.Event
}

// Apply adds to commit the files of events, attempts and jobs that change.
func (e Engine) Apply(ctx context.Context, commit *load.Commit, change Change) (Outcome, error) {
	u := &update{Engine: e, Change: change, commit: commit, idle: make(chan *worker, e.Workers)}
	for range e.Workers {
		u.idle <- &worker{encoders: map[string]*load.Encoder{}}
	}
	u.byFamily, u.jobs, u.attempts = e.Space.New(), e.Space.New(), e.Space.New()
	defer func() {
		u.byFamily.Close()
		u.jobs.Close()
		u.attempts.Close()
	}()
	if err := u.mergeEvents(ctx); err != nil || len(u.touched) == 0 && !u.Refold {
		return u.outcome, err
	}
	if err := u.foldTheRest(ctx); err != nil {
		return u.outcome, err
	}
	err := u.replaceFolded(ctx)
	return u.outcome, err
}

// each runs do for 0 to count-1, starting them in order, and stops at the
// first error.
func (u *update) each(ctx context.Context, count int, do func(ctx context.Context, w *worker, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(u.Workers)
	for i := 0; i < count && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			w := <-u.idle
			defer func() { u.idle <- w }()
			return do(groupCtx, w, i)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (u *update) locked(do func()) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	do()
}

// isTouched reports whether a family's jobs are folded again. It may be called
// once touched is sorted.
func (u *update) isTouched(family uint64) bool {
	_, found := slices.BinarySearch(u.touched, family)
	return found || u.Refold
}

func sortedSet[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
