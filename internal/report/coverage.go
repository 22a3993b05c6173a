package report

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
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

// readEvents begins the coverage of each cluster.
func (f *figures) readEvents(ctx context.Context) error {
	for _, cluster := range f.Clusters {
		f.coverage = append(f.coverage, &coverage{cluster: cluster, daysWithEvents: map[calendar.Day]bool{}})
	}
	return query.Scan[schemas.Event, *coverage]{
		Table: schemas.Events, Files: f.EventFiles(f.Period), Query: load.Query{Columns: []string{"event_time"}},
		Read: f.coverageByEvents, Collect: f.addCoverage,
	}.Run(ctx, f.Source)
}

func (f *figures) coverageByEvents(cluster string, events iter.Seq[*schemas.Event]) *coverage {
	c := &coverage{cluster: cluster, daysWithEvents: map[calendar.Day]bool{}}
	days, lastDay := query.NewDayFinder(f.Period), calendar.AllDays.First
	for event := range events {
		if !f.Period.Holds(event.EventTime) {
			continue
		}
		c.lastEvent = c.lastEvent.Max(event.EventTime)
		if day := days.DayOf(event.EventTime); day != lastDay {
			c.daysWithEvents[day], lastDay = true, day
		}
	}
	return c
}

// readLogs completes the coverage of each cluster.
func (f *figures) readLogs(ctx context.Context) error {
	return query.Scan[schemas.Source, *coverage]{
		Table: schemas.Sources, Files: f.Files(schemas.Sources.Table),
		Query: load.Query{Columns: []string{"status", "first_event_time", "last_event_time", "rejected", "year_source"}},
		Read:  f.coverageByLogs, Collect: f.addCoverage,
	}.Run(ctx, f.Source)
}

// coverageByLogs counts a file unless it is known to lie outside the period. The
// unread part of a failed file could lie anywhere.
func (f *figures) coverageByLogs(cluster string, logs iter.Seq[*schemas.Source]) *coverage {
	c := &coverage{cluster: cluster}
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

func (f *figures) addCoverage(part *coverage) {
	c := f.coverage[slices.Index(f.Clusters, part.cluster)]
	c.lastEvent = c.lastEvent.Max(part.lastEvent)
	maps.Copy(c.daysWithEvents, part.daysWithEvents)
	c.failedFiles += part.failedFiles
	c.rejected += part.rejected
	c.guessedYears += part.guessedYears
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
