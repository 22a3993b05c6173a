package transform

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// A dump with local times that is read in the wrong zone has each row at another start than
// its copies. If cn04 went down at 08:00:13 in Chicago, that dump read in UTC has it six hours
// before a dump with Unix times does. Such a row is merged into the one that it is shifted from.

const (
	offsetStepSeconds     = 15 * 60
	westmostOffsetSeconds = -12 * 3600
	eastmostOffsetSeconds = 14 * 3600
	widestShiftSeconds    = eastmostOffsetSeconds - westmostOffsetSeconds
	daySeconds            = 24 * 3600
)

// ZoneChoice decides between two copies of a record whose local times were read in
// different zones. Exact times beat both.
type ZoneChoice struct {
	// IsOverruled reports whether a log's zone is known to be wrong. It may be nil.
	IsOverruled func(sourceID string) bool
	// Lost, unless nil, is shown each row that is about to be merged into one with another start.
	Lost func(loser, winner *schemas.Capacity)
}

// joinShifted takes rows in the order of [compareCapacity], each with another identity.
func (z ZoneChoice) joinShifted(rows []*schemas.Capacity) []*schemas.Capacity {
	isJoined := map[*schemas.Capacity]bool{}
	for at, row := range rows {
		if !row.UTCOffsetSeconds.Valid() {
			continue
		}
		var best *schemas.Capacity
		for _, other := range neighbours(rows, at) {
			if !isJoined[other] && isShiftedCopy(row, other) && z.beats(other, row) && (best == nil || z.beats(other, best)) {
				best = other
			}
		}
		if best != nil {
			z.join(best, row)
			isJoined[row] = true
		}
	}
	return slices.DeleteFunc(rows, func(row *schemas.Capacity) bool { return isJoined[row] })
}

// neighbours returns the rows with the kind and name of one, whose starts are at most a zone's error from its own.
func neighbours(rows []*schemas.Capacity, at int) []*schemas.Capacity {
	search := func(seconds float64) int {
		bound := schemas.Capacity{Kind: rows[at].Kind, Name: rows[at].Name, StartTime: rows[at].StartTime.AddSeconds(seconds)}
		found, _ := slices.BinarySearchFunc(rows, &bound, compareCapacity)
		return found
	}
	return rows[search(-widestShiftSeconds):search(widestShiftSeconds+1)]
}

// isShiftedCopy reports whether local would be a copy of other in some other zone. What repeats
// every hour or day is many records, and so is what one log has at both starts.
func isShiftedCopy(local, other *schemas.Capacity) bool {
	shift := local.StartTime.Unix() - other.StartTime.Unix()
	trueOffset := local.UTCOffsetSeconds.Value() + shift
	switch {
	case shift%daySeconds == 0 || shift%offsetStepSeconds != 0:
		return false
	case trueOffset < westmostOffsetSeconds || trueOffset > eastmostOffsetSeconds:
		return false
	case other.UTCOffsetSeconds.Valid() && other.UTCOffsetSeconds.Value() != trueOffset:
		return false
	case strings.Contains(local.State+other.State, "HOURLY"), shareALog(local, other):
		return false
	}
	return endsAgree(local, other, shift) && mayEqual(local.Reason, other.Reason) && mayEqual(local.CPUs, other.CPUs)
}

func shareALog(a, b *schemas.Capacity) bool {
	ids := CapacitySources(b)
	return slices.ContainsFunc(CapacitySources(a), func(id string) bool { return slices.Contains(ids, id) })
}

// endsAgree allows for summer time, which one zone may begin or end between a start and its end.
func endsAgree(local, other *schemas.Capacity, shiftSeconds int64) bool {
	const hourSeconds = 3600
	if !local.EndTime.Valid() || !other.EndTime.Valid() {
		return true
	}
	miss := local.EndTime.Unix() - other.EndTime.Unix() - shiftSeconds
	isLong := other.EndTime.SecondsSince(other.StartTime).Value() > daySeconds
	return miss == 0 || isLong && (miss == hourSeconds || miss == -hourSeconds)
}

func mayEqual[T comparable](a, b T) bool {
	var unknown T
	return a == b || a == unknown || b == unknown
}

// beats puts exact times first, then those of a log that is not overruled, then the eastern zone.
func (z ZoneChoice) beats(a, b *schemas.Capacity) bool {
	switch {
	case !a.UTCOffsetSeconds.Valid() || !b.UTCOffsetSeconds.Valid():
		return b.UTCOffsetSeconds.Valid()
	case z.isOverruled(a) != z.isOverruled(b):
		return z.isOverruled(b)
	default:
		return a.UTCOffsetSeconds.Value() > b.UTCOffsetSeconds.Value()
	}
}

func (z ZoneChoice) isOverruled(row *schemas.Capacity) bool {
	return z.IsOverruled != nil && !slices.ContainsFunc(CapacitySources(row), func(id string) bool { return !z.IsOverruled(id) })
}

// join moves loser to the start of winner, and merges them. An end that is moved may be
// an hour off, so any that was read in the right zone beats it.
func (z ZoneChoice) join(winner, loser *schemas.Capacity) {
	if z.Lost != nil {
		z.Lost(loser, winner)
	}
	if loser.EndTime.Valid() {
		loser.EndTime = winner.StartTime.AddSeconds(loser.EndTime.SecondsSince(loser.StartTime).Value())
		loser.EndIsFinal, loser.UnusedSeconds = schemas.BoolOf(false), schemas.Float{}
	}
	loser.UTCOffsetSeconds = winner.UTCOffsetSeconds
	mergeCopy(winner, loser)
}
