package autumn

import (
	"maps"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A log is written in order of time. Where its times step back, as from 02:58 to 02:03, the
// records before are of the first hour and those after of the second. A parser notes that in
// each reading. This file passes it on to the records that the parser could not tell it of.

// hasOrder reports whether the record's file speaks for one of its readings.
func (r *record) hasOrder() bool {
	return slices.ContainsFunc(r.readings, func(read reading) bool { return read.AgainstOrder })
}

// isInBothHours reports whether the record's file has its like in the other hour too.
func (r *record) isInBothHours() bool { return r.readings[0].InBothHours }

// identity is what the copies of a record have alike, in one reading.
type identity struct {
	kind                uint
	step, code, subtype string
	second              int64
}

func identityOf(r *record, read *reading) identity {
	return identity{r.kind, r.event.StepID, r.event.EventCode, r.event.EventSubtype, read.EventTime.Unix()}
}

// hasNeighbour reports whether such a record is shown a moment before or after.
func (id identity) hasNeighbour(shown map[identity]bool) bool {
	near := id
	for near.second = id.second - fold.SameMomentSeconds; near.second <= id.second+fold.SameMomentSeconds; near.second++ {
		if near != id && shown[near] {
			return true
		}
	}
	return false
}

// followCopies lets a record whose own file leaves its hour open follow a copy of it that
// another log has placed. Marks follow each other anyway, through their shared choice, unless
// the file has them in both hours.
func (j *job) followCopies() {
	shown, placed := map[identity]bool{}, map[identity]bool{}
	for i := range j.records {
		for _, read := range j.records[i].readings {
			shown[identityOf(&j.records[i], &read)] = true
		}
	}
	var open []*record
	for i := range j.records {
		r := &j.records[i]
		id := identityOf(r, &r.readings[0])
		switch {
		case len(r.readings) > 1 && !r.hasOrder():
			open = append(open, r)
		case r.isInBothHours():
			// A record of the same second may be its copy, or its like of the other hour. If one
			// of the two was logged a second later, they can be told apart.
			placed[id] = id.hasNeighbour(shown)
		case !r.isMark():
			placed[id] = true
		}
	}
	for _, r := range open {
		if slices.ContainsFunc(r.readings, func(read reading) bool { return placed[identityOf(r, &read)] }) {
			for i := range r.readings {
				r.readings[i].AgainstOrder = !placed[identityOf(r, &r.readings[i])]
			}
		}
	}
}

// firstHourUntil returns, by kind of record, the time of the job's last one before its log
// stepped back. The parser read those up to then too early to know that they are of the first hour.
//
// It leaves out a kind that has more records up to then than that log had: some are then
// from another log, such as the next rotation, and may be in the second hour.
func (j *job) firstHourUntil() map[uint]schemas.Time {
	until, count := map[uint]schemas.Time{}, map[uint]int{}
	for _, r := range j.records {
		for _, read := range r.readings {
			until[r.kind] = until[r.kind].Max(read.FirstHourUntil)
			count[r.kind] = max(count[r.kind], read.FirstHourRecords)
		}
	}
	counted := map[identity]bool{}
	for _, r := range j.records {
		id := identity{kind: r.kind, code: r.event.EventType, second: r.event.EventTime.Unix()}
		if len(r.readings) > 1 && id.second <= until[r.kind].Unix() && !counted[id] {
			counted[id] = true
			count[r.kind]--
		}
	}
	maps.DeleteFunc(until, func(kind uint, _ schemas.Time) bool { return count[kind] < 0 })
	return until
}

// weigh sets what each reading costs whatever the job's other records say.
func (r *record) weigh(firstHourUntil schemas.Time) {
	stored := r.event.EventTime
	wasBeforeStepBack := !r.hasOrder() && stored.Unix() <= firstHourUntil.Unix()
	for i := range r.readings {
		read := &r.readings[i]
		read.cost.countIf(againstDuration, read.AgainstDuration)
		read.cost.countIf(againstOrder, read.AgainstOrder)
		read.cost.countIf(againstLaterStepBack, wasBeforeStepBack && stored.Before(read.EventTime))
	}
}
