package story

import (
	"slices"

	"github.com/joblake/joblake/internal/base/ranges"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// logsOf returns the source_id of each log that holds the event.
func logsOf(event *schemas.Event) []string {
	return append([]string{event.SourceID}, event.SourceCopies...)
}

// addFactsOfEvents finds what jobs and attempts do not hold: whether a job's year is a
// guess, and why it failed to start.
func (s *search) addFactsOfEvents(jobs []*Job) error {
	guessed := map[inCluster]bool{}
	err := scan(s, schemas.Sources, load.Query{Columns: []string{"source_id"}, Match: matching("year_source", schemas.FromMtime)},
		func(cluster string, log *schemas.Source) { guessed[inCluster{cluster, log.SourceID}] = true })
	if err != nil {
		return err
	}
	byID := map[inCluster][]*Job{}
	var ids []string
	var numbers []int64
	for _, job := range jobs {
		if len(guessed) > 0 || job.FailedStartCount.Value() > 0 {
			id := inCluster{job.Cluster, job.JobID}
			byID[id] = append(byID[id], job)
			ids, numbers = append(ids, job.JobID), append(numbers, job.JobNumber.Value())
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rows := load.Query{
		Columns:   []string{"job_id", "event_time", "event_type", "reason", "source_id", "source_copies"},
		JobRanges: ranges.SetOf(numbers...), Match: matching("job_id", ids...),
	}
	hasSureYear := map[*Job]bool{}
	return scan(s, schemas.Events, rows, func(cluster string, event *schemas.Event) {
		isSure := slices.ContainsFunc(logsOf(event), func(id string) bool { return !guessed[inCluster{cluster, id}] })
		for _, job := range byID[inCluster{cluster, event.JobID}] {
			if event.EventTime.Before(job.FirstEventTime) || job.LastEventTime.Before(event.EventTime) {
				continue
			}
			// One record with a sure year bears out the others, or they would not be one job.
			hasSureYear[job] = hasSureYear[job] || isSure
			job.isYearGuessed = !hasSureYear[job]
			if job.explainsFailedStart(event) {
				job.failedStartReason = event.Reason
			}
		}
	})
}

// explainsFailedStart reports whether an event gives a reason for trouble while no attempt ran.
func (j *Job) explainsFailedStart(event *schemas.Event) bool {
	// Several events can tell of one attempt's end, a moment apart.
	const sameEndSeconds = 2
	isTrouble := slices.Contains([]string{schemas.TypeError, schemas.TypeReconnectFailed, schemas.TypeEvict}, event.EventType)
	return isTrouble && event.Reason != "" && !slices.ContainsFunc(j.Attempts, func(a schemas.Attempt) bool {
		return !event.EventTime.Before(a.StartTime) && event.EventTime.SecondsSince(a.EndTime).Value() <= sameEndSeconds
	})
}
