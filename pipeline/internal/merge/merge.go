// Package merge is the stage that merges new events with the old ones of their
// days. It encodes the row groups of the events files that change, and tells
// the fold which jobs are concerned. A job whose events all meet in one task is
// folded there.
package merge

import (
	"context"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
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
	// Events, Groups and Sources are from the parse stage, and Months chooses the part
	// to merge. Events may also hold the removals of an [Overruling].
	Events     []spill.Name
	Groups     parse.GroupIndex
	Sources    parse.Sources
	Months     calendar.Window
	Withdrawal Withdrawal
	// RewriteAll writes every file again, whether it changes or not, and brings
	// events that an earlier release stored up to date.
	RewriteAll bool
	Logs       *catalog.Index
	Policy     Enforcement
	// Verdicts are from a trial fold of the same input's events. They may concern any month.
	Verdicts []spill.Name
	Cluster  string
	Sizes    task.Sizes
}

// Output is the merged events.
type Output struct {
	Rewrite layout.Rewrite
	// Folded holds the jobs that were folded on the way. ForFold holds the fold's columns
	// of every other event that was merged, keyed by group. Unmerged holds the rest.
	Folded   jobrows.Tables
	ForFold  []spill.Name
	Unmerged []*layout.FileRange
	// Links holds an entry without a row for each transform.Link in ForFold: its key
	// is the group and its tag the raw number. Linked holds both numbers of each.
	Links  []spill.Name
	Linked keys.Set
	// Touched holds the families whose events have changed, and their raw numbers.
	Touched keys.Set

	// EventsAdded counts the new events. Provisional and Removed count the stored
	// events that are gone: the provisional ones, and all.
	EventsAdded, Provisional, Removed int64
	// EventsByDay counts the events of the days that were merged.
	EventsByDay map[calendar.Day]int64
	// MonthsChanged holds the months whose events now say something else.
	MonthsChanged []calendar.Month
	Refusals      []catalog.Refusal
}

// Discard removes the spill files of a merge that will not be committed.
func (o *Output) Discard(spills *spill.Store) {
	spills.Remove(slices.Concat(o.Folded.Jobs.Files, o.Folded.Attempts.Files, o.ForFold, o.Links)...)
	for _, file := range o.Rewrite.New {
		spills.Remove(file.RowGroups...)
	}
}

// rangeChange is what happens to the events of one file range.
type rangeChange struct {
	isChanged bool
	// digest is that of the new events' content less that of the old.
	digest spill.Digest
}

// Run merges the events. It changes nothing in the lake.
func Run(ctx context.Context, runner task.Runner, in Input) (*Output, error) {
	selected, unmerged, err := selectFiles(runner.Spills, in)
	if err != nil {
		return nil, err
	}
	out := &Output{Rewrite: layout.Rewrite{Table: schemas.Events.Table}, Unmerged: unmerged}
	changes := map[calendar.Day]*rangeChange{} // by their first days
	for _, days := range selected {
		changes[days.First] = &rangeChange{isChanged: in.RewriteAll}
	}
	old, err := out.readOld(ctx, runner, in, selected, changes)
	if err != nil {
		return nil, err
	}
	defer runner.Spills.Remove(old...)

	shared := &settings{
		Rows: slices.Concat(old, in.Events, in.Verdicts), Sources: in.Sources, Months: in.Months, Policy: in.Policy, Whole: wholeSettingsOf(in), Sizes: in.Sizes,
	}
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

	out.addResults(groups, results, changes)
	for i, group := range groups {
		if changes[group.Days.First].isChanged {
			out.Rewrite.Add(group, results[i].RowGroup)
		} else {
			runner.Spills.Remove(results[i].RowGroup)
		}
	}
	return out, nil
}

func (o *Output) addResults(groups []layout.NewRowGroup, results []mergeResult, changes map[calendar.Day]*rangeChange) {
	touched, linked := []keys.Set{o.Touched}, []keys.Set{}
	o.EventsByDay = map[calendar.Day]int64{}
	for i, result := range results {
		o.ForFold, o.Links, o.Refusals = append(o.ForFold, result.ForFold), append(o.Links, result.Links), append(o.Refusals, result.Refusals...)
		o.Folded.Add(result.Folded)
		o.EventsAdded, o.Removed = o.EventsAdded+result.EventsAdded, o.Removed+result.Removed
		touched, linked = append(touched, result.Touched), append(linked, result.Linked)
		for offset, count := range result.EventsByDay {
			o.EventsByDay[keys.Day(groups[i].Keys.From)+calendar.Day(offset)] += count
		}
		change := changes[groups[i].Days.First]
		change.isChanged, change.digest = change.isChanged || result.Changed, change.digest+result.Digest
	}
	o.Touched, o.Linked = keys.Union(touched...), keys.Union(linked...)
	for day, change := range changes {
		if change.digest != 0 {
			o.MonthsChanged = append(o.MonthsChanged, day.Month())
		}
	}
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
	verdicts, err := spills.Open(in.Verdicts...)
	if err != nil {
		return nil, nil, err
	}
	for bucket := range verdicts.BucketBytes() {
		files.Select(files.RangeOf(calendar.Day(bucket)))
	}
	if in.Policy.Sweeps {
		files.SelectExisting(0, in.Policy.Rules.Reach())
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
func (o *Output) readOld(ctx context.Context, runner task.Runner, in Input, selected []*layout.FileRange,
	changes map[calendar.Day]*rangeChange,
) (old []spill.Name, err error) {
	groups, err := layout.OldRowGroups(schemas.Events.Table, selected, nil)
	if err != nil {
		return nil, err
	}
	tasks, upgrade := make([]readTask, len(groups)), &upgrade{Logs: in.Logs}
	for i, group := range groups {
		tasks[i] = readTask{RowGroup: group, Withdrawal: &in.Withdrawal, PrunedBefore: in.Policy.Rules.PrunedBefore}
		if in.RewriteAll {
			tasks[i].Upgrade = upgrade
		}
	}
	results, err := task.Wave(ctx, runner, tasks)
	if err != nil {
		return nil, err
	}
	var touched []keys.Set
	for i, result := range results {
		old, touched = append(old, result.Events), append(touched, result.Touched)
		o.Provisional, o.Removed = o.Provisional+result.Provisional, o.Removed+result.Removed
		change := changes[groups[i].First]
		change.isChanged, change.digest = change.isChanged || result.Changed, change.digest-result.Digest
	}
	o.Touched = keys.Union(touched...)
	return old, nil
}
