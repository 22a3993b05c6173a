// Package fold is the stage that folds again the jobs whose events have changed.
//
// It finds out which job numbers those are, fetches their events from the files
// that were not merged, regroups the events that name one Slurm job in several
// ways, and folds. No task holds more than a row group's worth of events, or one
// job id's if that is more.
package fold

import (
	"context"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/transform"
)

// Input says what to fold.
type Input struct {
	// Merged is the last stage's output. Run removes its ForFold and Links.
	Merged *merge.Output
	// All folds every job, and not only the touched ones.
	All     bool
	Cluster string
	Sizes   task.Sizes
}

// Output is the jobs that were folded.
type Output struct {
	// Refolded holds their groups. Old rows of these groups are out of date.
	Refolded       keys.Set
	Jobs, Attempts Rows
	Warnings       []string
	Refusals       []catalog.Refusal
}

// Rows is the folded rows of one table, keyed by package keys.
type Rows struct {
	Files []spill.Name
	// Digests sums up the rows of each day.
	Digests map[calendar.Day]spill.Digest
}

func (r *Rows) add(other Rows) {
	if r.Digests == nil {
		r.Digests = map[calendar.Day]spill.Digest{}
	}
	r.Files = append(r.Files, other.Files...)
	for day, digest := range other.Digests {
		r.Digests[day] += digest
	}
}

// Run folds the jobs.
func Run(ctx context.Context, runner task.Runner, in Input) (*Output, error) {
	events := slices.Clone(in.Merged.ForFold)
	defer func() { runner.Spills.Remove(append(events, in.Merged.Links...)...) }()
	if len(in.Merged.Touched) == 0 && !in.All {
		return new(Output), nil
	}
	refolded, needed, err := findScope(ctx, runner, in)
	if err != nil {
		return nil, err
	}
	fetched, linked, err := fetch(ctx, runner, in.Merged.Unmerged, needed)
	if err != nil {
		return nil, err
	}
	events, linked = append(events, fetched...), keys.Union(linked, in.Merged.Linked)

	out := &Output{Refolded: refolded}
	regrouped, err := out.regroup(ctx, runner, in.Sizes, events, needed, linked)
	if err != nil {
		return nil, err
	}
	events = append(events, regrouped...)
	shared := &foldSettings{Events: events, Cluster: in.Cluster, Sizes: in.Sizes, Refolded: refolded}
	return out, out.fold(ctx, runner, shared, needed, linked)
}

// regroup takes the events of linked numbers through each round of regrouping.
func (o *Output) regroup(ctx context.Context, runner task.Runner, sizes task.Sizes, events []spill.Name, needed, linked keys.Set) ([]spill.Name, error) {
	for round := range transform.RegroupRounds {
		parts, err := divide(runner.Spills, events, sizes)
		if err != nil {
			return nil, err
		}
		var tasks []regroupTask
		for _, part := range parts {
			next := regroupTask{Round: round, Events: events, Sizes: sizes, Keys: part, Needed: needed.Within(part), Linked: linked.Within(part)}
			if len(next.Needed) > 0 && len(next.Linked) > 0 {
				tasks = append(tasks, next)
			}
		}
		results, err := task.Wave(ctx, runner, tasks)
		if err != nil {
			return nil, err
		}
		if round > 0 {
			runner.Spills.Remove(events...)
		}
		events = nil
		for _, result := range results {
			events, o.Refusals = append(events, result.Events), append(o.Refusals, result.Refusals...)
		}
	}
	return events, nil
}

func (o *Output) fold(ctx context.Context, runner task.Runner, shared *foldSettings, needed, linked keys.Set) error {
	parts, err := divide(runner.Spills, shared.Events, shared.Sizes)
	if err != nil {
		return err
	}
	var tasks []foldTask
	for _, part := range parts {
		if next := (foldTask{Settings: shared, Keys: part, Needed: needed.Within(part), Linked: linked.Within(part)}); len(next.Needed) > 0 {
			tasks = append(tasks, next)
		}
	}
	results, err := task.Wave(ctx, runner, tasks)
	for _, result := range results {
		o.Jobs.add(result.Jobs)
		o.Attempts.add(result.Attempts)
		o.Warnings, o.Refusals = append(o.Warnings, result.Warnings...), append(o.Refusals, result.Refusals...)
	}
	return err
}

// divide cuts the events into ranges of keys for one task each. It never cuts a
// family, so a task may have more than it can hold at a time.
func divide(spills *spill.Store, events []spill.Name, sizes task.Sizes) ([]spill.Range, error) {
	set, err := spills.Open(events...)
	if err != nil || len(set) == 0 {
		return nil, err
	}
	parts := []spill.Range{spill.Everything}
	for _, next := range set.Divide(spill.Everything, loadBytes(sizes))[1:] {
		if last, cut := &parts[len(parts)-1], keys.Family(keys.Group(next.From)).From; last.From.Less(cut) {
			last.Until = cut
			parts = append(parts, spill.Range{From: cut, Until: spill.Everything.Until})
		}
	}
	return parts, nil
}

// loadBytes is how many bytes of events a task holds at a time. With no row
// group to fill, smaller is better for the CPU's cache and for sharing the work.
func loadBytes(sizes task.Sizes) int64 { return sizes.RowGroupBytes / 2 }
