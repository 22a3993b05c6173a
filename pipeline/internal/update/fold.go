package update

import (
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// foldTheRest folds the touched families that reach beyond one unit.
func (u *update) foldTheRest(ctx context.Context) error {
	roots, err := u.followLinks(ctx)
	if err != nil {
		return err
	}
	if err := u.fetchHeads(ctx); err != nil {
		return err
	}
	if len(roots) > 0 {
		if err := u.regroup(ctx, roots); err != nil {
			return err
		}
	}
	if err := u.eachTouched(ctx, u.foldFamilies); err != nil {
		return err
	}
	u.byFamily.Close()
	if err := u.jobs.Seal(); err != nil {
		return err
	}
	return u.attempts.Seal()
}

// fetchHeads adds the touched families' events in otherFiles to byFamily, and seals it.
func (u *update) fetchHeads(ctx context.Context) error {
	query := load.Query{JobNumbers: jobNumbers(u.touched)}
	for _, column := range schemas.Events.Columns[:attrsColumn] {
		query.Columns = append(query.Columns, column.Name)
	}
	err := u.each(ctx, len(u.otherFiles), func(ctx context.Context, w *worker, i int) error {
		heads := u.byFamily.Writer()
		defer heads.Release()
		return scan(ctx, schemas.Events.Table, u.otherFiles[i], query, func(head schemas.Row) {
			schemas.Events.Unpack(head, &w.event)
			heads.Add(eventFamily(&w.event), 0, head)
		})
	})
	if err != nil {
		return err
	}
	return u.byFamily.Seal()
}

// regroup brings linked families together under their root.
func (u *update) regroup(ctx context.Context, roots kin) error {
	byRoot := u.Space.New()
	err := u.eachTouched(ctx, func(families iter.Seq[[]shuffle.Entry]) {
		to := byRoot.Writer()
		defer to.Release()
		for entries := range families {
			root, linked := roots[entries[0].Key]
			if !linked {
				root = entries[0].Key
			}
			for _, entry := range entries {
				to.Add(root, 0, entry.Row)
			}
		}
	})
	u.byFamily.Close()
	if u.byFamily = byRoot; err != nil {
		return err
	}
	return byRoot.Seal()
}

// eachTouched gives visit the touched families of byFamily, a unit at a time.
// These units are small, since they have no row group to fill.
func (u *update) eachTouched(ctx context.Context, visit func(iter.Seq[[]shuffle.Entry])) error {
	events := shuffle.Set{u.byFamily}
	units := events.Divide(shuffle.Everything, u.UnitBytes/4)
	return u.each(ctx, len(units), func(_ context.Context, w *worker, i int) error {
		families, err := w.loader.Load(events, units[i], familyMask)
		if err != nil {
			return err
		}
		visit(func(yield func([]shuffle.Entry) bool) {
			for entries := range families {
				if u.isTouched(entries[0].Key) && !yield(entries) {
					return
				}
			}
		})
		return nil
	})
}

func (u *update) foldFamilies(families iter.Seq[[]shuffle.Entry]) {
	folder := u.newFolder()
	defer folder.close()
	var unpacked []schemas.Event
	var events []*schemas.Event
	for entries := range families {
		unpacked, events = slices.Grow(unpacked[:0], len(entries))[:len(entries)], events[:0]
		for i, entry := range entries {
			schemas.Events.Unpack(entry.Row, &unpacked[i])
			events = append(events, &unpacked[i])
		}
		folder.fold(events)
	}
}

// folder folds families into the update's jobs and attempts, on one goroutine.
type folder struct {
	u              *update
	rules          transform.Folder
	jobs, attempts *shuffle.Writer
	// The month of the last job, which is nearly always that of the next.
	first, last calendar.Day
}

func (u *update) newFolder() *folder {
	return &folder{u: u, rules: transform.Folder{Cluster: u.Cluster.Name()}, jobs: u.jobs.Writer(), attempts: u.attempts.Writer(), last: -1}
}

func (f *folder) fold(events []*schemas.Event) { f.rules.Fold(events, f.add) }

func (f *folder) add(result *transform.Result) {
	key := jobKey(&result.Job)
	shuffle.Pack(f.jobs, key, foldedTag, schemas.Jobs, &result.Job)
	if day := calendar.Day(key >> shuffle.GroupShift); day < f.first || day > f.last {
		f.first, f.last = day.Month().FirstDay(), day.Month().LastDay()
	}
	for i := range result.Attempts {
		attempt := &result.Attempts[i]
		shuffle.Pack(f.attempts, attemptKey(attempt, f.first, f.last), foldedTag, schemas.Attempts, attempt)
	}
	if len(result.Warnings) > 0 {
		f.u.locked(func() { f.u.outcome.Warnings = append(f.u.outcome.Warnings, result.Warnings...) })
	}
}

func (f *folder) close() {
	f.jobs.Release()
	f.attempts.Release()
}
