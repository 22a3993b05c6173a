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
	cluster                                        string
	emptyDays, failedFiles, rejected, guessedYears int64
}

// eventDays is the set of the days on which clusters had events.
type eventDays map[clusterDay]bool

type clusterDay struct {
	cluster string
	day     calendar.Day
}

// adder returns a function that takes the events of one cluster, and is fast if they are nearly in order.
func (e eventDays) adder(period query.Period) func(cluster string, event schemas.Time) {
	days, lastDay := query.NewDayFinder(period), calendar.AllDays.First
	return func(cluster string, event schemas.Time) {
		if !period.Holds(event) {
			return
		}
		if day := days.DayOf(event); day != lastDay {
			e[clusterDay{cluster, day}], lastDay = true, day
		}
	}
}

// emptyDays returns those of the period on which a cluster has no known event.
func (r *Report) emptyDays(cluster string) (empty []calendar.Day) {
	days := r.loggedPart(r.Period.Days)
	for day := days.First; day <= days.Last; day++ {
		if !r.current.eventDays[clusterDay{cluster, day}] {
			empty = append(empty, day)
		}
	}
	return empty
}

// readEventDays reads events only where the jobs have shown none, which spares a busy cluster all.
func (r *Report) readEventDays(ctx context.Context, cluster string) error {
	source, empty := r.Source, r.emptyDays(cluster)
	if len(empty) == 0 {
		return nil
	}
	source.Clusters = []string{cluster}
	files := source.EventFiles(query.NewPeriod(calendar.Days{First: empty[0], Last: empty[len(empty)-1]}, r.Period.Zone))
	return query.Scan[schemas.Event, eventDays]{
		Table: schemas.Events, Files: files, Query: load.Query{Columns: []string{"event_time"}},
		Read: func(cluster string, events iter.Seq[*schemas.Event]) eventDays {
			part := eventDays{}
			add := part.adder(r.Period)
			for event := range events {
				add(cluster, event.EventTime)
			}
			return part
		},
		Collect: func(part eventDays) { maps.Copy(r.current.eventDays, part) },
	}.Run(ctx, source)
}

// readCoverage leaves the pages of groups without any, since the logs are the centre's concern.
func (r *Report) readCoverage(ctx context.Context) error {
	if r.each != nil {
		return nil
	}
	for _, name := range r.Clusters {
		if err := r.readEventDays(ctx, name); err != nil {
			return err
		}
		r.coverage = append(r.coverage, &coverage{cluster: name, emptyDays: int64(len(r.emptyDays(name)))})
	}
	return query.Scan[schemas.Source, *coverage]{
		Table: schemas.Sources, Files: r.Files(schemas.Sources.Table),
		Query: load.Query{Columns: []string{"status", "first_event_time", "last_event_time", "rejected", "year_source"}},
		Read:  r.coverageByLogs, Collect: r.addCoverage,
	}.Run(ctx, r.Source)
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
	c.failedFiles += part.failedFiles
	c.rejected += part.rejected
	c.guessedYears += part.guessedYears
}

// coverageTable has the clusters whose logs seem to lack something.
func (p *page) coverageTable() *table {
	t := &table{
		ID: "coverage", Title: "What the logs lack", names: 2,
		headings: []string{"Cluster", "Logs end", "Days without events", "Failed files", "Rejected records", "Files with a guessed year"},
	}
	for _, c := range p.coverage {
		last := text("")
		if logs, hasLogs := p.logs[c.cluster]; hasLogs {
			last = text(logs.Until.Value().In(p.Period.Zone).Format(minuteLayout))
		}
		if c.emptyDays+c.failedFiles+c.rejected+c.guessedYears > 0 {
			t.rows = append(t.rows, []cell{
				text(p.withoutUserNames(c.cluster)), last, count(c.emptyDays), count(c.failedFiles), count(c.rejected), count(c.guessedYears),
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
