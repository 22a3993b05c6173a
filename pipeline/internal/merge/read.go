package merge

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// readTask copies one row group of old events to a spill file, without those that are withdrawn.
type readTask struct {
	RowGroup   layout.OldRowGroup
	Withdrawal *Withdrawal
}

type readResult struct {
	Events             spill.Name
	Changed            bool
	Touched            keys.Set
	ProvisionalRemoved int64
	OverlappingLogs    []string
}

func (t readTask) Do(ctx context.Context, worker *task.Worker) (result readResult, err error) {
	events, overlapping := worker.Spills.NewWriter(), map[string]bool{}
	var touched keys.Builder
	var event schemas.Event
	err = t.RowGroup.Scan(ctx, schemas.Events.Table, load.Query{}, func(row schemas.Row) error {
		t.Withdrawal.unpack(row, &event)
		key, err := keys.OfEvent(&event)
		if err != nil {
			return err
		}
		isReplaced := t.Withdrawal.replaces(&event)
		if !t.Withdrawal.removeFrom(&event) {
			events.Add(key, 0, row)
			return nil
		}
		result.Changed = true
		if event.SourceID != "" {
			spill.Pack(events, key, 0, schemas.Events, &event)
			if isReplaced {
				addSources(overlapping, &event)
			}
			return nil
		}
		touched.Add(keys.Family(keys.Group(key)))
		if raw, ok := transform.Link(&event); ok {
			touched.AddLink(keys.Group(key), raw)
		}
		if event.SourceProvisional.Value() {
			result.ProvisionalRemoved++
		}
		return nil
	})
	name, closeErr := events.Close()
	result.Events, result.Touched, result.OverlappingLogs = name, touched.Set(), slices.Collect(maps.Keys(overlapping))
	return result, cmp.Or(err, closeErr)
}
