package report

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// coverage is what tells whether a cluster's logs for the period are complete.
type coverage struct {
	cluster        string
	lastEvent      schemas.Time
	daysWithEvents map[calendar.Day]bool

	failedFiles, rejected, guessedYears int64
}

func newCoverage(cluster string) *coverage {
	return &coverage{cluster: cluster, daysWithEvents: map[calendar.Day]bool{}}
}

func (f *figures) readCoverage(ctx context.Context) error {
	events, logs := f.EventFiles(f.Period), f.Files(schemas.Sources.Table)
	byCluster := map[string]*coverage{}
	for _, cluster := range f.Clusters {
		byCluster[cluster] = newCoverage(cluster)
		f.coverage = append(f.coverage, byCluster[cluster])
	}
	collect := func(part *coverage) { byCluster[part.cluster].merge(part) }
	return f.Execute(ctx,
		query.Scan[schemas.Event, *coverage]{
			Table: schemas.Events, Files: events, Query: load.Query{Columns: []string{"event_time"}}, Read: f.readEvents, Collect: collect,
		},
		query.Scan[schemas.Source, *coverage]{
			Table: schemas.Sources, Files: logs, Read: f.readLogs, Collect: collect,
			Query: load.Query{Columns: []string{"status", "first_event_time", "last_event_time", "rejected", "year_source"}},
		},
	)
}

func (f *figures) readEvents(cluster string, events iter.Seq[*schemas.Event]) *coverage {
	c := newCoverage(cluster)
	for event := range events {
		if f.Period.Holds(event.EventTime) {
			c.lastEvent = c.lastEvent.Max(event.EventTime)
			c.daysWithEvents[f.Period.DayOf(event.EventTime)] = true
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
		if log.FirstEventTime.Valid() && !f.Period.Overlaps(log.FirstEventTime, log.LastEventTime) {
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

// daysWithEvents counts the days on which any cluster has one.
func (f *figures) daysWithEvents() int64 {
	days := map[calendar.Day]bool{}
	for _, c := range f.coverage {
		maps.Copy(days, c.daysWithEvents)
	}
	return int64(len(days))
}

func (f *figures) coverageTable() table {
	t := table{
		ID: "coverage", Title: "How complete the data is", Note: f.shortfalls(), TextColumns: 2,
		Headings: []string{"Cluster", "Last event", "Days without events", "Failed files", "Rejected records", "Files with a guessed year"},
	}
	for _, c := range f.coverage {
		last := ""
		if c.lastEvent.Valid() {
			last = c.lastEvent.Value().In(f.Period.Zone).Format(minuteLayout)
		}
		t.Rows = append(t.Rows, []cell{text(f.withoutUserNames(c.cluster)), text(last),
			count(int64(f.Period.Days.Count()) - int64(len(c.daysWithEvents))), count(c.failedFiles), count(c.rejected), count(c.guessedYears)})
	}
	return t
}

// shortfalls says in what ways the totals may be too low.
func (f *figures) shortfalls() string {
	var sentences []string
	say := func(jobs int64, format string) {
		if jobs > 0 {
			sentences = append(sentences, fmt.Sprintf(format, words.Count(jobs, "job")))
		}
	}
	say(f.openJobs, "The logs show no end for %s; hours count up to the last event.")
	say(f.jobsMissingAttempts, "Some attempts of %s are not in the logs.")
	say(f.jobsWithoutCoreHours, "The core hours of %s are unknown, and so not in the totals.")
	return cmp.Or(strings.Join(sentences, " "), "Every job has ended, has known core hours, and is not known to lack an attempt.")
}
