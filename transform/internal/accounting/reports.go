package accounting

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A report is what a user is shown of a run: the text of qacct, or the end of an LSF
// job's output. It has local times, and no more than the log's record of that run.

func isReport(e *schemas.Event) bool {
	return e.RecordKind == schemas.KindQacct || e.RecordKind == schemas.KindLSFReport
}

// The times that an execution host reports are usually within usualLagSeconds of those in
// LSF's log, and always within reportLagSeconds.
const usualLagSeconds, reportLagSeconds = 60, 300

// setAsideRepeats takes out the reports of runs that the log has too. The events are in order.
func (j *Job) setAsideRepeats(events []*schemas.Event) []*schemas.Event {
	j.repeats, j.moves = nil, nil
	if len(events) == 1 || !slices.ContainsFunc(events, isReport) {
		return events
	}
	logged := slices.DeleteFunc(slices.Clone(events), isReport)
	j.repeats = map[*schemas.Event][]*schemas.Event{}
	var kept []*schemas.Event
	for _, e := range events {
		if !isReport(e) {
			kept = append(kept, e)
			continue
		}
		if seconds := zoneShift(logged, e); seconds != 0 {
			e = j.MoveToZone(e, seconds)
			for _, t := range [...]*schemas.Time{&e.SubmitTime, &e.StartTime, &e.EndTime} {
				*t = t.AddSeconds(float64(seconds))
			}
		}
		if original := findOriginal(logged, e); original != nil {
			j.repeats[original] = append(j.repeats[original], e)
		} else {
			kept = append(kept, e)
		}
	}
	slices.SortStableFunc(kept, func(a, b *schemas.Event) int { return fold.CompareEvents(a, b, RankByStart) })
	return kept
}

// zoneShift returns the seconds that bring an LSF report to the times of the log, if just one
// zone's offset does, counting 0. Package zones has moved those that differ in nothing else. But a
// report may start later than its record, lack the slots of an exclusive host, or be of another run.
func zoneShift(logged []*schemas.Event, report *schemas.Event) (seconds int64) {
	const quarterSeconds, widestSeconds = 15 * 60, 26 * 60 * 60
	if report.RecordKind != schemas.KindLSFReport {
		return 0
	}
	for _, e := range logged {
		apart := cmp.Or(e.SubmitTime.SecondsSince(report.SubmitTime), e.EndTime.SecondsSince(report.EndTime))
		shift := math.Round(apart.Value()/quarterSeconds) * quarterSeconds
		fits := fold.Within(e.SubmitTime, report.SubmitTime.AddSeconds(shift), fold.SameMomentSeconds)
		if !report.SubmitTime.Valid() {
			fits = fold.Within(e.StartTime, report.StartTime.AddSeconds(shift), usualLagSeconds) &&
				fold.Within(e.EndTime, report.EndTime.AddSeconds(shift), usualLagSeconds)
		}
		switch {
		case !fits || math.Abs(shift) > widestSeconds || fold.OwnersDiffer(e.UserName, report.UserName):
		case shift == 0, seconds != 0 && seconds != int64(shift):
			return 0
		default:
			seconds = int64(shift)
		}
	}
	return seconds
}

// findOriginal returns the record in logged that a report tells of, or nil.
func findOriginal(logged []*schemas.Event, report *schemas.Event) *schemas.Event {
	// A report is written before the log's record, as far as their clocks agree.
	earliest := report.EventTime.AddSeconds(-reportLagSeconds)
	first := sort.Search(len(logged), func(i int) bool { return !logged[i].EventTime.Before(earliest) })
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
	agree := func(exact, shown schemas.Time) bool {
		hasFraction := exact.UnixMicro()%1e6 != 0
		return exact == shown || hasFraction && fold.Within(exact, shown, 1)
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
	// A short run may seem to lie beside itself. One that was requeued is not the one that followed it.
	endsAlike := (e.State == schemas.Pending) == (report.State == schemas.Pending)
	return endsAlike && fold.Within(e.EndTime, report.EndTime, reportLagSeconds)
}
