// Package merge is the step that joins new events with the stored ones of their days,
// and encodes the files of events that change. A job whose events all meet in one
// task is folded there (whole.go). The others are left to package resolve.
package merge

import (
	"cmp"
	"context"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// Input is what one commit does to the events.
type Input struct {
	Parsed *parse.Output
	// Removals is from package overrule.
	Removals []spill.Name
	// Months chooses the part of the parsed events to merge.
	Months calendar.Window
	Policy policy.Round
}

// Output is the merged events.
type Output struct {
	Rewrite layout.Rewrite
	// Folded holds the jobs that were folded on the way. ForFold holds the fold's columns
	// of every other event that was merged, keyed by group. Unmerged holds the rest.
	Folded   fold.Output
	ForFold  []spill.Name
	Unmerged []*layout.FileRange
	// Links holds a [spill.Link] for each transform.Link in ForFold, and Linked both numbers of each.
	Links  []spill.Name
	Linked keys.Set
	// Touched holds the families whose events have changed, and their raw numbers.
	Touched keys.Set

	Counts
	// EventsByDay counts the events of the days that were merged.
	EventsByDay map[calendar.Day]int64
	// MonthsChanged holds the months whose events now say something else.
	MonthsChanged []calendar.Month
	Refusals      []catalog.Refusal
}

// Counts says how the events differ from the stored ones.
type Counts struct {
	// Added counts the new events, and Removed the stored ones that are gone.
	// Provisional counts those of the latter that were provisional.
	Added, Removed, Provisional int64
}

func (c *Counts) add(other Counts) {
	c.Added += other.Added
	c.Removed += other.Removed
	c.Provisional += other.Provisional
}

// change is what one task has done to the events of a file range.
type change struct {
	Counts
	Touched keys.Set
	// Digest is that of the content which it put in, less that which it took out.
	Digest spill.Digest
}

// Run merges the events. It changes nothing in the lake.
func Run(ctx context.Context, c *work.Cluster, in Input) (*Output, error) {
	withdrawal := c.Catalog.Withdrawal(in.Parsed.Changes, in.Months)
	selected, unmerged, err := selectFiles(c, in, withdrawal)
	if err != nil {
		return nil, err
	}
	changes := changes{}
	stored, err := readStored(ctx, c, selected, withdrawal, changes)
	if err != nil {
		return nil, err
	}
	defer c.Runner.Spills.Remove(stored...)

	shared := &settings{
		Settings: fold.Settings{Cluster: c.Name(), Policy: in.Policy},
		Rows:     slices.Concat(stored, in.Parsed.Events, in.Removals, in.Policy.Verdicts),
		Sources:  in.Parsed.Sources,
		Months:   in.Months,
		Whole:    wholeSettingsOf(c, in.Parsed),
	}
	rows, err := c.Runner.Spills.Open(shared.Rows...)
	if err != nil {
		return nil, err
	}
	rowGroups := layout.NewRowGroups(schemas.Events.Table, selected, rows, c.Runner.Sizes.RowGroupBytes)
	results, err := mergeKind.Wave(ctx, c.Runner, shared, rowGroups)
	if err != nil {
		return nil, err
	}
	out := &Output{Unmerged: unmerged, EventsByDay: map[calendar.Day]int64{}}
	out.addResults(c.Runner.Spills, rowGroups, results, changes)
	out.addChanges(changes)
	return out, nil
}

// selectFiles returns the file ranges in which events may change, and the others.
func selectFiles(c *work.Cluster, in Input, withdrawal *catalog.Withdrawal) (selected, others []*layout.FileRange, _ error) {
	files, filesErr := c.Layout(schemas.Events.Table)
	events, eventsErr := c.Runner.Spills.Open(slices.Concat(in.Parsed.Events, in.Removals)...)
	verdicts, verdictsErr := c.Runner.Spills.Open(in.Policy.Verdicts...)
	if err := cmp.Or(filesErr, eventsErr, verdictsErr); err != nil {
		return nil, nil, err
	}
	for _, day := range keys.DaysIn(events) {
		if in.Months.Holds(day.Month()) {
			files.Select(files.RangeOf(day))
		}
	}
	for _, day := range keys.DaysIn(verdicts) {
		files.Select(files.RangeOf(day))
	}
	if in.Policy.Sweeps {
		files.SelectExisting(0, in.Policy.Reach())
	}
	for first, last := range withdrawal.Days() {
		files.SelectExisting(first, last)
	}
	if c.NeedsRewrite {
		files.ChangeAll()
	}
	selected, others = files.Split()
	return selected, others, nil
}

// changes holds those of all tasks, by month.
type changes map[calendar.Month][]change

func (c changes) add(day calendar.Day, more change) { c[day.Month()] = append(c[day.Month()], more) }

func (o *Output) addResults(spills *spill.Store, rowGroups []layout.NewRowGroup, results []result, changes changes) {
	var encoded []layout.Encoded
	var folded []fold.Output
	var linked []keys.Set
	for i, result := range results {
		encoded = append(encoded, result.Encoded)
		folded = append(folded, result.Folded)
		linked = append(linked, result.Linked)
		o.ForFold = append(o.ForFold, result.ForFold)
		if result.Links != "" {
			o.Links = append(o.Links, result.Links)
		}
		o.Refusals = append(o.Refusals, result.Refusals...)
		firstDay := keys.Day(rowGroups[i].Keys.From)
		for offset, count := range result.EventsByDay {
			o.EventsByDay[firstDay+calendar.Day(offset)] += count
		}
		changes.add(firstDay, result.Change)
	}
	o.Rewrite = layout.RewriteOf(spills, rowGroups, encoded)
	o.Folded = fold.Join(folded...)
	o.Linked = keys.Union(linked...)
}

func (o *Output) addChanges(changes changes) {
	var touched []keys.Set
	for month, ofMonth := range changes {
		var digest spill.Digest
		for _, change := range ofMonth {
			o.add(change.Counts)
			touched = append(touched, change.Touched)
			digest += change.Digest
		}
		if digest != 0 {
			o.MonthsChanged = append(o.MonthsChanged, month)
		}
	}
	o.Touched = keys.Union(touched...)
}
