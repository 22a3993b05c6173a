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

// mergeEvents rewrites the regions of events that the change touches.
func (u *update) mergeEvents(ctx context.Context) error {
	regions, err := layoutOf(u.Cluster.Files(schemas.Events.Table))
	if err != nil {
		return err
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
	u.otherFiles = otherFiles

	old, err := u.pour(ctx, schemas.Events.Table, selected, u.pourEvent)
	if err != nil {
		return err
	}
	defer old.Close()
	return u.run(ctx, rewrite{
		table: schemas.Events.Table, regions: selected, rows: shuffle.Set{old, u.Intake.events},
		// A record that is read again may come back with another time.
		rowsMove: len(u.Withdrawal.days) > 0,
		combine:  u.mergeUnit,
	})
}

func (u *update) pourEvent(w *worker, r *region, row schemas.Row, to *shuffle.Writer) {
	event := &w.event
	head := schemas.Events.UnpackBefore(attrsColumn, row, event)
	key, provisional := eventKey(event), isProvisional(row[len(head):])
	u.Intake.spans.note(key, event)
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
	for at := 0; at < len(cells); {
		switch {
		case cells.Column(at) == provisionalColumn:
			provisional, _ := cells.Number(at)
			return provisional.Int() != 0
		case cells.IsNumber(at):
			_, at = cells.Number(at)
		default:
			_, at = cells.Text(at)
		}
	}
	return false
}

func (u *update) noteRemoved(event *schemas.Event) {
	u.Intake.spans.scatter(eventFamily(event)) // Its unit would not know that it is touched.
	u.locked(func() {
		u.touched = appendNew(u.touched, eventFamily(event))
		u.links = appendLink(u.links, event)
		if event.SourceProvisional.Value() {
			u.outcome.EventsAdded-- // What takes its place is no addition.
		}
	})
}

func (u *update) mergeUnit(w *worker, keys shuffle.Range, families iter.Seq[[]shuffle.Entry], rows *load.Encoder) bool {
	m, folder, heads := &w.merger, u.newFolder(), u.byFamily.Writer()
	defer folder.close()
	defer heads.Release()
	m.origins, m.rows, m.changed, m.added = u.Intake.origins, rows, false, 0

	var touched []uint64
	var links []link
	numberedUpTo := load.HighestJobNumber(u.otherFiles)
	for entries := range families {
		family := entries[0].Key & familyMask
		if m.merge(entries); m.touched {
			touched = append(touched, family)
		}
		if jobNumber(family) > numberedUpTo && u.Intake.spans.isWithin(family, keys) {
			if m.touched || u.Refold {
				folder.fold(m.events)
			}
			continue
		}
		for i, event := range m.events {
			heads.Add(family, 0, m.heads[i])
			links = appendLink(links, event)
		}
	}
	u.locked(func() {
		u.touched, u.links = append(u.touched, touched...), append(u.links, links...)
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
