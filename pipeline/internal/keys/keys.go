// Package keys gives rows their spill keys, and keeps sets of them.
//
// A key is a day, which decides a row's file, above a [transform.Group], which
// decides what the row is folded with:
//
//	day (17 bits) | scheduler (7) | unused (8) | job number (64) | part (32)
package keys

import (
	"math"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

const (
	schedulerShift = 40
	// Flipping the sign bit puts negative numbers first.
	signBit = 1 << 63
)

// LastDay is the latest day of a key. It leaves room for the rest of its month.
const LastDay = 1<<(64-spill.BucketShift) - 64

// Of returns the key of a group, with no day.
func Of(group transform.Group) spill.Key {
	number := uint64(group.Number) ^ signBit
	return spill.Key{High: uint64(group.Scheduler)<<schedulerShift | number>>32, Low: number<<32 | uint64(group.Part)}
}

// Group returns the group of a key.
func Group(key spill.Key) transform.Group {
	return transform.Group{
		Scheduler: uint8(key.WithoutBucket().High >> schedulerShift),
		Number:    int64((key.High<<32 | key.Low>>32) ^ signBit),
		Part:      uint32(key.Low),
	}
}

// Day returns the day of a key.
func Day(key spill.Key) calendar.Day { return calendar.Day(key.Bucket()) }

// Days returns the keys of the days from first to last.
func Days(first, last calendar.Day) spill.Range {
	return spill.Range{From: OnDay(first, spill.Key{}), Until: OnDay(last+1, spill.Key{})}
}

// OnDay gives a day to a key that has none.
func OnDay(day calendar.Day, key spill.Key) spill.Key {
	key.High |= uint64(day) << spill.BucketShift
	return key
}

// Family returns the keys, with no day, of the groups that are folded together with group.
func Family(group transform.Group) spill.Range {
	first, last := group.Family()
	return spill.Range{From: Of(first), Until: Of(last).Next()}
}

// Number returns the keys, with no day, of a job number of group's scheduler.
func Number(group transform.Group, number int64) spill.Range {
	first := transform.Group{Scheduler: group.Scheduler, Number: number}
	last := transform.Group{Scheduler: group.Scheduler, Number: number, Part: math.MaxUint32}
	return spill.Range{From: Of(first), Until: Of(last).Next()}
}

// OfEvent files an event under the day on which it happened.
func OfEvent(event *schemas.Event) (spill.Key, error) {
	group, err := transform.GroupOf(event.Scheduler, event.JobID, event.JobNumber)
	return OnDay(calendar.DayOf(event.EventTime), Of(group)), err
}

// OfJob files a job under the day of its submission, else of its first event.
func OfJob(job *schemas.Job) (spill.Key, error) {
	filed := job.SubmitTime
	if !filed.Valid() {
		filed = job.FirstEventTime
	}
	group, err := transform.GroupOf(job.Scheduler, job.JobID, job.JobNumber)
	return OnDay(min(max(calendar.DayOf(filed), 0), LastDay), Of(group)), err
}

// OfAttempt files an attempt under the day, from first to last, that is nearest to its start.
func OfAttempt(attempt *schemas.Attempt, first, last calendar.Day) (spill.Key, error) {
	group, err := transform.GroupOf(attempt.Scheduler, attempt.JobID, attempt.JobNumber)
	return OnDay(min(max(calendar.DayOf(attempt.StartTime), first), last), Of(group)), err
}

// DaysIn returns the days on which spill files have entries, in no order.
func DaysIn(files spill.Set) (days []calendar.Day) {
	for bucket := range files.BucketBytes() {
		days = append(days, calendar.Day(bucket))
	}
	return days
}
