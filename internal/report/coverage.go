package report

import (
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

func (r *Report) readCoverage(ctx context.Context) error {
	for _, cluster := range r.Clusters {
		r.coverage = append(r.coverage, &coverage{cluster: cluster, daysWithEvents: map[calendar.Day]bool{}})
	}
	err := query.Scan[schemas.Event, *coverage]{
		Table: schemas.Events, Files: r.EventFiles(r.Period), Query: load.Query{Columns: []string{"event_time"}},
		Read: r.coverageByEvents, Collect: r.addCoverage,
	}.Run(ctx, r.Source)
	if err != nil {
		return err
	}
	return query.Scan[schemas.Source, *coverage]{
		Table: schemas.Sources, Files: r.Files(schemas.Sources.Table),
		Query: load.Query{Columns: []string{"status", "first_event_time", "last_event_time", "rejected", "year_source"}},
		Read:  r.coverageByLogs, Collect: r.addCoverage,
	}.Run(ctx, r.Source)
}

func (r *Report) coverageByEvents(cluster string, events iter.Seq[*schemas.Event]) *coverage {
	c := &coverage{cluster: cluster, daysWithEvents: map[calendar.Day]bool{}}
	days, lastDay := query.NewDayFinder(r.Period), calendar.AllDays.First
	for event := range events {
		if !r.Period.Holds(event.EventTime) {
			continue
		}
		c.lastEvent = c.lastEvent.Max(event.EventTime)
		if day := days.DayOf(event.EventTime); day != lastDay {
			c.daysWithEvents[day], lastDay = true, day
		}
	}
	return c
}

// coverageByLogs counts a file unless it is known to lie outside the period. The
// unread part of a failed file could lie anywhere.
func (r *Report) coverageByLogs(cluster string, logs iter.Seq[*schemas.Source]) *coverage {
	c := &coverage{cluster: cluster}
	for log := range logs {
		if log.Status == schemas.SourceFailed {
			c.failedFiles++
		}
		if log.FirstEventTime.Valid() && !r.Period.Overlaps(log.FirstEventTime, log.LastEventTime) {
			continue
		}
		c.rejected += log.Rejected.Value()
		if log.YearSource == schemas.FromMtime {
			c.guessedYears++
		}
	}
	return c
}

func (r *Report) addCoverage(part *coverage) {
	c := r.coverage[slices.Index(r.Clusters, part.cluster)]
	c.lastEvent = c.lastEvent.Max(part.lastEvent)
	maps.Copy(c.daysWithEvents, part.daysWithEvents)
	c.failedFiles += part.failedFiles
	c.rejected += part.rejected
	c.guessedYears += part.guessedYears
}

// coverageTable has the clusters whose logs seem to lack something.
func (p *page) coverageTable() *table {
	t := &table{
		ID: "coverage", Title: "What the logs lack", names: 2,
		headings: []string{"Cluster", "Last event", "Days without events", "Failed files", "Rejected records", "Files with a guessed year"},
	}
	for _, c := range p.coverage {
		last := "none"
		if c.lastEvent.Valid() {
			last = c.lastEvent.Value().In(p.Period.Zone).Format(minuteLayout)
		}
		emptyDays := int64(p.loggedPart(p.Period.Days).Count() - len(c.daysWithEvents))
		if p.each == nil && emptyDays+c.failedFiles+c.rejected+c.guessedYears > 0 {
			t.rows = append(t.rows, []cell{
				text(p.withoutUserNames(c.cluster)), text(last), count(emptyDays), count(c.failedFiles), count(c.rejected), count(c.guessedYears),
			})
		}
	}
	return t
}

// shortfalls says in what ways the totals may be too low.
func (p *page) shortfalls() string {
	var sentences []string
	say := func(jobs int64, format string) {
		if jobs > 0 {
			sentences = append(sentences, fmt.Sprintf(format, words.Count(jobs, "job")))
		}
	}
	say(p.open, "The logs show no end for %s; hours count up to the last event.")
	say(p.missingAttempts, "Some attempts of %s are not in the logs.")
	say(p.withoutCoreHours, "The core hours of %s are unknown, and so not in the totals.")
	if p.failedStartsOnUnknownHosts > 0 {
		sentences = append(sentences, "The logs name no host for "+words.Count(p.failedStartsOnUnknownHosts, "failed start")+".")
	}
	return strings.Join(sentences, " ")
}
