package fold

import (
	"math"
	"slices"

	"github.com/joblake/joblake/schemas"
)

const (
	// SameMomentSeconds is how far two formats may differ on one moment.
	SameMomentSeconds = 2
	// SilenceSeconds is how long an id must be unused before it may name another job.
	SilenceSeconds = 24 * 60 * 60

	microsPerSecond = 1_000_000
)

// ZeroSeconds is a duration that is known to be 0.
var ZeroSeconds = schemas.FloatOf(0)

// Update overwrites field with value, unless value is NULL.
func Update[T comparable](field *T, value T) {
	var null T
	if value != null {
		*field = value
	}
}

// Fill gives field a value, unless it has one.
func Fill[T comparable](field *T, value T) {
	var null T
	if *field == null {
		*field = value
	}
}

// Differ reports whether both values are known and they are not the same.
func Differ(a, b string) bool { return a != "" && b != "" && a != b }

// LaterBy reports whether both times are known and t is more than the given
// seconds after earlier.
func LaterBy(t, earlier schemas.Time, seconds int64) bool {
	return t.Valid() && earlier.Valid() && t.UnixMicro()-earlier.UnixMicro() > seconds*microsPerSecond
}

// Within reports whether both times are known and at most the given seconds apart.
func Within(a, b schemas.Time, seconds int64) bool {
	return a.Valid() && b.Valid() && !LaterBy(a, b, seconds) && !LaterBy(b, a, seconds)
}

// FarApart reports whether both times are known and more than the given seconds apart.
func FarApart(a, b schemas.Time, seconds int64) bool {
	return LaterBy(a, b, seconds) || LaterBy(b, a, seconds)
}

// StartsBefore reports whether a record's start is unknown, or more than the given seconds before an attempt's.
func StartsBefore(e *schemas.Event, attempt *schemas.Attempt, seconds int64) bool {
	return !e.StartTime.Valid() || LaterBy(attempt.StartTime, e.StartTime, seconds)
}

// SecondsApart returns the time between two events, whichever is first.
func SecondsApart(a, b *schemas.Event) float64 {
	return math.Abs(a.EventTime.SecondsSince(b.EventTime).Value())
}

// InLaterSecond ignores fractions, which only one of the times may have: 10.7 is not later than 10.
func InLaterSecond(t, earlier schemas.Time) bool { return t.Unix() > earlier.Unix() }

// Span returns the seconds between two times, never less than 0.
func Span(from, to schemas.Time) schemas.Float { return atLeastZero(to.SecondsSince(from)) }

func atLeastZero(f schemas.Float) schemas.Float {
	if f.Value() < 0 {
		return ZeroSeconds
	}
	return f
}

// Less returns a duration without a part of it. An unknown part takes nothing away.
func Less(whole, part schemas.Float) schemas.Float {
	if !whole.Valid() {
		return whole
	}
	return schemas.FloatOf(max(0, whole.Value()-part.Value()))
}

// Times returns a duration times a count, or NULL if either is unknown.
func Times(seconds schemas.Float, count schemas.Int) schemas.Float {
	if !seconds.Valid() || !count.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(seconds.Value() * float64(count.Value()))
}

// CompareBools orders false before true.
func CompareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// CutSeries splits a list that is not empty after the items that belong with its first.
// If equal ones belong together, [a a b a] gives [a a] and [b a].
func CutSeries[T any](items []T, together func(first, next T) bool) (series, rest []T) {
	n := 1
	for n < len(items) && together(items[0], items[n]) {
		n++
	}
	return items[:n:n], items[n:]
}

// Exited reports whether a job in this state ended by itself.
func Exited(state string) bool { return state == schemas.Completed || state == schemas.Failed }

// IsWaiting reports whether a job in this state is queued and has no nodes.
func IsWaiting(state string) bool { return state == schemas.Pending || state == schemas.Held }

// IsExecuting reports whether a job in this state has nodes.
func IsExecuting(state string) bool { return state == schemas.Running || state == schemas.Suspended }

// AddSorted returns a sorted list that has item once. It never changes list.
func AddSorted(list []string, item string) []string {
	at, found := slices.BinarySearch(list, item)
	if found {
		return list
	}
	return slices.Insert(slices.Clip(list), at, item)
}

// Without returns a new list that lacks an item. It is nil if no other is left.
func Without(list []string, unwanted string) (rest []string) {
	for _, item := range list {
		if item != unwanted {
			rest = append(rest, item)
		}
	}
	return rest
}

var attrsColumn = schemas.Events.Index("attrs")

// Clone copies the columns that the fold reads. It copies their text too, which e may only borrow from a buffer.
func Clone(e *schemas.Event) *schemas.Event {
	clone := new(schemas.Event)
	schemas.Events.UnpackBefore(attrsColumn, schemas.Row(schemas.Events.Pack(nil, e)), clone)
	return clone
}
