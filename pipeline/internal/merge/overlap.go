package merge

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
)

// OverlappingLogs returns the ids of the logs that stay, although they hold
// events of a job from which whole logs are withdrawn.
func OverlappingLogs(ctx context.Context, runner task.Runner, w Withdrawal, eventFiles, jobFiles []load.File) ([]string, error) {
	shared := &overlapSettings{Replaced: w.Replaced, FirstDay: keys.LastDay}
	for days := range w.days {
		shared.FirstDay, shared.LastDay = min(shared.FirstDay, days[0]), max(shared.LastDay, days[1])
	}
	events, err := allRowGroups(schemas.Events.Table, eventFiles)
	if err != nil {
		return nil, err
	}
	jobs, err := allRowGroups(schemas.Jobs.Table, jobFiles)
	if err != nil {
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

func allRowGroups(table *schemas.Table, files []load.File) ([]layout.OldRowGroup, error) {
	ranges, err := layout.Of(files)
	if err != nil {
		return nil, err
	}
	return layout.OldRowGroups(table, ranges.Ranges(), nil)
}

// overlapTask looks at the events of one row group of jobs.
type overlapTask struct {
	Settings *overlapSettings
	Jobs     layout.OldRowGroup
}

type overlapSettings struct {
	// The Replaced logs have their events from FirstDay to LastDay.
	Replaced          map[string]bool
	FirstDay, LastDay calendar.Day
	Events            []layout.OldRowGroup
}

// jobName is one of the ids by which events name a job.
type jobName struct{ scheduler, id string }

// job is the time of a job's events, which tells it from others that reuse its id.
type job struct {
	first, last schemas.Time
	isReplaced  bool
	// otherLogs is the first few of the logs that stay.
	otherLogs []string
}

// maxLogsOfAJob is enough for a message, which names only a few.
const maxLogsOfAJob = 8

var (
	jobColumns   = []string{"scheduler", "job_id", "raw_job_id", "job_number", "first_event_time", "last_event_time"}
	eventColumns = []string{"scheduler", "job_id", "raw_job_id", "event_time", "source_id", "source_copies"}
)

func (t overlapTask) Do(ctx context.Context, _ *task.Worker) ([]string, error) {
	jobs, numbers, whole := map[jobName][]*job{}, []int64{}, job{}
	var row schemas.Job
	err := t.Jobs.Scan(ctx, schemas.Jobs.Table, load.Query{Columns: jobColumns}, func(packed schemas.Row) error {
		schemas.Jobs.Unpack(packed, &row)
		found := &job{first: row.FirstEventTime, last: row.LastEventTime}
		if found.meets(t.Settings.FirstDay, t.Settings.LastDay) {
			for _, name := range namesOf(row.Scheduler, row.JobID, row.RawJobID) {
				jobs[name], numbers = append(jobs[name], found), append(numbers, schemas.LeadingNumber(name.id).Value())
			}
			whole.first, whole.last = whole.first.Min(found.first), whole.last.Max(found.last)
		}
		return nil
	})
	if err != nil || len(jobs) == 0 {
		return nil, err
	}

	slices.Sort(numbers)
	query := load.Query{Columns: eventColumns, JobNumbers: slices.Compact(numbers)}
	for _, events := range t.Settings.Events {
		if !whole.meets(events.First, events.Last) {
			continue
		}
		if err := t.noteSources(ctx, events, query, jobs); err != nil {
			return nil, err
		}
	}
	overlapping := map[string]bool{}
	for _, named := range jobs {
		for _, found := range named {
			for _, id := range found.otherLogs {
				overlapping[id] = overlapping[id] || found.isReplaced
			}
		}
	}
	maps.DeleteFunc(overlapping, func(_ string, overlaps bool) bool { return !overlaps })
	return slices.Collect(maps.Keys(overlapping)), nil
}

func (t overlapTask) noteSources(ctx context.Context, events layout.OldRowGroup, query load.Query, jobs map[jobName][]*job) error {
	var event schemas.Event
	return events.Scan(ctx, schemas.Events.Table, query, func(row schemas.Row) error {
		schemas.Events.Unpack(row, &event)
		for _, name := range namesOf(event.Scheduler, event.JobID, event.RawJobID) {
			for _, found := range jobs[name] {
				if !event.EventTime.Before(found.first) && !found.last.Before(event.EventTime) {
					found.addSources(&event, t.Settings.Replaced)
				}
			}
		}
		return nil
	})
}

func namesOf(scheduler, id, rawID string) []jobName {
	if rawID == "" || rawID == id {
		return []jobName{{scheduler, id}}
	}
	return []jobName{{scheduler, id}, {scheduler, rawID}}
}

func (j *job) meets(first, last calendar.Day) bool {
	return calendar.DayOf(j.first) <= last && first <= calendar.DayOf(j.last)
}

func (j *job) addSources(event *schemas.Event, replaced map[string]bool) {
	for _, id := range append(event.SourceCopies, event.SourceID) {
		if replaced[id] {
			j.isReplaced = true
		} else if len(j.otherLogs) < maxLogsOfAJob && !slices.Contains(j.otherLogs, id) {
			j.otherLogs = append(j.otherLogs, strings.Clone(id))
		}
	}
}
