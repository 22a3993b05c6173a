package transform

import "github.com/joblake/joblake/schemas"

const (
	// sameMomentSeconds is how far two formats may differ on one moment.
	sameMomentSeconds = 2
	// sameEndSeconds is how long HTCondor may go on logging one attempt's end.
	sameEndSeconds = 10
	// silenceSeconds is how long an id must be unused before it may name another job.
	silenceSeconds = 24 * 60 * 60

	microsPerSecond = 1_000_000
)

var zeroSeconds = schemas.FloatOf(0)

// update overwrites field with value, unless value is NULL.
func update[T comparable](field *T, value T) {
	var null T
	if value != null {
		*field = value
	}
}

// fill gives field a value, unless it has one.
func fill[T comparable](field *T, value T) {
	var null T
	if *field == null {
		*field = value
	}
}

// differ reports whether both values are known and they are not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

// laterBy reports whether both times are known and t is more than the given
// seconds after earlier.
func laterBy(t, earlier schemas.Time, seconds int64) bool {
	return t.Valid() && earlier.Valid() && t.UnixMicro()-earlier.UnixMicro() > seconds*microsPerSecond
}

// within reports whether both times are known and at most the given seconds apart.
func within(a, b schemas.Time, seconds int64) bool {
	return a.Valid() && b.Valid() && !laterBy(a, b, seconds) && !laterBy(b, a, seconds)
}

// inLaterSecond compares times of which only one may have a fraction.
func inLaterSecond(t, earlier schemas.Time) bool { return t.Unix() > earlier.Unix() }

// span returns the seconds between two times, never less than 0.
func span(from, to schemas.Time) schemas.Float { return atLeastZero(to.SecondsSince(from)) }

func atLeastZero(f schemas.Float) schemas.Float {
	if f.Value() < 0 {
		return zeroSeconds
	}
	return f
}

// less returns a duration without a part of it. An unknown part takes nothing away.
func less(whole, part schemas.Float) schemas.Float {
	if !whole.Valid() {
		return whole
	}
	return schemas.FloatOf(max(0, whole.Value()-part.Value()))
}

// times returns a duration times a count, or NULL if either is unknown.
func times(seconds schemas.Float, count schemas.Int) schemas.Float {
	if !seconds.Valid() || !count.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(seconds.Value() * float64(count.Value()))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	default:
		return 1
	}
}

// cutRun splits a list that is not empty after its first items that belong
// with the first.
func cutRun[T any](items []T, together func(first, next T) bool) (run, rest []T) {
	n := 1
	for n < len(items) && together(items[0], items[n]) {
		n++
	}
	return items[:n:n], items[n:]
}

func exited(state string) bool { return state == schemas.Completed || state == schemas.Failed }

func isWaiting(state string) bool { return state == schemas.Pending || state == schemas.Held }

func isExecuting(state string) bool { return state == schemas.Running || state == schemas.Suspended }
