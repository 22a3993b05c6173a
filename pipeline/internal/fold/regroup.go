package fold

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/transform"
)

// regroupTask takes the groups in Keys that are both needed and linked through
// one round of [transform.Folder.Regroup].
type regroupTask struct {
	Round          int
	Events         []spill.Name
	Sizes          task.Sizes
	Keys           spill.Range
	Needed, Linked keys.Set
	Disguised      *policy.Rules
}

type regroupResult struct {
	Events   spill.Name
	Refusals []catalog.Refusal
}

func (t regroupTask) Do(ctx context.Context, worker *task.Worker) (regroupResult, error) {
	moved, needed, linked := worker.Spills.NewWriter(), t.Needed.Cursor(), t.Linked.Cursor()
	selection := spill.Selection{Keys: t.Keys, Skip: func(entry spill.Entry) bool { return !linked.Holds(entry.Key) || !needed.Holds(entry.Key) }}
	var folder transform.Folder
	var group unpacked
	eraser := t.Disguised.NewEraser()
	refusals, err := eachGroup(ctx, worker, t.Events, t.Sizes, selection, func(entries []spill.Entry) {
		group.fill(entries)
		disguise(eraser, group.events)
		folder.Regroup(t.Round, keys.Group(entries[0].Key), group.events, func(index int, to transform.Group, label uint64) {
			moved.Add(keys.Of(to), tagOf(label), entries[index].Row)
		})
	})
	name, closeErr := moved.Close()
	return regroupResult{Events: name, Refusals: refusals}, cmp.Or(err, folder.Err(), closeErr)
}
