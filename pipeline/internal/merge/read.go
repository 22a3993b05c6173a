package merge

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

// readTask copies one row group of old events to a spill file, without those that are withdrawn.
type readTask struct {
	RowGroup     layout.OldRowGroup
	Withdrawal   *Withdrawal
	PrunedBefore schemas.Time
	// Upgrade is nil unless an earlier release may have stored the events.
	Upgrade *upgrade
}

type readResult struct {
	Events  spill.Name
	Changed bool
	Touched keys.Set
	// Digest is that of all the events as they were stored.
	Digest spill.Digest
	// Removed counts the events that were withdrawn, and Provisional those of them that were provisional.
	Removed, Provisional int64
}

func (t readTask) Do(ctx context.Context, worker *task.Worker) (result readResult, err error) {
	events := worker.Spills.NewWriter()
	var touched keys.Builder
	var event schemas.Event
	err = t.RowGroup.Scan(ctx, schemas.Events.Table, load.Query{}, func(row schemas.Row) error {
		content := transform.Content(row, schemas.Events.UnpackBefore(attrsColumn, row, &event))
		result.Digest += spill.DigestOf(content)
		key, err := keys.OfEvent(&event)
		if err != nil {
			return err
		}
		if t.Upgrade == nil && !t.Withdrawal.mayConcern(row[len(content):]) {
			events.Add(key, 0, row)
			return nil
		}
		schemas.Events.Unpack(row, &event)
		if t.Upgrade != nil {
			t.Upgrade.apply(&event)
		}
		wasWithdrawn := t.Withdrawal.removeFrom(&event, t.PrunedBefore)
		result.Changed = result.Changed || wasWithdrawn
		if !wasWithdrawn || event.SourceID != "" {
			spill.Pack(events, key, 0, schemas.Events, &event)
			return nil
		}
		touch(&touched, keys.Group(key), &event)
		result.Removed++
		if event.SourceProvisional.Value() {
			result.Provisional++
		}
		return nil
	})
	name, closeErr := events.Close()
	result.Events, result.Touched = name, touched.Set()
	return result, cmp.Or(err, closeErr)
}

// touch adds the jobs that an event may have been part of.
func touch(touched *keys.Builder, group transform.Group, event *schemas.Event) {
	touched.Add(keys.Family(group))
	if raw, ok := transform.Link(event); ok {
		touched.AddLink(group, raw)
	}
}
