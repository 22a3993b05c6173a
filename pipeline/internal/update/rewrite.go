package update

import (
	"context"
	"iter"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

// rewrite is the writing of some regions of one table.
type rewrite struct {
	table   *schemas.Table
	regions layout
	// rows holds the regions' old rows as well as the new ones.
	rows shuffle.Set
	// combine appends the rows that a unit should hold, given its entries by
	// family, and reports whether they differ from the old ones.
	combine  func(w *worker, keys shuffle.Range, families iter.Seq[[]shuffle.Entry], rows *load.Encoder) (changed bool)
	rowsMove bool
}

// newFile is a file in the making. Its units are encoded at the same time and
// take turns to write.
type newFile struct {
	region *region
	first  calendar.Day
	writer *load.Writer
}

// unit is one row group in the making.
type unit struct {
	file *newFile
	keys shuffle.Range
	// turn closes when the unit before it in the file is written, and is nil
	// for the first. done is nil for the last.
	turn, done chan struct{}
}

// run writes the regions, and adds those that changed to the commit.
func (u *update) run(ctx context.Context, r rewrite) error {
	units := u.plan(r)
	err := u.each(ctx, len(units), func(ctx context.Context, w *worker, i int) error {
		return u.writeUnit(ctx, w, r, units[i])
	})
	for _, unit := range units {
		if file := unit.file; unit.turn == nil && file.writer != nil {
			file.writer.Abort()
			file.region.written = append(file.region.written, file.writer)
		}
	}
	if err != nil {
		return err
	}
	for _, region := range r.regions {
		if region.changed.Load() || u.Rewrite {
			u.commit.Replace(r.table, region.old, region.written, r.rowsMove)
		}
	}
	return nil
}

// plan fills each file with whole days up to UnitBytes. A larger day is a file
// of its own, in several units.
func (u *update) plan(r rewrite) (units []unit) {
	dayBytes := r.rows.Groups()
	for _, region := range r.regions {
		first, sizeBytes := region.first, 0
		for day := region.first; day <= region.last; day++ {
			added := dayBytes[uint64(day)]
			if sizeBytes > 0 && added > 0 && sizeBytes+added > u.UnitBytes {
				units = u.planFile(units, r.rows, &newFile{region: region, first: first}, day)
				first, sizeBytes = day, 0
			}
			sizeBytes += added
		}
		units = u.planFile(units, r.rows, &newFile{region: region, first: first}, region.last+1)
	}
	return units
}

func (u *update) planFile(units []unit, rows shuffle.Set, file *newFile, until calendar.Day) []unit {
	var turn chan struct{}
	for _, keys := range rows.Divide(shuffle.Range{From: dayKey(file.first), Until: dayKey(until)}, u.UnitBytes) {
		units = append(units, unit{file: file, keys: keys, turn: turn, done: make(chan struct{})})
		turn = units[len(units)-1].done
	}
	units[len(units)-1].done = nil
	return units
}

func (u *update) writeUnit(ctx context.Context, w *worker, r rewrite, unit unit) error {
	families, err := w.loader.Load(r.rows, unit.keys, familyMask)
	if err != nil {
		return err
	}
	if w.encoders[r.table.Name] == nil {
		w.encoders[r.table.Name] = load.NewEncoder(r.table)
	}
	rows, file := w.encoders[r.table.Name], unit.file
	if r.combine(w, unit.keys, families, rows) {
		file.region.changed.Store(true)
	}
	if err := rows.Encode(); err != nil {
		return err
	}

	if unit.turn == nil {
		if file.writer, err = u.commit.Create(r.table, file.first.Month().String(), file.first.String()); err != nil {
			return err
		}
	} else {
		select {
		case <-unit.turn:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if err := file.writer.Write(rows); err != nil {
		return err
	}
	if unit.done == nil {
		return file.writer.Close()
	}
	close(unit.done)
	return nil
}

// pour adds the rows of the regions' old files to a new shuffle, through add.
func (u *update) pour(ctx context.Context, table *schemas.Table, regions layout,
	add func(w *worker, r *region, row schemas.Row, to *shuffle.Writer),
) (*shuffle.Shuffle, error) {
	old := u.Space.New()
	err := u.each(ctx, len(regions), func(ctx context.Context, w *worker, i int) error {
		if len(regions[i].old) == 0 {
			return nil
		}
		to := old.Writer()
		defer to.Release()
		return scan(ctx, table, regions[i].old[0], load.Query{}, func(row schemas.Row) { add(w, regions[i], row, to) })
	})
	if err == nil {
		err = old.Seal()
	}
	if err != nil {
		old.Close()
		return nil, err
	}
	return old, nil
}

// scan reads a file for as long as ctx lasts.
func scan(ctx context.Context, table *schemas.Table, file load.File, query load.Query, visit func(schemas.Row)) error {
	return load.ScanPacked(table, file, query, func(row schemas.Row) error {
		visit(row)
		return ctx.Err()
	})
}
