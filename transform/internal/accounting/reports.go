package accounting

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A report is what a user is shown of a run: the text of qacct, or the end of an LSF
// job's output. It has local times, and no more than the log's record of that run.

func isReport(e *schemas.Event) bool {
	return e.RecordKind == schemas.KindQacct || e.RecordKind == schemas.KindLSFReport
}

// reportLagSeconds is how far the times that an execution host reports may be from those in LSF's log.
const reportLagSeconds = 300

// setAsideRepeats takes out the reports of runs that the log has too. The events are in order.
func (j *Job) setAsideRepeats(events []*schemas.Event) []*schemas.Event {
	j.repeats = nil
	if len(events) == 1 || !slices.ContainsFunc(events, isReport) {
		return events
	}
	logged := slices.DeleteFunc(slices.Clone(events), isReport)
	j.repeats = map[*schemas.Event][]*schemas.Event{}
	return slices.DeleteFunc(slices.Clone(events), func(e *schemas.Event) bool {
		if !isReport(e) {
			return false
		}
		original := findOriginal(logged, e)
		if original != nil {
			j.repeats[original] = append(j.repeats[original], e)
		}
		return original != nil
	})
}

// findOriginal returns the record in logged that a report tells of, or nil.
func findOriginal(logged []*schemas.Event, report *schemas.Event) *schemas.Event {
	// A report is written before the log's record, as far as their clocks agree.
	first, _ := slices.BinarySearchFunc(logged, report.EventTime.AddSeconds(-reportLagSeconds), func(e *schemas.Event, t schemas.Time) int {
		return e.EventTime.Compare(t)
	})
	var nearest *schemas.Event
	for _, e := range logged[first:] {
		if report.RecordKind == schemas.KindQacct && fold.LaterBy(e.EventTime, report.EventTime, 1) {
			break
		}
		if e.EventType != schemas.TypeAccounting || fold.OwnersDiffer(e.UserName, report.UserName) {
			continue
		}
		if report.RecordKind == schemas.KindQacct && isPrintedAs(e, report) {
			return e
		}
		if report.RecordKind == schemas.KindLSFReport && isReportedAs(e, report) &&
			(nearest == nil || secondsApart(e, report) < secondsApart(nearest, report)) {
			nearest = e
		}
	}
	return nearest
}

func secondsApart(a, b *schemas.Event) float64 {
	return max(a.EventTime.SecondsSince(b.EventTime).Value(), b.EventTime.SecondsSince(a.EventTime).Value())
}

// isPrintedAs allows only for the fractions of a second that qacct may leave out.
func isPrintedAs(e, printed *schemas.Event) bool {
	agree := func(a, b schemas.Time) bool {
		return a == b || fold.Within(a, b, 1) && (a.Unix() == b.Unix() || a.UnixMicro()%1e6 != 0)
	}
	return e.EventCode == printed.EventCode && e.Host == printed.Host &&
		agree(e.EventTime, printed.EventTime) && agree(e.StartTime, printed.StartTime)
}

// isReportedAs allows for the execution host, which has its own clock and its own idea of a start and an end.
func isReportedAs(e, report *schemas.Event) bool {
	if !e.StartTime.Valid() || report.SubmitTime.Valid() && !fold.Within(e.SubmitTime, report.SubmitTime, fold.SameMomentSeconds) {
		return false
	}
	// The runs of one job never overlap.
	middle := report.EndTime.AddSeconds(-report.EndTime.SecondsSince(report.StartTime).Value() / 2)
	if !middle.Before(e.StartTime) && !e.EndTime.Before(middle) {
		return true
	}
	return (e.State == schemas.Pending) == (report.State == schemas.Pending) && fold.Within(e.EndTime, report.EndTime, reportLagSeconds)
}

// Count makes events part of the job, and with them the reports that repeat them.
func (j *Job) Count(events []*schemas.Event) {
	j.Output.Count(events)
	if len(j.repeats) == 0 {
		return
	}
	for _, e := range events {
		reports := j.repeats[e]
		j.Counted = append(j.Counted, reports...)
		j.Job.EventCount = j.Job.EventCount.Add(schemas.IntOf(int64(len(reports))))
	}
}
