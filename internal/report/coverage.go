package report

import (
	"context"
	"iter"
	"maps"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// coverage is what tells whether a cluster's logs for the period are complete.
type coverage struct {
	cluster        string
	lastEvent      schemas.Time
	daysWithEvents map[query.Day]bool
	gaps           []query.Interval

	failedFiles, rejected, guessedYears int64
}

func newCoverage(cluster string) *coverage {
	return &coverage{cluster: cluster, daysWithEvents: map[query.Day]bool{}}
}

// coverageScans gives f a coverage for each cluster, and returns the scans that fill them.
func (f *figures) coverageScans(ctx context.Context, source query.Source) ([]query.AnyScan, error) {
	events, err := source.EventFiles(f.period)
	if err != nil {
		return nil, err
	}
	logs, err := source.Files(schemas.Sources.Table)
	if err != nil {
		return nil, err
	}
	dumped, err := source.Coverage(ctx, time.Now())
	if err != nil {
		return nil, err
	}
	byCluster := map[string]*coverage{}
	for _, cluster := range source.Clusters {
		byCluster[cluster] = newCoverage(cluster)
		byCluster[cluster].gaps = dumped[cluster].GapsIn(f.period)
		f.coverage = append(f.coverage, byCluster[cluster])
	}
	collect := func(part *coverage) { byCluster[part.cluster].merge(part) }
	return []query.AnyScan{
		query.Scan[schemas.Event, *coverage]{
			Table: schemas.Events, Files: events, Query: load.Query{Columns: []string{"event_time"}}, Read: f.readEvents, Collect: collect,
		},
		query.Scan[schemas.Source, *coverage]{
			Table: schemas.Sources, Files: logs, Read: f.readLogs, Collect: collect,
			Query: load.Query{Columns: []string{"status", "first_event_time", "last_event_time", "rejected", "year_source"}},
		},
	}, nil
}

func (f *figures) readEvents(cluster string, events iter.Seq[*schemas.Event]) *coverage {
	c := newCoverage(cluster)
	for event := range events {
		if f.period.Holds(event.EventTime) {
			c.lastEvent = c.lastEvent.Max(event.EventTime)
			c.daysWithEvents[f.period.DayOf(event.EventTime)] = true
		}
	}
	return c
}

// readLogs counts a file unless it is known to lie outside the period. The
// unread part of a failed file could lie anywhere.
func (f *figures) readLogs(cluster string, logs iter.Seq[*schemas.Source]) *coverage {
	c := newCoverage(cluster)
	for log := range logs {
		if log.Status == schemas.SourceFailed {
			c.failedFiles++
		}
		if log.FirstEventTime.Valid() && !f.period.Overlaps(log.FirstEventTime, log.LastEventTime) {
			continue
		}
		c.rejected += log.Rejected.Value()
		if log.YearSource == schemas.FromMtime {
			c.guessedYears++
		}
	}
	return c
}

func (c *coverage) merge(other *coverage) {
	c.lastEvent = c.lastEvent.Max(other.lastEvent)
	maps.Copy(c.daysWithEvents, other.daysWithEvents)
	c.failedFiles += other.failedFiles
	c.rejected += other.rejected
	c.guessedYears += other.guessedYears
}
