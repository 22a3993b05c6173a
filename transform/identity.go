package transform

import (
	"cmp"
	"encoding/binary"
	"time"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Two records are equals if they have the same [Identity], such as two holds of a job in one
// second. In an event log both really happened, and each has a place: 0 for the first in its
// file, 1 for the second. Records of different logs are copies if their places agree too.
//
// event_seq holds both the rank and the place: 8_000_001 is the second 001 of its second.
const placesPerRank = 1_000_000

// compareRecords orders events by job number, scheduler, job id, second, rank
// of the code, kind of record, step, code and subtype. It returns 0 for equals:
// events that have the same identity apart from their place in a file.
func compareRecords(a, b *schemas.Event) int {
	if order := fold.CompareIDs(a, b); order != 0 {
		return order
	}
	// The second nearly always decides, which saves looking up the scheduler.
	if order := cmp.Compare(a.EventTime.Unix(), b.EventTime.Unix()); order != 0 {
		return order
	}
	return fold.CompareWithinJob(a, b, schedulerOf(a).Rank)
}

// HasPlace reports whether equal events in one file are different events. They
// are in a log of what happened. A dump only says the same thing twice.
func HasPlace(e *schemas.Event) bool { return schedulerOf(e).HasPlace(e) }

// sequence returns the event_seq of an event that is the place-th, from 0,
// among its equals in its file. The place counts only if [HasPlace] says so.
func sequence(e *schemas.Event, place int) schemas.Int {
	scheduler := schedulerOf(e)
	if place > 0 && !scheduler.HasPlace(e) {
		place = 0
	}
	return schemas.IntOf(int64(scheduler.Rank(e))*placesPerRank + int64(place))
}

// placeOf returns the place in a stored event's event_seq. Only that is part of
// its identity, since an earlier release may have given it another rank.
func placeOf(e *schemas.Event) int { return int(e.EventSeq.Value() % placesPerRank) }

// Identity is what equals have in common: two events have the same one just if
// [compareRecords] returns 0.
type Identity struct {
	scheduler, jobID, recordKind, stepID, code, subtype string
	second                                              int64
}

// IdentityColumns names the columns that the functions of an [Identity] read.
var IdentityColumns = []string{
	"scheduler", "job_id", "job_number", "step_id", "event_time", "event_seq", "record_kind", "event_code", "event_subtype",
}

// IdentityOf returns an event's identity, and its place among equals if the
// event has been merged.
func IdentityOf(e *schemas.Event) (identity Identity, place int) {
	identity = Identity{e.Scheduler, e.JobID, e.RecordKind, e.StepID, e.EventCode, e.EventSubtype, e.EventTime.Unix()}
	return identity, placeOf(e)
}

// AsWritten takes the offset of the zone that the record was read in. It returns an identity
// with the date and time of day as the log wrote them, in a fixed year, and the year that was read.
// That identity is the same in whatever zone or year the record is read.
func (i Identity) AsWritten(utcOffsetSeconds int64) (written Identity, year int) {
	const leapYear = 2000
	wall := time.Unix(i.second+utcOffsetSeconds, 0).UTC()
	i.second = wall.AddDate(leapYear-wall.Year(), 0, 0).Unix()
	return i, wall.Year()
}

// AppendTo appends the identity as bytes that no other has.
func (i Identity) AppendTo(bytes []byte) []byte {
	for _, text := range [...]string{i.scheduler, i.jobID, i.recordKind, i.stepID, i.code, i.subtype} {
		bytes = append(binary.AppendUvarint(bytes, uint64(len(text))), text...)
	}
	return binary.AppendVarint(bytes, i.second)
}
