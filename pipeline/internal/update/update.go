// Package update brings a cluster's tables up to date with what a run has read.
//
// Rows travel through three shuffles. Events are regrouped by day, merged with
// the files of those days and written; regrouped by job and folded; and the
// jobs and attempts are regrouped by day and written. Each stage is cut into
// units of bounded size, which workers take in turn.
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
}

// Apply adds to commit the files of events, attempts and jobs that change.
func (e Engine) Apply(ctx context.Context, commit *load.Commit, change Change) (Outcome, error) {
	u := &update{Engine: e, Change: change, commit: commit, idle: make(chan *worker, e.Workers)}
	for range e.Workers {
		u.idle <- &worker{encoders: map[string]*load.Encoder{}}
	}
	byFamily := e.Space.New()
	defer byFamily.Close()
	untouchedFiles, err := u.mergeEvents(ctx, byFamily)
	if err != nil || len(u.touched) == 0 && !u.Refold {
		return u.outcome, err
	}
	jobs, attempts := e.Space.New(), e.Space.New()
	defer jobs.Close()
	defer attempts.Close()
	if err := u.fold(ctx, byFamily, untouchedFiles, jobs, attempts); err != nil {
		return u.outcome, err
	}
	byFamily.Close()
	err = u.replaceFolded(ctx, jobs, attempts)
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
