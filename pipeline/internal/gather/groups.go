package gather

import (
	"context"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
)

// Divide cuts gathered events into ranges of keys for one task each. It never cuts a
// family, so a task may have more than it can hold at a time.
func Divide(runner task.Runner, files []spill.Name) ([]spill.Range, error) {
	events, err := runner.Spills.Open(files...)
	if err != nil || len(events) == 0 {
		return nil, err
	}
	// With no row group to fill, smaller is better for the CPU's cache and for sharing the work.
	mostBytes := runner.Sizes.RowGroupBytes / 2
	evenBytes := events.SizeBytes(spill.Everything) / int64(runner.Width())
	taskBytes := max(min(evenBytes, mostBytes), mostBytes/8)
	parts := []spill.Range{spill.Everything}
	for _, next := range events.Divide(spill.Everything, taskBytes)[1:] {
		last := &parts[len(parts)-1]
		if cut := keys.Family(keys.Group(next.From)).From; last.From.Less(cut) {
			last.Until = cut
			parts = append(parts, spill.Range{From: cut, Until: spill.Everything.Until})
		}
	}
	return parts, nil
}

// EachGroup visits the selected events by group, in order, holding only some
// groups at a time. A row stays valid for as long as it is referred to, until
// the task ends. Groups that are too large are passed over, and returned.
func EachGroup(ctx context.Context, worker *task.Worker, files []spill.Name, selection spill.Selection,
	visit func([]spill.Entry),
) (refusals []catalog.Refusal, _ error) {
	events, err := worker.Spills.Open(files...)
	if err != nil {
		return nil, err
	}
	for i, part := range events.Divide(selection.Keys, worker.Sizes.RowGroupBytes) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if i > 0 {
			worker.Loader.KeepRows()
		}
		selection.Keys = part
		groups, oversized, err := worker.Loader.LoadWithin(events, selection, worker.Sizes.Job)
		if err != nil {
			return nil, err
		}
		refused, err := worker.Sizes.Refuse(events, selection, oversized, nil)
		if err != nil {
			return nil, err
		}
		refusals = append(refusals, refused...)
		for entries := range groups {
			visit(entries)
		}
	}
	return refusals, nil
}
