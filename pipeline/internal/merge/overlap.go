package merge

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// OverlappingLogs returns the ids of the logs that a replacement was not given,
// although they hold other records of the jobs that it replaces.
func OverlappingLogs(ctx context.Context, runner task.Runner, c Comparison, overruling *Overruling, jobFiles []load.File) ([]string, error) {
	shared := &overlapSettings{Replaced: c.Withdrawal.Replaced, Months: c.Request.Window, Overruling: overruling, FirstDay: keys.LastDay}
	widen := func(first, last calendar.Day) {
		shared.FirstDay, shared.LastDay = min(shared.FirstDay, first), max(shared.LastDay, last)
	}
	for days := range c.Withdrawal.days {
		widen(days[0], days[1])
	}
	changes, err := runner.Spills.Open(slices.Concat(c.Parsed.Events, overruling.Removals)...)
	if err != nil {
		return nil, err
	}
	for day := range changes.BucketBytes() {
		widen(calendar.Day(day), calendar.Day(day))
	}
	events, eventsErr := rowGroupsOf(schemas.Events.Table, c.Files, nil)
	jobs, jobsErr := rowGroupsOf(schemas.Jobs.Table, jobFiles, nil)
	if err := cmp.Or(eventsErr, jobsErr); err != nil {
		return nil, err
	}
	shared.Events = events
	tasks := make([]overlapTask, len(jobs))
	for i, group := range jobs {
		tasks[i] = overlapTask{Settings: shared, Jobs: group}
	}
	results, err := task.Wave(ctx, runner, tasks)
	return slices.Concat(results...), err
}

// overlapTask looks at the events of one row group of stored jobs.
type overlapTask struct {
	Settings *overlapSettings
	Jobs     layout.OldRowGroup
}

type overlapSettings struct {
	// The replacement changes events only from FirstDay to LastDay, and within Months.
	FirstDay, LastDay calendar.Day
	Months            calendar.Window
	Replaced          map[string]calendar.Window
	Overruling        *Overruling
	Events            []layout.OldRowGroup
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

func (t overlapTask) Do(ctx context.Context, worker *task.Worker) ([]string, error) {
	jobs, err := t.readJobs(ctx)
	if err != nil || len(jobs.byName) == 0 {
		return nil, err
	}
	overruled, err := t.readOverruled(worker, jobs)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(t.noteNewEvents(worker, jobs), t.noteStoredEvents(ctx, jobs, overruled)); err != nil {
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

func (t overlapTask) readJobs(ctx context.Context) (storedJobs, error) {
	jobs := storedJobs{byName: map[jobName][]*storedJob{}}
	var numbers keys.Builder
	var row schemas.Job
	err := t.Jobs.Scan(ctx, schemas.Jobs.Table, load.Query{Columns: jobColumns}, func(packed schemas.Row) error {
		schemas.Jobs.Unpack(packed, &row)
		job := &storedJob{period: period{row.FirstEventTime.Min(row.SubmitTime).Min(row.StartTime), row.LastEventTime}}
		group, err := transform.GroupOf(row.Scheduler, row.JobID, row.JobNumber)
		if err != nil || !job.meetsDays(t.Settings.FirstDay, t.Settings.LastDay) {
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

func (t overlapTask) readOverruled(worker *task.Worker, jobs storedJobs) (map[copyHash]bool, error) {
	removals, err := worker.Spills.Open(t.Settings.Overruling.Removals...)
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

func (t overlapTask) noteNewEvents(worker *task.Worker, jobs storedJobs) error {
	events, err := worker.Spills.Open(t.Settings.Overruling.NewEvents...)
	if err != nil {
		return err
	}
	var event schemas.Event
	return worker.Loader.Scan(events, spill.Range{From: jobs.numbers[0].From, Until: jobs.numbers[len(jobs.numbers)-1].Until}, func(entry spill.Entry) {
		schemas.Events.Unpack(entry.Row, &event)
		jobs.each(&event, period{event.EventTime.Min(event.SubmitTime).Min(event.StartTime), event.EventTime}, func(job *storedJob) { job.isReplaced = true })
	})
}

func (t overlapTask) noteStoredEvents(ctx context.Context, jobs storedJobs, overruled map[copyHash]bool) error {
	query := load.Query{Columns: comparedColumns, JobRanges: jobs.numbers.JobRanges()}
	var event schemas.Event
	for _, events := range t.Settings.Events {
		if !jobs.meetsDays(events.First, events.Last) || !t.Settings.Months.Holds(events.First.Month()) {
			continue
		}
		err := events.Scan(ctx, schemas.Events.Table, query, func(row schemas.Row) error {
			schemas.Events.Unpack(row, &event)
			isOverruled := overruled[hashOfCopy(0, &event)]
			jobs.each(&event, period{event.EventTime, event.EventTime}, func(job *storedJob) { t.noteSources(job, &event, isOverruled) })
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t overlapTask) noteSources(job *storedJob, event *schemas.Event, isOverruled bool) {
	for _, id := range append(event.SourceCopies, event.SourceID) {
		if _, isGiven := t.Settings.Replaced[id]; isGiven || isOverruled {
			job.isReplaced = true
		} else if len(job.otherLogs) < maxLogsOfAJob && !slices.Contains(job.otherLogs, id) {
			job.otherLogs = append(job.otherLogs, strings.Clone(id))
		}
	}
}
