// Package autumn chooses among the readings of records in the repeated autumn hour.
//
// It serves every scheduler, and knows records only by their times, types and states.
// The order of a record's file may speak for one reading (files.go).
// A job's submissions, starts and ends are its marks. Records that show one mark must
// agree on its hour (marks.go). Each way to place the marks gives a timeline, whose
// cost says what speaks against it (timeline.go), and the cheapest wins (search.go).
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
		chosen.UTCOffsetSeconds = chosen.UTCOffsetSeconds.Add(schemas.IntOf(r.event.EventTime.Unix() - chosen.EventTime.Unix()))
		if !settled {
			chosen.Doubts = fold.AddSorted(chosen.Doubts, schemas.DoubtAmbiguousTime)
		}
		events[i] = chosen
	}
}

// Narrow gives two copies of a record the same times and readings: those that both allow.
// So a copy with exact times settles one with local times. If they allow none, both keep
// their times and lose their readings, and a is in doubt.
func Narrow(a, b *schemas.Event) {
	common := commonReadings(a, b)
	// The event keeps its second, which is part of its identity.
	likeliest := slices.IndexFunc(common, func(r schemas.Reading) bool { return r.EventTime.Unix() == a.EventTime.Unix() })
	if likeliest < 0 {
		a.TimeReadings, b.TimeReadings = nil, nil
		a.Doubts = fold.AddSorted(a.Doubts, schemas.DoubtAmbiguousTime)
		return
	}
	common[likeliest].Store(a, common)
	common[likeliest].Store(b, common)
}

// commonReadings returns the readings that both copies allow, the likeliest first, each
// with all that either copy says of it.
func commonReadings(a, b *schemas.Event) (common []schemas.Reading) {
	others := schemas.ReadingsOf(b)
	for _, ours := range schemas.ReadingsOf(a) {
		for _, theirs := range others {
			if agree(ours.EventTime, theirs.EventTime) && agree(ours.SubmitTime, theirs.SubmitTime) &&
				agree(ours.StartTime, theirs.StartTime) && agree(ours.ResizeTime, theirs.ResizeTime) && agree(ours.EndTime, theirs.EndTime) {
				common = append(common, combine(&ours, &theirs))
			}
		}
	}
	slices.SortFunc(common, func(a, b schemas.Reading) int { return a.Compare(&b) })
	return slices.Compact(common)
}

func agree(a, b schemas.Time) bool { return !a.Valid() || !b.Valid() || a.Unix() == b.Unix() }

func combine(a, b *schemas.Reading) schemas.Reading {
	return schemas.Reading{
		EventTime: a.EventTime.Max(b.EventTime), SubmitTime: a.SubmitTime.Max(b.SubmitTime), EligibleTime: a.EligibleTime.Max(b.EligibleTime),
		StartTime: a.StartTime.Max(b.StartTime), EndTime: a.EndTime.Max(b.EndTime), SuspendedSeconds: a.SuspendedSeconds.Max(b.SuspendedSeconds),
		AgainstDuration: a.AgainstDuration || b.AgainstDuration, AgainstOrder: a.AgainstOrder || b.AgainstOrder,
		ResizeTime: a.ResizeTime.Max(b.ResizeTime), InBothHours: a.InBothHours || b.InBothHours,
		FirstHourUntil: a.FirstHourUntil.Max(b.FirstHourUntil), FirstHourRecords: max(a.FirstHourRecords, b.FirstHourRecords),
	}
}
