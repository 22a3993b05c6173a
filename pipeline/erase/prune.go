package erase

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/schemas"
)

// PruneOptions says which jobs to delete.
type PruneOptions struct {
	Options
	// Before is the first month that stays, like "2025-01".
	Before string
	// Zone is where that month begins. It defaults to UTC.
	Zone *time.Location
}

// Pruning says what [Prune] did, or with DryRun what it would do.
type Pruning struct {
	// Month is the first month that stays, and Before its first moment. IsNew is
	// false if the lake was already pruned so far or further, and they then say how far.
	Month  string
	Before time.Time
	IsNew  bool

	// These count the jobs that go, and their rows in the other tables.
	Jobs, Attempts, Events int64
	// JobsKept counts the jobs that stay although they began earlier. JobsWithoutEnd
	// counts those of them that have no later event, and stay because no end is on record.
	JobsKept, JobsWithoutEnd int64
	Warnings                 []string
}

// Prune deletes the jobs that ended before a month, with their events, in all
// clusters. The lake remembers the month, and no longer loads earlier records.
func Prune(ctx context.Context, options PruneOptions) (Pruning, error) {
	month, err := calendar.ParseMonth(strings.TrimSpace(options.Before))
	if err != nil {
		return Pruning{}, pipeline.UsageErrorf("--before: %w", err)
	}
	year, monthOfYear, _ := month.FirstDay().Start().Value().Date()
	before := time.Date(year, monthOfYear, 1, 0, 0, 0, 0, cmp.Or(options.Zone, time.UTC)).UTC()
	if before.After(time.Now()) {
		return Pruning{}, pipeline.UsageErrorf("--before %s has not begun, so the lake would load nothing until then; name this month or an earlier one", month)
	}
	var result Pruning
	warnings, err := erase(ctx, options.Options, func(ctx context.Context, clusters []*load.Cluster, current load.Policy) (load.Policy, error) {
		if current.Pruned.Month != "" && !before.After(current.Pruned.Before) {
			result = Pruning{Month: current.Pruned.Month, Before: current.Pruned.Before}
			return current, nil
		}
		result = Pruning{Month: month.String(), Before: before, IsNew: true}
		overhangs, err := result.count(ctx, clusters)
		for _, earlier := range current.Pruned.Overhangs {
			if !earlier.Until.Before(before) {
				overhangs = append(overhangs, earlier)
			}
		}
		current.Pruned = load.Pruning{Month: result.Month, Before: before, Overhangs: overhangs}
		return current, err
	})
	result.Warnings = warnings
	return result, err
}

// count counts the jobs, and returns those that go although they have later events.
func (p *Pruning) count(ctx context.Context, clusters []*load.Cluster) (overhangs []load.Overhang, err error) {
	before := schemas.TimeOf(p.Before)
	yearless, err := lastYearlessTimes(ctx, clusters, before)
	if err != nil {
		return nil, err
	}
	var inWrongYear []load.Overhang
	query := load.Query{Columns: []string{
		"scheduler", "job_id", "raw_job_id", "end_time", "first_event_time", "last_event_time", "attempt_count", "event_count", "doubts",
	}}
	err = scanAll(ctx, clusters, schemas.Jobs, query, nil, func(cluster string, job *schemas.Job) {
		id := jobInCluster{cluster, job.JobID}
		hasLaterEvents := !job.LastEventTime.Before(before)
		switch {
		case job.EndTime.Valid() && job.EndTime.Before(before):
			p.Jobs++
			p.Attempts += job.AttemptCount.Value()
			p.Events += job.EventCount.Value()
			if last := lastStoredTime(job); !last.Before(before) {
				overhangs = append(overhangs, overhangsOf(cluster, job, last)...)
			}
			if last, isYearless := yearless[id]; isYearless {
				inWrongYear = append(inWrongYear, overhangsOf(cluster, job, last)[0])
			}
			return
		case !hasLaterEvents && !job.EndTime.Valid():
			p.JobsKept, p.JobsWithoutEnd = p.JobsKept+1, p.JobsWithoutEnd+1
		case job.FirstEventTime.Before(before):
			p.JobsKept++
		}
		delete(yearless, id) // Those events may be of this job, which stays.
	})
	for _, overhang := range inWrongYear {
		if _, isUnclaimed := yearless[jobInCluster{overhang.Cluster, overhang.JobID}]; isUnclaimed {
			overhangs = append(overhangs, overhang)
		}
	}
	slices.SortFunc(overhangs, func(a, b load.Overhang) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Scheduler, b.Scheduler), cmp.Compare(a.JobID, b.JobID), a.Until.Compare(b.Until))
	})
	return overhangs, err
}

type jobInCluster struct{ cluster, jobID string }

// lastYearlessTimes returns, by job id, the last event from a moment on whose log gives no year.
// Other records may have shown the fold that it belongs to a job of an earlier year.
func lastYearlessTimes(ctx context.Context, clusters []*load.Cluster, from schemas.Time) (map[jobInCluster]schemas.Time, error) {
	last := map[jobInCluster]schemas.Time{}
	query := load.Query{
		Columns: []string{"job_id", "event_time"},
		Match:   &load.TextMatch{Columns: []string{"source_year_from"}, Texts: []string{schemas.FromFlag, schemas.FromMtime}},
	}
	return last, scanAll(ctx, clusters, schemas.Events, query, nil, func(cluster string, event *schemas.Event) {
		if !event.EventTime.Before(from) {
			id := jobInCluster{cluster, strings.Clone(event.JobID)}
			last[id] = last[id].Max(event.EventTime)
		}
	})
}

// lastStoredTime allows for records that were read in the wrong zone, which keep their times as read.
func lastStoredTime(job *schemas.Job) schemas.Time {
	const widestOffsetSeconds = 26 * 3600
	if slices.Contains(job.Doubts, schemas.DoubtZoneConflict) {
		return job.LastEventTime.AddSeconds(widestOffsetSeconds)
	}
	return job.LastEventTime
}

// overhangsOf lists a job under each id that its records may give.
func overhangsOf(cluster string, job *schemas.Job, until schemas.Time) (overhangs []load.Overhang) {
	for _, id := range slices.Compact([]string{job.JobID, cmp.Or(job.RawJobID, job.JobID)}) {
		overhangs = append(overhangs, load.Overhang{
			Cluster: cluster, Scheduler: strings.Clone(job.Scheduler), JobID: strings.Clone(id), Until: until.Value(),
		})
	}
	return overhangs
}
