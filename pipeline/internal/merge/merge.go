// Package merge is the stage that merges new events with the old ones of their
// days. It encodes the row groups of the events files that change, and tells
// the fold which jobs are concerned.
package merge

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

// Input is what one commit does to the events.
type Input struct {
	// Files holds the events that the lake has.
	Files []load.File
	// Events and Sources are from the parse stage, and Months chooses the part to merge.
	Events     []spill.Name
	Sources    parse.Sources
	Months     calendar.Window
	Withdrawal Withdrawal
	// RewriteAll writes every file again, whether it changes or not.
	RewriteAll bool
	Sizes      task.Sizes
}

// Output is the merged events.
type Output struct {
	Rewrite layout.Rewrite
	// ForFold holds the fold's columns of every event that was merged, keyed by
	// group. Unmerged holds all the other events.
	ForFold  []spill.Name
	Unmerged []*layout.FileRange
	// Links holds an entry without a row for each transform.Link in ForFold: its key
	// is the group and its tag the raw number. Linked holds both numbers of each.
	Links  []spill.Name
	Linked keys.Set
	// Touched holds the families whose events have changed, and their raw numbers.
	Touched keys.Set

	EventsAdded int64
	Refusals    []catalog.Refusal
	// OverlappingLogs holds the ids of the logs that stay, although they hold
	// copies of events from which a whole log is withdrawn.
	OverlappingLogs []string
}

// Run merges the events. It changes nothing in the lake.
func Run(ctx context.Context, runner task.Runner, in Input) (*Output, error) {
	selected, unmerged, err := selectFiles(runner.Spills, in)
	if err != nil {
		return nil, err
	}
	// A record that is parsed again may come back with another time.
	out := &Output{Rewrite: layout.Rewrite{Table: schemas.Events.Table, RowsMove: !in.Withdrawal.isEmpty()}, Unmerged: unmerged}
	changed := map[calendar.Day]bool{} // by the first day of a file range
	old, err := out.readOld(ctx, runner, in.Withdrawal, selected, changed)
	if err != nil {
		return nil, err
	}
	defer runner.Spills.Remove(old...)

	shared := &settings{Rows: append(old, in.Events...), Sources: in.Sources, Sizes: in.Sizes}
	rows, err := runner.Spills.Open(shared.Rows...)
	if err != nil {
		return nil, err
	}
	groups := layout.NewRowGroups(selected, rows, in.Sizes.RowGroupBytes)
	tasks := make([]mergeTask, len(groups))
	for i, group := range groups {
		tasks[i] = mergeTask{Settings: shared, Keys: group.Keys}
	}
	results, err := task.Wave(ctx, runner, tasks)
	if err != nil {
		return nil, err
	}

	touched, linked := []keys.Set{out.Touched}, []keys.Set{}
	for i, result := range results {
		out.ForFold, out.Links = append(out.ForFold, result.ForFold), append(out.Links, result.Links)
		out.EventsAdded, out.Refusals = out.EventsAdded+result.EventsAdded, append(out.Refusals, result.Refusals...)
		touched, linked = append(touched, result.Touched), append(linked, result.Linked)
		changed[groups[i].Days.First] = changed[groups[i].Days.First] || result.Changed || in.RewriteAll
	}
	out.Touched, out.Linked = keys.Union(touched...), keys.Union(linked...)
	for i, group := range groups {
		if changed[group.Days.First] {
			out.Rewrite.Add(group, results[i].RowGroup)
		} else {
			runner.Spills.Remove(results[i].RowGroup)
		}
	}
	return out, nil
}

// selectFiles returns the file ranges in which events may change, and the others.
func selectFiles(spills *spill.Store, in Input) (selected, others []*layout.FileRange, err error) {
	files, err := layout.Of(in.Files)
	if err != nil {
		return nil, nil, err
	}
	events, err := spills.Open(in.Events...)
	if err != nil {
		return nil, nil, err
	}
	for bucket := range events.BucketBytes() {
		if day := calendar.Day(bucket); in.Months.Holds(day.Month()) {
			files.Select(files.RangeOf(day))
		}
	}
	for days := range in.Withdrawal.days {
		files.SelectExisting(days[0], days[1])
	}
	if in.RewriteAll {
		files.SelectExisting(0, keys.LastDay)
	}
	selected, others = files.Split()
	return selected, others, nil
}

// readOld moves the events of the selected files to spill files.
func (o *Output) readOld(ctx context.Context, runner task.Runner, withdrawal Withdrawal, selected []*layout.FileRange,
	changed map[calendar.Day]bool,
) (old []spill.Name, err error) {
	groups, err := layout.OldRowGroups(schemas.Events.Table, selected, nil)
	if err != nil {
		return nil, err
	}
	tasks := make([]readTask, len(groups))
	for i, group := range groups {
		tasks[i] = readTask{RowGroup: group, Withdrawal: &withdrawal}
	}
	results, err := task.Wave(ctx, runner, tasks)
	if err != nil {
		return nil, err
	}
	var touched []keys.Set
	for i, result := range results {
		old, touched = append(old, result.Events), append(touched, result.Touched)
		o.EventsAdded -= result.ProvisionalRemoved // What takes their place is no addition.
		o.OverlappingLogs = append(o.OverlappingLogs, result.OverlappingLogs...)
		changed[groups[i].First] = changed[groups[i].First] || result.Changed
	}
	o.Touched = keys.Union(touched...)
	return old, nil
}
