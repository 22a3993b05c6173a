package overrule

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

type overlapSettings struct {
	// The replacement changes events only from FirstDay to LastDay, and within Months.
	FirstDay, LastDay calendar.Day
	Months            calendar.Window
	Withdrawal        *catalog.Withdrawal
	// Added holds the parsed events, by group.
	Added, Removals []spill.Name
	Stored          []layout.OldRows
	// Exact holds the ids of the logs whose records are no overlap.
	Exact map[string]bool
}

var overlapKind = task.Define("resolve", "overlap", (*overlapSettings).findLogs)

// checkOverlap returns an error if logs that a replacement was not given hold other records of
// the jobs that it replaces. Those could be just as wrong, as in the same wrong zone.
func checkOverlap(ctx context.Context, c *work.Cluster, parsed *parse.Output, shared overlapSettings) error {
	changed, changedErr := c.Runner.Spills.Open(slices.Concat(parsed.Events, shared.Removals)...)
	events, eventsErr := allRowGroups(c, schemas.Events.Table)
	jobs, jobsErr := allRowGroups(c, schemas.Jobs.Table)
	if err := cmp.Or(changedErr, eventsErr, jobsErr); err != nil {
		return err
	}
	days := keys.DaysIn(changed)
	for first, last := range shared.Withdrawal.Days() {
		days = append(days, first, last)
	}
	if len(days) == 0 {
		return nil
	}
	shared.FirstDay, shared.LastDay = slices.Min(days), slices.Max(days)
	shared.Stored, shared.Exact = events, exactLogs(c.Catalog, parsed.Changes)
	results, err := overlapKind.Wave(ctx, c.Runner, &shared, jobs)
	paths, known := slices.Concat(results...), c.Catalog.Index()
	if err != nil || len(paths) == 0 {
		return err
	}
	for i, id := range paths {
		if log := known.WithID(id); log != nil {
			paths[i] = log.Path
		}
	}
	slices.Sort(paths)
	return fmt.Errorf("nothing was replaced, because the same jobs also have other records in %s; give those logs too, or add --force",
		words.Some(slices.Compact(paths)))
}

// exactLogs returns the logs that state their zone and year, if the replacement does nothing
// but move others to another. They cannot share that mistake.
func exactLogs(known *catalog.Catalog, changes catalog.Changes) map[string]bool {
	isExact := map[string]bool{}
	if slices.ContainsFunc(changes, func(change catalog.Change) bool { return !change.IsShift() }) {
		return isExact
	}
	for _, log := range known.Logs {
		isExact[log.ID] = !log.AssumesZone() && !log.AssumesYear()
	}
	return isExact
}

func allRowGroups(c *work.Cluster, table *schemas.Table) ([]layout.OldRows, error) {
	files, err := c.Layout(table)
	if err != nil {
		return nil, err
	}
	return layout.OldRowGroups(table, files.Ranges(), keys.All)
}

// period is a stretch of time, both ends included.
type period struct{ first, last schemas.Time }

func (p period) meets(other period) bool {
	return !p.last.Before(other.first) && !other.last.Before(p.first)
}

func (p period) meetsDays(first, last calendar.Day) bool {
	return calendar.DayOf(p.first) <= last && first <= calendar.DayOf(p.last)
}

// storedJob has a period, which tells it from others that reuse its id.
type storedJob struct {
	period
	isReplaced bool
	// otherLogs is the first few of the logs whose records of it stay.
	otherLogs []string
}

// maxLogsOfAJob is enough for a message, which names only a few.
const maxLogsOfAJob = 8

// jobName is one of the ids by which events name a job.
type jobName struct{ scheduler, id string }

// storedJobs is the jobs of a task.
type storedJobs struct {
	byName  map[jobName][]*storedJob
	numbers keys.Set
	period
}

func (s storedJobs) each(event *schemas.Event, during period, visit func(*storedJob)) {
	for _, id := range slices.Compact([]string{event.JobID, event.RawJobID}) {
		for _, job := range s.byName[jobName{event.Scheduler, id}] {
			if job.meets(during) {
				visit(job)
			}
		}
	}
}

// findLogs returns the ids of the logs that overlap in one row group of stored jobs.
func (s *overlapSettings) findLogs(ctx context.Context, worker *task.Worker, rowGroup layout.OldRows) ([]string, error) {
	jobs, err := s.readJobs(ctx, rowGroup)
	if err != nil || len(jobs.byName) == 0 {
		return nil, err
	}
	overruled, err := s.readOverruled(worker, jobs)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.noteNewEvents(worker, jobs), s.noteStoredEvents(ctx, jobs, overruled)); err != nil {
		return nil, err
	}
	overlapping := map[string]bool{}
	for _, named := range jobs.byName {
		for _, job := range named {
			for i := 0; job.isReplaced && i < len(job.otherLogs); i++ {
				overlapping[job.otherLogs[i]] = true
			}
		}
	}
	return slices.Collect(maps.Keys(overlapping)), nil
}

var jobColumns = []string{"scheduler", "job_id", "raw_job_id", "job_number", "submit_time", "start_time", "first_event_time", "last_event_time"}

func (s *overlapSettings) readJobs(ctx context.Context, rowGroup layout.OldRows) (storedJobs, error) {
	jobs := storedJobs{byName: map[jobName][]*storedJob{}}
	var numbers keys.Builder
	var row schemas.Job
	err := rowGroup.Scan(ctx, load.Query{Columns: jobColumns}, func(packed schemas.Row) error {
		schemas.Jobs.Unpack(packed, &row)
		job := &storedJob{period: period{row.FirstEventTime.Min(row.SubmitTime).Min(row.StartTime), row.LastEventTime}}
		group, err := transform.GroupOf(row.Scheduler, row.JobID, row.JobNumber)
		if err != nil || !job.meetsDays(s.FirstDay, s.LastDay) {
			return err
		}
		for _, id := range slices.Compact([]string{row.JobID, cmp.Or(row.RawJobID, row.JobID)}) {
			name := jobName{row.Scheduler, id}
			jobs.byName[name] = append(jobs.byName[name], job)
			numbers.Add(keys.Number(group, schemas.LeadingNumber(id).Value()))
		}
		jobs.period = period{jobs.first.Min(job.first), jobs.last.Max(job.last)}
		return nil
	})
	jobs.numbers = numbers.Set()
	return jobs, err
}

func (s *overlapSettings) readOverruled(worker *task.Worker, jobs storedJobs) (map[copyHash]bool, error) {
	removals, err := worker.Spills.Open(s.Removals...)
	if err != nil {
		return nil, err
	}
	overruled, numbers := map[copyHash]bool{}, jobs.numbers.Cursor()
	err = worker.Loader.Scan(removals, keys.Days(max(calendar.DayOf(jobs.first), 0), calendar.DayOf(jobs.last)), func(removal spill.Entry) {
		if numbers.Holds(removal.Key.WithoutBucket()) {
			overruled[hashInRemoval(removal)] = true
		}
	})
	return overruled, err
}

func (s *overlapSettings) noteNewEvents(worker *task.Worker, jobs storedJobs) error {
	events, err := worker.Spills.Open(s.Added...)
	if err != nil {
		return err
	}
	var event schemas.Event
	numbers := spill.Range{From: jobs.numbers[0].From, Until: jobs.numbers[len(jobs.numbers)-1].Until}
	return worker.Loader.Scan(events, numbers, func(entry spill.Entry) {
		schemas.Events.Unpack(entry.Row, &event)
		began := event.EventTime.Min(event.SubmitTime).Min(event.StartTime)
		jobs.each(&event, period{began, event.EventTime}, func(job *storedJob) { job.isReplaced = true })
	})
}

func (s *overlapSettings) noteStoredEvents(ctx context.Context, jobs storedJobs, overruled map[copyHash]bool) error {
	query := load.Query{Columns: comparedColumns, JobRanges: jobs.numbers.JobRanges()}
	var event schemas.Event
	for _, events := range s.Stored {
		if !jobs.meetsDays(events.First, events.Last) || !s.Months.Holds(events.First.Month()) {
			continue
		}
		err := events.Scan(ctx, query, func(row schemas.Row) error {
			schemas.Events.Unpack(row, &event)
			isOverruled := overruled[hashOfCopy(0, &event)]
			jobs.each(&event, period{event.EventTime, event.EventTime}, func(job *storedJob) { s.noteSources(job, &event, isOverruled) })
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *overlapSettings) noteSources(job *storedJob, event *schemas.Event, isOverruled bool) {
	for _, id := range append(event.SourceCopies, event.SourceID) {
		if _, isGiven := s.Withdrawal.Replaced[id]; isGiven || isOverruled {
			job.isReplaced = true
		} else if !s.Exact[id] && len(job.otherLogs) < maxLogsOfAJob && !slices.Contains(job.otherLogs, id) {
			job.otherLogs = append(job.otherLogs, strings.Clone(id))
		}
	}
}
