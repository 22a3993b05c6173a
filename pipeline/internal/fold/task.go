package fold

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// foldTask folds the needed groups in Keys.
type foldTask struct {
	Settings *foldSettings
	Keys     spill.Range
	// Of a Linked group, only the events that were regrouped count.
	Needed, Linked keys.Set
}

type foldSettings struct {
	Events  []spill.Name
	Cluster string
	Sizes   task.Sizes
	// Refolded holds the groups whose jobs are kept. Others may lack events.
	Refolded keys.Set
}

type foldResult struct {
	Folded   jobrows.Tables
	Refusals []catalog.Refusal
}

func (t foldTask) Do(ctx context.Context, worker *task.Worker) (foldResult, error) {
	rows := jobrows.NewWriter(worker.Spills, t.Settings.Refolded)
	folder, emit := transform.Folder{Cluster: t.Settings.Cluster}, rows.Add
	addGroup := func(group transform.Group, events []*schemas.Event, labels []uint64) {
		folder.AddGroup(group, events, labels, emit)
	}
	refusals, err := t.eachFamily(ctx, worker, addGroup, func() { folder.EndFamily(emit) })
	tables, closeErr := rows.Close()
	return foldResult{Folded: tables, Refusals: refusals}, cmp.Or(err, folder.Err(), closeErr)
}

// eachFamily passes on the task's groups in order, as a [transform.Folder] takes them.
func (t foldTask) eachFamily(ctx context.Context, worker *task.Worker,
	addGroup func(transform.Group, []*schemas.Event, []uint64), endFamily func(),
) ([]catalog.Refusal, error) {
	needed, linked := t.Needed.Cursor(), t.Linked.Cursor()
	selection := spill.Selection{Keys: t.Keys, Skip: func(entry spill.Entry) bool {
		return !needed.Holds(entry.Key) || entry.Tag == 0 && linked.Holds(entry.Key)
	}}
	var family spill.Range
	var first, later unpacked
	defer endFamily()
	return eachGroup(ctx, worker, t.Settings.Events, t.Settings.Sizes, selection, func(entries []spill.Entry) {
		group, events := keys.Group(entries[0].Key), &later
		if !family.Holds(entries[0].Key) {
			endFamily()
			family, events = keys.Family(group), &first
		}
		events.fill(entries)
		addGroup(group, events.events, events.labels)
	})
}
