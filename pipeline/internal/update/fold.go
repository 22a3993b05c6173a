package update

import (
	"context"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// A fold unit is smaller than the others, since it has no row group to fill.
const foldUnitsPerUnit = 4

// fold folds the touched families into jobs and attempts. byFamily holds their
// events from the rewritten regions; the rest are in otherFiles.
func (u *update) fold(ctx context.Context, byFamily *shuffle.Shuffle, otherFiles []load.File, jobs, attempts *shuffle.Shuffle) error {
	roots, err := u.followLinks(ctx, otherFiles)
	if err != nil {
		return err
	}
	if err := u.fetchHeads(ctx, otherFiles, byFamily); err != nil {
		return err
	}
	if len(roots) > 0 {
		byRoot := u.Space.New()
		defer byRoot.Close()
		if err := u.regroup(ctx, byFamily, roots, byRoot); err != nil {
			return err
		}
		byFamily.Close()
		byFamily = byRoot
	}
	events := shuffle.Set{byFamily}
	units := events.Divide(shuffle.Everything, u.UnitBytes/foldUnitsPerUnit)
	err = u.each(ctx, len(units), func(_ context.Context, w *worker, i int) error {
		return u.foldUnit(w, events, units[i], jobs, attempts)
	})
	if err != nil {
		return err
	}
	if err := jobs.Seal(); err != nil {
		return err
	}
	return attempts.Seal()
}

// fetchHeads adds the touched families' events in files to byFamily, and seals it.
func (u *update) fetchHeads(ctx context.Context, files []load.File, byFamily *shuffle.Shuffle) error {
	query := load.Query{JobNumbers: jobNumbers(u.touched)}
	for _, column := range schemas.Events.Columns[:attrsColumn] {
		query.Columns = append(query.Columns, column.Name)
	}
	err := u.each(ctx, len(files), func(ctx context.Context, w *worker, i int) error {
		heads, event := byFamily.Writer(), &w.merger.kept
		defer heads.Release()
		return scan(ctx, schemas.Events.Table, files[i], query, func(head schemas.Row) {
			schemas.Events.Unpack(head, event)
			heads.Add(eventFamily(event), 0, head)
		})
	})
	if err != nil {
		return err
	}
	return byFamily.Seal()
}

// regroup brings linked families together under their root.
func (u *update) regroup(ctx context.Context, byFamily *shuffle.Shuffle, roots kin, byRoot *shuffle.Shuffle) error {
	events := shuffle.Set{byFamily}
	units := events.Divide(shuffle.Everything, u.UnitBytes/foldUnitsPerUnit)
	err := u.each(ctx, len(units), func(_ context.Context, w *worker, i int) error {
		families, err := w.loader.Load(events, units[i], familyMask)
		if err != nil {
			return err
		}
		to := byRoot.Writer()
		defer to.Release()
		for entries := range families {
			root, linked := roots[entries[0].Key]
			if !linked {
				root = entries[0].Key
			}
			if u.isTouched(entries[0].Key) {
				for _, entry := range entries {
					to.Add(root, 0, entry.Row)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return byRoot.Seal()
}

func (u *update) foldUnit(w *worker, events shuffle.Set, keys shuffle.Range, jobs, attempts *shuffle.Shuffle) error {
	families, err := w.loader.Load(events, keys, familyMask)
	if err != nil {
		return err
	}
	out := foldOutput{jobs: jobs.Writer(), attempts: attempts.Writer()}
	defer out.jobs.Release()
	defer out.attempts.Release()

	folder, emit := transform.Folder{Cluster: u.Cluster.Name()}, out.add
	var unpacked []schemas.Event
	var family []*schemas.Event
	for entries := range families {
		if !u.isTouched(entries[0].Key) {
			continue
		}
		unpacked, family = slices.Grow(unpacked[:0], len(entries))[:len(entries)], family[:0]
		for i, entry := range entries {
			schemas.Events.Unpack(entry.Row, &unpacked[i])
			family = append(family, &unpacked[i])
		}
		folder.Fold(family, emit)
	}
	u.locked(func() { u.outcome.Warnings = append(u.outcome.Warnings, out.warnings...) })
	return nil
}

type foldOutput struct {
	jobs, attempts *shuffle.Writer
	warnings       []string
	packed         []byte
	// The month of the last job, which is nearly always that of the next.
	first, last calendar.Day
}

func (o *foldOutput) add(result *transform.Result) {
	key := jobKey(&result.Job)
	o.packed = schemas.Jobs.Pack(o.packed[:0], &result.Job)
	o.jobs.AddBytes(key, foldedTag, o.packed)
	if day := calendar.Day(key >> shuffle.GroupShift); day < o.first || day >= o.last {
		o.first, o.last = day.Month().FirstDay(), day.Month().LastDay()
	}
	for i := range result.Attempts {
		attempt := &result.Attempts[i]
		o.packed = schemas.Attempts.Pack(o.packed[:0], attempt)
		o.attempts.AddBytes(attemptKey(attempt, o.first, o.last), foldedTag, o.packed)
	}
	o.warnings = append(o.warnings, result.Warnings...)
}
