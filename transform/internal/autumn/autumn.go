// Package autumn decides in which of the two repeated autumn hours a local time lies.
//
// When clocks go back from 03:00 to 02:00, a log's 02:30 has two readings, an hour apart. The
// parser lists them in time_readings. This package weighs them against the job's other records.
// Say that a job started at 02:50 and ended at 02:10:
//
//  1. Its submissions, starts and ends are its marks. Each has a choice of two hours, which
//     all records that show it must share (marks.go).
//  2. Each way to make the choices gives a timeline (timeline.go). Here there are four, and only
//     one has the start before the end.
//  3. What speaks against a timeline is its cost (cost.go). The order of the records in their
//     files adds to that (files.go).
//  4. The cheapest wins (search.go). If another has no more evidence against it, the job is in doubt.
//
// It serves every scheduler, and knows records only by their times, types and states.
package autumn

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// IsAmbiguous reports whether an event has several readings.
func IsAmbiguous(e *schemas.Event) bool { return len(e.TimeReadings) > 0 }

// Settle replaces each ambiguous event of one job id by a copy in the reading that
// fits the others best. If nothing settles the choice, the copies have the doubt
// ambiguous_time. The order of the events must not depend on how they were loaded.
func Settle(events []*schemas.Event) {
	j := newJob(events)
	settled := j.search()
	for i := range j.records {
		r := &j.records[i]
		if !IsAmbiguous(r.event) {
			continue
		}
		chosen := new(*r.event)
		r.readings[r.chosen].Store(chosen, nil)
		// Moving the event by an hour moves its offset the other way.
		movedSeconds := chosen.EventTime.Unix() - r.event.EventTime.Unix()
		chosen.UTCOffsetSeconds = chosen.UTCOffsetSeconds.Add(schemas.IntOf(-movedSeconds))
		if !settled {
			chosen.Doubts = fold.AddSorted(chosen.Doubts, schemas.DoubtAmbiguousTime)
		}
		events[i] = chosen
	}
}

// Narrow takes the readings of each copy of e's record, and gives e those that all allow. So a
// copy with exact times settles one with local times. It reports false, and leaves e alone, if
// none has e's second, which is part of its identity.
func Narrow(e *schemas.Event, copies ...[]schemas.Reading) bool {
	common := copies[0]
	for _, readings := range copies[1:] {
		common = commonReadings(common, readings)
	}
	common = slices.SortedFunc(slices.Values(common), func(a, b schemas.Reading) int { return a.Compare(&b) })
	common = slices.Compact(common)
	likeliest := slices.IndexFunc(common, func(r schemas.Reading) bool { return r.EventTime.Unix() == e.EventTime.Unix() })
	if likeliest >= 0 {
		common[likeliest].Store(e, common)
	}
	return likeliest >= 0
}

// commonReadings returns the readings that two copies allow, each with all that either says of it.
func commonReadings(a, b []schemas.Reading) (common []schemas.Reading) {
	for _, ours := range a {
		for _, theirs := range b {
			if agree(&ours, &theirs) {
				common = append(common, combine(&ours, &theirs))
			}
		}
	}
	return common
}

// agree reports whether two readings have the same second wherever both have a time.
func agree(a, b *schemas.Reading) bool {
	same := func(x, y schemas.Time) bool { return !x.Valid() || !y.Valid() || x.Unix() == y.Unix() }
	return same(a.EventTime, b.EventTime) && same(a.SubmitTime, b.SubmitTime) && same(a.StartTime, b.StartTime) &&
		same(a.ResizeTime, b.ResizeTime) && same(a.EndTime, b.EndTime)
}

func combine(a, b *schemas.Reading) schemas.Reading {
	return schemas.Reading{
		EventTime:        a.EventTime.Max(b.EventTime),
		SubmitTime:       a.SubmitTime.Max(b.SubmitTime),
		EligibleTime:     a.EligibleTime.Max(b.EligibleTime),
		StartTime:        a.StartTime.Max(b.StartTime),
		ResizeTime:       a.ResizeTime.Max(b.ResizeTime),
		EndTime:          a.EndTime.Max(b.EndTime),
		SuspendedSeconds: a.SuspendedSeconds.Max(b.SuspendedSeconds),
		AgainstDuration:  a.AgainstDuration || b.AgainstDuration,
		AgainstOrder:     a.AgainstOrder || b.AgainstOrder,
		FirstHourUntil:   a.FirstHourUntil.Max(b.FirstHourUntil),
		FirstHourRecords: max(a.FirstHourRecords, b.FirstHourRecords),
		InBothHours:      a.InBothHours || b.InBothHours,
	}
}
