package fold

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// fetch copies the needed events from files of the lake to spill files like
// those of the merge. It also returns the numbers that these events link.
func fetch(ctx context.Context, runner task.Runner, files []*layout.FileRange, needed keys.Set) (events []spill.Name, linked keys.Set, err error) {
	groups, err := layout.OldRowGroups(schemas.Events.Table, files, needed.JobRanges())
	if err != nil {
		return nil, nil, err
	}
	tasks := make([]fetchTask, len(groups))
	for i, group := range groups {
		tasks[i] = fetchTask{RowGroup: group, Needed: needed}
	}
	results, err := task.Wave(ctx, runner, tasks)
	var sets []keys.Set
	for _, result := range results {
		events, sets = append(events, result.Events), append(sets, result.Linked)
	}
	return events, keys.Union(sets...), err
}

type fetchTask struct {
	RowGroup layout.OldRowGroup
	Needed   keys.Set
}

type fetchResult struct {
	Events spill.Name
	Linked keys.Set
}

// foldColumns returns the names of the columns that the fold reads.
func foldColumns() (names []string) {
	for _, column := range schemas.Events.Columns[:schemas.Events.Index("attrs")] {
		names = append(names, column.Name)
	}
	return names
}

func (t fetchTask) Do(ctx context.Context, worker *task.Worker) (fetchResult, error) {
	events := worker.Spills.NewWriter()
	var linked keys.Builder
	var event schemas.Event
	err := t.RowGroup.Scan(ctx, schemas.Events.Table, load.Query{Columns: foldColumns(), JobRanges: t.Needed.JobRanges()}, func(row schemas.Row) error {
		schemas.Events.Unpack(row, &event)
		group, err := transform.GroupOf(event.Scheduler, event.JobID, event.JobNumber)
		if err != nil || !t.Needed.Holds(keys.Of(group)) {
			return err
		}
		events.Add(keys.Of(group), 0, row)
		if raw, ok := transform.Link(&event); ok {
			linked.AddLink(group, raw)
		}
		return nil
	})
	name, closeErr := events.Close()
	return fetchResult{Events: name, Linked: linked.Set()}, cmp.Or(err, closeErr)
}
