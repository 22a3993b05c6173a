package story

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// factsOfEvents is what the tables jobs and attempts do not hold.
type factsOfEvents struct {
	hasGuessedYear, hasSureYear bool
	// These are the last reasons that the logs give.
	failedStartReason, holdReason string
	steps                         steps
}

// isYearGuessed is false if one record has a sure year. That bears out the others, or they would not be one job.
func (f *factsOfEvents) isYearGuessed() bool { return f.hasGuessedYear && !f.hasSureYear }

var factColumns = strings.Fields(`job_id step_id job_name event_time event_type state reason hold_reason exit_code exit_signal
	start_time end_time memory_bytes max_rss_bytes task_count alloc_cpus source_id source_copies`)

// logsOf returns the source_id of each log that holds the event.
func logsOf(event *schemas.Event) []string {
	return append([]string{event.SourceID}, event.SourceCopies...)
}

func (r *reader) logsWithGuessedYears() (map[inCluster]bool, error) {
	guessed := map[inCluster]bool{}
	rows := load.Query{Columns: []string{"source_id"}, Match: matching("year_source", schemas.FromMtime)}
	return guessed, scan(r, schemas.Sources, rows, func(cluster string, log *schemas.Source) {
		guessed[inCluster{cluster, log.SourceID}] = true
	})
}

// addFactsOfEvents reads the events of those jobs that may have such facts.
func (r *reader) addFactsOfEvents(jobs []*fullJob, guessed map[inCluster]bool) error {
	byID := map[inCluster][]*fullJob{}
	var ids []string
	var numbers []int64
	var first, last schemas.Time
	for _, job := range jobs {
		mayHaveSteps := job.scheduler().hasSteps && job.EventCount.Value() > 1
		if !mayHaveSteps && len(guessed) == 0 && job.FailedStartCount.Value() == 0 && job.HoldCount.Value() == 0 {
			continue
		}
		// A record may name a task of an array by its raw id.
		for _, id := range slices.Compact([]string{job.JobID, cmp.Or(job.RawJobID, job.JobID)}) {
			key := inCluster{job.Cluster, id}
			byID[key] = append(byID[key], job)
			ids, numbers = append(ids, id), append(numbers, schemas.LeadingNumber(id).Value())
		}
		from, to := job.eventTimes()
		first, last = first.Min(from), last.Max(to)
	}
	if len(ids) == 0 {
		return nil
	}
	files := r.EventFiles(query.NewPeriod(calendar.Days{First: calendar.DayOf(first), Last: calendar.DayOf(last)}, time.UTC))
	rows := load.Query{Columns: factColumns, JobRanges: ranges.SetOf(numbers...), Match: matching("job_id", ids...)}
	return scanFiles(r, schemas.Events, files, rows, func(cluster string, event *schemas.Event) {
		isSure := len(guessed) == 0 || slices.ContainsFunc(logsOf(event), func(id string) bool { return !guessed[inCluster{cluster, id}] })
		for _, job := range byID[inCluster{cluster, event.JobID}] {
			// An id may have been used again.
			if from, to := job.eventTimes(); !event.EventTime.Before(from) && !to.Before(event.EventTime) {
				job.addEvent(event, isSure)
			}
		}
	})
}

// zoneSlackSeconds is how far the stored times of a job's events may be from its own. The
// table events keeps a time as it was read, and zones lie up to 26 hours apart.
func (j *fullJob) zoneSlackSeconds() float64 {
	if slices.Contains(j.Doubts, schemas.DoubtZoneConflict) {
		return 26 * secondsPerHour
	}
	return 0
}

// eventTimes returns the span in which the job's events are stored.
func (j *fullJob) eventTimes() (first, last schemas.Time) {
	slack := j.zoneSlackSeconds()
	return j.FirstEventTime.AddSeconds(-slack), j.LastEventTime.AddSeconds(slack)
}

// addEvent takes the job's events in the order of their times.
func (j *fullJob) addEvent(event *schemas.Event, hasSureYear bool) {
	j.hasSureYear = j.hasSureYear || hasSureYear
	j.hasGuessedYear = j.hasGuessedYear || !hasSureYear
	switch {
	case event.StepID != "" && j.scheduler().hasSteps:
		j.addStep(event)
	case event.State == schemas.Held, event.HoldReason != "":
		j.holdReason = strings.Clone(cmp.Or(event.HoldReason, event.Reason, j.holdReason))
	case j.explainsFailedStart(event):
		j.failedStartReason = strings.Clone(event.Reason)
	}
}

// Several events can tell of one moment, this far apart.
const sameMomentSeconds = 2

// explainsFailedStart reports whether an event gives a reason for trouble while no attempt ran.
func (j *fullJob) explainsFailedStart(event *schemas.Event) bool {
	isTrouble := slices.Contains([]string{schemas.TypeError, schemas.TypeReconnectFailed, schemas.TypeEvict}, event.EventType)
	return isTrouble && event.Reason != "" && !slices.ContainsFunc(j.Attempts, func(a schemas.Attempt) bool {
		if j.zoneSlackSeconds() > 0 {
			return a.Reason == event.Reason // Its time proves nothing.
		}
		return !event.EventTime.Before(a.StartTime) && event.EventTime.SecondsSince(a.EndTime).Value() <= sameMomentSeconds
	})
}
