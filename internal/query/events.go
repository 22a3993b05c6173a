package query

import (
	"context"
	"iter"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// EventFiles lists the files that may hold events of the period.
func (s Source) EventFiles(p Period) (files []load.File) {
	first, last := calendar.DayOf(p.from), calendar.DayOf(p.until.AddSeconds(-1))
	for _, file := range s.Files(schemas.Events.Table) {
		// A file of events is named for its first day, and ends within that month.
		firstDay, _ := calendar.ParseDay(file.Name)
		if firstDay <= last && first <= firstDay.Month().LastDay() && p.mayHold(file) {
			files = append(files, file)
		}
	}
	return files
}

// NewestEvent returns the time of a cluster's last event before until, or NULL. A caller
// may only need to know that this is no earlier than enough. If the manifest shows as much,
// no file is read and enough is returned.
func (s Source) NewestEvent(ctx context.Context, cluster *load.Cluster, until, enough schemas.Time) (schemas.Time, error) {
	for _, file := range slices.Backward(cluster.Files(schemas.Events.Table)) {
		firstDay, _ := calendar.ParseDay(file.Name)
		_, last, isKnown := file.Times()
		switch first := firstDay.Start(); {
		case !first.Before(until):
			continue
		case isKnown && last.Before(until) && !first.Before(enough):
			return enough, nil
		}
		if newest, err := s.lastEventBefore(ctx, file, until); err != nil || newest.Valid() {
			return newest, err
		}
	}
	return schemas.Time{}, nil
}

func (s Source) lastEventBefore(ctx context.Context, file load.File, until schemas.Time) (newest schemas.Time, err error) {
	err = Scan[schemas.Event, schemas.Time]{
		Table: schemas.Events, Files: []load.File{file}, Query: load.Query{Columns: []string{"event_time"}},
		Read: func(_ string, events iter.Seq[*schemas.Event]) (last schemas.Time) {
			for event := range events {
				if event.EventTime.Before(until) {
					last = last.Max(event.EventTime)
				}
			}
			return last
		},
		Collect: func(last schemas.Time) { newest = newest.Max(last) },
	}.Run(ctx, s)
	return newest, err
}
