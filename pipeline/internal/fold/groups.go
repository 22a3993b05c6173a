package fold

import (
	"context"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

// The tag of an event is 0 until it is regrouped, and from then on its label plus 1.
func tagOf(label uint64) uint64 { return label + 1 }

func labelOf(tag uint64) uint64 { return max(tag, 1) - 1 }

// eachGroup visits the selected events by group, in order, holding only some
// groups at a time. A row stays valid for as long as it is referred to, until
// the task ends. Groups that are too large are passed over, and returned.
func eachGroup(ctx context.Context, worker *task.Worker, events []spill.Name, sizes task.Sizes, selection spill.Selection,
	visit func([]spill.Entry),
) (refusals []catalog.Refusal, err error) {
	set, err := worker.Spills.Open(events...)
	if err != nil {
		return nil, err
	}
	for i, part := range set.Divide(selection.Keys, 2*loadBytes(sizes)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if i > 0 {
			worker.Loader.KeepRows()
		}
		groups, oversized, err := worker.Loader.LoadWithin(set, spill.Selection{Keys: part, Skip: selection.Skip}, sizes.Job)
		if err != nil {
			return nil, err
		}
		refused, err := sizes.Refuse(set, selection, oversized, false)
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

// unpacked holds the events of one group.
type unpacked struct {
	rows   []schemas.Event
	events []*schemas.Event
	labels []uint64
}

func (u *unpacked) fill(entries []spill.Entry) {
	u.rows = slices.Grow(u.rows[:0], len(entries))[:len(entries)]
	u.events, u.labels = u.events[:0], u.labels[:0]
	for i, entry := range entries {
		schemas.Events.Unpack(entry.Row, &u.rows[i])
		u.events, u.labels = append(u.events, &u.rows[i]), append(u.labels, labelOf(entry.Tag))
	}
}
