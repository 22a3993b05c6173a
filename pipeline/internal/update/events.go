package update

import (
	"context"
	"iter"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

var (
	// The fold reads the columns before attrs, which are called a row's head.
	attrsColumn       = schemas.Events.Index("attrs")
	provisionalColumn = schemas.Events.Index("source_provisional")
)

// mergeEvents rewrites the regions of events that the change touches, and adds
// the heads of all their events to byFamily. It returns the other files.
func (u *update) mergeEvents(ctx context.Context, byFamily *shuffle.Shuffle) ([]load.File, error) {
	regions, err := layoutOf(u.Cluster.Files(schemas.Events.Table))
	if err != nil {
		return nil, err
	}
	for group := range (shuffle.Set{u.Intake.events}).Groups() {
		if day := calendar.Day(group); u.Months.Holds(day.Month()) {
			regions.selectDay(day)
		}
	}
	for _, days := range u.Withdrawal.days {
		regions.selectFiles(days[0], days[1])
	}
	if u.Refold {
		regions.selectFiles(0, lastDay)
	}
	selected, otherFiles := regions.split()

	old, err := u.pour(ctx, schemas.Events.Table, selected, u.pourEvent)
	defer old.Close()
	if err != nil {
		return nil, err
	}
	return otherFiles, u.run(ctx, rewrite{
		table: schemas.Events.Table, regions: selected, rows: shuffle.Set{old, u.Intake.events},
		// A record that is read again may come back with another time.
		rowsMove: len(u.Withdrawal.days) > 0,
		combine: func(w *worker, families iter.Seq[[]shuffle.Entry], rows *load.Encoder) bool {
			return u.mergeUnit(&w.merger, families, rows, byFamily)
		},
	})
}

func (u *update) pourEvent(w *worker, r *region, row schemas.Row, to *shuffle.Writer) {
	event := &w.merger.kept
	head := schemas.Events.UnpackBefore(attrsColumn, row, event)
	key, provisional := eventKey(event), isProvisional(row[len(head):])
	if u.Withdrawal.mayConcern(provisional) {
		schemas.Events.Unpack(row, event)
		if withdrawn := u.Withdrawal.apply(event); withdrawn {
			r.changed.Store(true)
			if event.SourceID == "" {
				u.noteRemoved(event)
				return
			}
			row = schemas.Row(schemas.Events.Pack(nil, event))
		}
	}
	to.Add(key, tagOf(0, provisional), row)
}

func isProvisional(cells schemas.Row) bool {
	for cell := (schemas.Cell{}); cells != ""; {
		if cell, cells = cells.Cut(); cell.Column == provisionalColumn {
			return cell.Int() != 0
		}
	}
	return false
}

func (u *update) noteRemoved(event *schemas.Event) {
	u.locked(func() {
		u.touched = appendNew(u.touched, eventFamily(event))
		u.links = appendLink(u.links, event)
		if event.SourceProvisional.Value() {
			u.outcome.EventsAdded-- // What takes its place is no addition.
		}
	})
}

func (u *update) mergeUnit(m *merger, families iter.Seq[[]shuffle.Entry], rows *load.Encoder, byFamily *shuffle.Shuffle) bool {
	m.begin(u.Intake.origins, rows, byFamily.Writer())
	defer m.heads.Release()
	for entries := range families {
		m.mergeFamily(entries)
	}
	u.locked(func() {
		u.touched, u.links = append(u.touched, m.touched...), append(u.links, m.links...)
		u.outcome.EventsAdded += m.added
	})
	return m.changed
}

// appendNew appends value unless it is already last.
func appendNew[T comparable](values []T, value T) []T {
	if len(values) > 0 && values[len(values)-1] == value {
		return values
	}
	return append(values, value)
}
