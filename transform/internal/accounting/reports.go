package accounting

import (
	"cmp"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/zones"
)

// A report is what a user is shown of a run: the text of qacct, or the end of an LSF
// job's output. It has local times, and no more than the log's record of that run.

func isReport(e *schemas.Event) bool {
	return e.RecordKind == schemas.KindQacct || e.RecordKind == schemas.KindLSFReport
}

// The times that an execution host reports are usually within usualLagSeconds of those in
// LSF's log, and always within reportLagSeconds.
const usualLagSeconds, reportLagSeconds = 60, 300

// logged is the log's records of one id, arranged so that a report is compared with few of them.
type logged struct {
	// records is in order. Only a record of an end has an end time, and that is its event time.
	records []*schemas.Event
	// earliestStarts has, for each record, the earliest start that it or a later one states.
	earliestStarts []schemas.Time
	// submissions has one record for each submit time and user, in that order.
	submissions []*schemas.Event
}

func (l *logged) reset(events []*schemas.Event) {
	l.records = slices.DeleteFunc(append(l.records[:0], events...), isReport)
	l.earliestStarts = l.earliestStarts[:0]
	var earliest schemas.Time
	for _, e := range slices.Backward(l.records) {
		earliest = earliest.Min(e.StartTime)
		l.earliestStarts = append(l.earliestStarts, earliest)
	}
	slices.Reverse(l.earliestStarts)

	compare := func(a, b *schemas.Event) int {
		return cmp.Or(a.SubmitTime.Compare(b.SubmitTime), cmp.Compare(a.UserName, b.UserName))
	}
	l.submissions = append(l.submissions[:0], l.records...)
	slices.SortFunc(l.submissions, compare)
	l.submissions = slices.CompactFunc(l.submissions, func(a, b *schemas.Event) bool { return compare(a, b) == 0 })
}

// withinAZone returns the records that some zone's offset could bring a report to.
func (l *logged) withinAZone(report *schemas.Event) []*schemas.Event {
	const reachSeconds = zones.WidestSeconds + usualLagSeconds
	records, timeOf := l.records, func(e *schemas.Event) schemas.Time { return e.EventTime }
	if report.SubmitTime.Valid() {
		records, timeOf = l.submissions, func(e *schemas.Event) schemas.Time { return e.SubmitTime }
	}
	search := func(seconds float64) int {
		bound := timeOf(report).AddSeconds(seconds)
		return sort.Search(len(records), func(i int) bool { return !timeOf(records[i]).Before(bound) })
	}
	return records[search(-reachSeconds):search(reachSeconds+1)]
}

// setAsideRepeats takes out the reports of runs that the log has too. The events are in order.
func (j *Job) setAsideRepeats(events []*schemas.Event) []*schemas.Event {
	j.repeats = nil
	if len(events) == 1 || !slices.ContainsFunc(events, isReport) {
		return events
	}
	j.logged.reset(events)
	j.repeats = map[*schemas.Event][]*schemas.Event{}
	var kept []*schemas.Event
	for _, e := range events {
		if !isReport(e) {
			kept = append(kept, e)
			continue
		}
		if seconds := j.logged.zoneShift(e); seconds != 0 {
			e = zones.Shifted(e, seconds)
			for _, t := range [...]*schemas.Time{&e.SubmitTime, &e.StartTime, &e.EndTime} {
				*t = t.AddSeconds(float64(seconds))
			}
		}
		if original := j.logged.findOriginal(e); original != nil {
			j.repeats[original] = append(j.repeats[original], e)
		} else {
			kept = append(kept, e)
		}
	}
	slices.SortStableFunc(kept, func(a, b *schemas.Event) int { return fold.CompareEvents(a, b, RankByStart) })
	return kept
}

// Count makes events part of the job, and with them the reports that repeat them.
func (j *Job) Count(events []*schemas.Event) {
	j.Output.Count(events)
	if len(j.repeats) == 0 {
		return
	}
	for _, e := range events {
		for _, report := range j.repeats[e] {
			j.CountRepeat(report)
		}
	}
}

// zoneShift returns the seconds that bring an LSF report to the times of the log. It is 0 unless
// just one zone's offset does, counting 0 itself.
//
// Package zones has moved the reports that differ from a record in nothing but their zone. Left
// are those that start later than their record, lack the slots of an exclusive host, or tell of
// another run of the job.
func (l *logged) zoneShift(report *schemas.Event) (seconds int64) {
	if report.RecordKind != schemas.KindLSFReport {
		return 0
	}
	for _, e := range l.withinAZone(report) {
		shift, fits := shiftBetween(report, e)
		switch {
		case !fits || fold.OwnersDiffer(e.UserName, report.UserName):
		case shift == 0, seconds != 0 && seconds != shift:
			return 0
		default:
			seconds = shift
		}
	}
	return seconds
}

// shiftBetween goes by the submit times. The report of an old release has none, and then its start and end must both fit.
func shiftBetween(report, record *schemas.Event) (seconds int64, fits bool) {
	apart := cmp.Or(record.SubmitTime.SecondsSince(report.SubmitTime), record.EndTime.SecondsSince(report.EndTime))
	seconds, isZone := zones.NearestShift(apart.Value())
	meets := func(reported, exact schemas.Time, slackSeconds int64) bool {
		return isZone && fold.Within(exact, reported.AddSeconds(float64(seconds)), slackSeconds)
	}
	if report.SubmitTime.Valid() {
		return seconds, meets(report.SubmitTime, record.SubmitTime, fold.SameMomentSeconds)
	}
	return seconds, meets(report.StartTime, record.StartTime, usualLagSeconds) &&
		meets(report.EndTime, record.EndTime, usualLagSeconds)
}

// findOriginal returns the record that a report tells of, or nil.
func (l *logged) findOriginal(report *schemas.Event) *schemas.Event {
	// A report is written before the log's record, as far as their clocks agree.
	earliest := report.EventTime.AddSeconds(-reportLagSeconds)
	first := sort.Search(len(l.records), func(i int) bool { return !l.records[i].EventTime.Before(earliest) })
	var nearest *schemas.Event
	for i, e := range l.records[first:] {
		if report.RecordKind == schemas.KindQacct && fold.LaterBy(e.EventTime, report.EventTime, 1) {
			break
		}
		if fold.LaterBy(e.EventTime, report.EventTime, reportLagSeconds) && middleOf(report).Before(l.earliestStarts[first+i]) {
			break
		}
		if e.EventType != schemas.TypeAccounting || fold.OwnersDiffer(e.UserName, report.UserName) {
			continue
		}
		if report.RecordKind == schemas.KindQacct && isPrintedAs(e, report) {
			return e
		}
		if report.RecordKind == schemas.KindLSFReport && isReportedAs(e, report) &&
			(nearest == nil || fold.SecondsApart(e, report) < fold.SecondsApart(nearest, report)) {
			nearest = e
		}
	}
	return nearest
}

// isPrintedAs reports whether qacct would print e so. It may only leave out fractions of a second.
func isPrintedAs(e, printed *schemas.Event) bool {
	agree := func(exact, shown schemas.Time) bool {
		hasFraction := exact.UnixMicro()%1e6 != 0
		return exact == shown || hasFraction && fold.Within(exact, shown, 1)
	}
	return e.EventCode == printed.EventCode && e.Host == printed.Host &&
		agree(e.EventTime, printed.EventTime) && agree(e.StartTime, printed.StartTime)
}

func middleOf(report *schemas.Event) schemas.Time {
	return report.EndTime.AddSeconds(-report.EndTime.SecondsSince(report.StartTime).Value() / 2)
}

// isReportedAs reports whether an LSF report tells of e's run. The execution host writes it, and
// has its own clock and its own idea of a start and an end.
func isReportedAs(e, report *schemas.Event) bool {
	isSameJob := !report.SubmitTime.Valid() || fold.Within(e.SubmitTime, report.SubmitTime, fold.SameMomentSeconds)
	if !isSameJob || !e.StartTime.Valid() {
		return false
	}
	// The runs of one job never overlap, so the middle of a report lies in only one.
	if middle := middleOf(report); !middle.Before(e.StartTime) && !e.EndTime.Before(middle) {
		return true
	}
	// A run of a few seconds may be reported wholly before or after its logged times.
	endsAlike := (e.State == schemas.Pending) == (report.State == schemas.Pending)
	return endsAlike && fold.Within(e.EndTime, report.EndTime, reportLagSeconds)
}
