package zones

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/joblake/joblake/schemas"
)

// anchor is a moment whose shift is known: a Unix second as it was read, in its true year, and the
// seconds that must be added to it.
type anchor struct{ second, shiftSeconds int64 }

// correction turns the times of a view into true ones. The shift is not the same
// for all if only one of the true zone and the assumed one changed its clocks.
type correction struct {
	years int
	// offsetSeconds is that of the zone which was assumed.
	offsetSeconds int64
	// anchors is in order of time, and has at least one.
	anchors []anchor
}

// correctionOf returns nil if the shift changes where no zone changes its clocks.
func correctionOf(matches []match, offsetSeconds int64) *correction {
	c := &correction{years: matches[0].years, offsetSeconds: offsetSeconds}
	for _, m := range matches {
		c.anchors = append(c.anchors, m.anchors[:m.shared]...)
	}
	slices.SortFunc(c.anchors, func(a, b anchor) int {
		return cmp.Or(cmp.Compare(a.second, b.second), cmp.Compare(a.shiftSeconds, b.shiftSeconds))
	})
	for i, next := range c.anchors[1:] {
		if previous := c.anchors[i]; previous.shiftSeconds != next.shiftSeconds {
			if _, mayChange := clockChangeBetween(previous.second, next.second, offsetSeconds, c.years); !mayChange {
				return nil
			}
		}
	}
	return c
}

func (c *correction) isNone() bool {
	return c.years == 0 && !slices.ContainsFunc(c.anchors, func(a anchor) bool { return a.shiftSeconds != 0 })
}

// apply returns the true time. NULL stays NULL.
func (c *correction) apply(t schemas.Time) schemas.Time {
	return addYears(t, c.years, c.offsetSeconds).AddSeconds(float64(c.secondsAt(t)))
}

// secondsAt returns the shift of a time, apart from its years. Between two anchors with different
// shifts, it goes by the night on which the clocks most likely changed.
func (c *correction) secondsAt(t schemas.Time) int64 {
	second := addYears(t, c.years, c.offsetSeconds).Unix()
	at := sort.Search(len(c.anchors), func(i int) bool { return c.anchors[i].second >= second })
	previous, next := c.anchors[max(at-1, 0)], c.anchors[min(at, len(c.anchors)-1)]
	if previous.shiftSeconds == next.shiftSeconds {
		return next.shiftSeconds
	}
	change, _ := clockChangeBetween(previous.second, next.second, c.offsetSeconds, c.years)
	isNearNext := next.second-second <= min(loggedLateSeconds, second-previous.second)
	if isNearNext || second >= change && second-previous.second > loggedLateSeconds {
		return next.shiftSeconds
	}
	return previous.shiftSeconds
}

// addYears keeps the date and the time of day that a log in the given zone wrote.
func addYears(t schemas.Time, years int, offsetSeconds int64) schemas.Time {
	if years == 0 || !t.Valid() {
		return t
	}
	offset := time.Duration(offsetSeconds) * time.Second
	return schemas.TimeOf(t.Value().Add(offset).AddDate(years, 0, 0).Add(-offset))
}

// clockChangeBetween returns the likeliest moment between two Unix seconds at which a zone changed
// its clocks. Nearly all do so in the small hours of a Sunday, and the others of a Friday or Saturday.
// For times that were moved by years, the assumed zone's change may be on any day.
func clockChangeBetween(a, b, offsetSeconds int64, years int) (second int64, mayChange bool) {
	const usualHour, marginSeconds = 2, 2 * hourSeconds
	from, until := min(a, b)-marginSeconds, max(a, b)+marginSeconds
	night := time.Unix(from+offsetSeconds, 0).UTC().Truncate(daySeconds * time.Second).Add(usualHour * time.Hour)
	for ; night.Unix()-offsetSeconds <= until; night = night.AddDate(0, 0, 1) {
		at, day := night.Unix()-offsetSeconds, night.Weekday()
		switch {
		case at < from:
		case day == time.Sunday:
			return at, true
		case day == time.Friday || day == time.Saturday || years != 0:
			second, mayChange = at, true
		}
	}
	return second, mayChange
}
