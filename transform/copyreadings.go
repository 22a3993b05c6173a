package transform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/autumn"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A copy of the repeated autumn hour has several readings, and the merged event has those that all
// copies allow. Say that one copy starts at 02:10 in either hour, and an exact one in the first.
// They agree, until a third starts at 02:20. The result must be the same as if that had come first.
// So copy_times keeps the readings of each such copy, and every merge chooses among them afresh.

const (
	readingsItem      = "readings="
	readingsSeparator = "; "
	endItem           = "end_time="
	noEnd             = "none"
)

// copyReadings is what the copies of a record say, besides their [copyTime] values.
type copyReadings struct {
	// ambiguous has the time_readings of each copy that has several, joined. It is sorted.
	ambiguous []string
	// hasCertain says that some copy has one reading, and certainEnd is the latest end of those.
	hasCertain bool
	certainEnd schemas.Time
}

func readingsOfCopies(events ...*schemas.Event) (c copyReadings) {
	for _, e := range events {
		switch {
		case listsReadings(e):
			c.addItems(e.CopyTimes)
		case autumn.IsAmbiguous(e):
			c.ambiguous = fold.AddSorted(c.ambiguous, strings.Join(e.TimeReadings, readingsSeparator))
		default:
			c.addCertain(e.EndTime)
		}
	}
	return c
}

func listsReadings(e *schemas.Event) bool {
	return slices.ContainsFunc(e.CopyTimes, func(item string) bool { return strings.HasPrefix(item, readingsItem) })
}

func (c *copyReadings) addCertain(end schemas.Time) {
	c.hasCertain, c.certainEnd = true, c.certainEnd.Max(end)
}

func (c *copyReadings) addItems(items []string) {
	for _, item := range items {
		if readings, found := strings.CutPrefix(item, readingsItem); found {
			c.ambiguous = fold.AddSorted(c.ambiguous, readings)
		} else if text, found := strings.CutPrefix(item, endItem); found {
			var end schemas.Time
			if seconds, err := strconv.ParseFloat(text, 64); err == nil {
				end = schemas.Unix(0).AddSeconds(seconds)
			}
			c.addCertain(end)
		}
	}
}

// items returns c for copy_times. A single copy needs none, since its event says it all.
func (c *copyReadings) items() (items []string) {
	if len(c.ambiguous) == 1 && !c.hasCertain {
		return nil
	}
	for _, readings := range c.ambiguous {
		items = append(items, readingsItem+readings)
	}
	if end := c.certainEnd.SecondsSince(schemas.Unix(0)); end.Valid() {
		items = fold.AddSorted(items, endItem+strconv.FormatFloat(end.Value(), 'f', -1, 64))
	} else if c.hasCertain {
		items = fold.AddSorted(items, endItem+noEnd)
	}
	return items
}

// choose gives a merged event its times and readings. times holds the values of the certain copies.
// If the copies allow no reading, each counts in its own likeliest, and the event is in doubt.
func (c *copyReadings) choose(merged *schemas.Event, times []copyTime) {
	merged.CopyTimes = union(sortedItems(times), c.items())
	merged.Doubts = fold.Without(merged.Doubts, schemas.DoubtAmbiguousTime)
	certain := schemas.Reading{EventTime: merged.EventTime, EndTime: c.certainEnd}
	certain.Store(merged, nil)
	winnersOf(times).store(merged)

	var copies [][]schemas.Reading
	for _, joined := range c.ambiguous {
		copies = append(copies, schemas.ReadingsOf(&schemas.Event{TimeReadings: strings.Split(joined, readingsSeparator)}))
	}
	all := copies
	if c.hasCertain {
		all = append(all, schemas.ReadingsOf(merged))
	}
	if autumn.Narrow(merged, all...) {
		times = append(times, timesInColumns(merged, true)...)
	} else {
		merged.Doubts = fold.AddSorted(merged.Doubts, schemas.DoubtAmbiguousTime)
		for _, readings := range copies {
			alone := schemas.Event{EventTime: merged.EventTime}
			autumn.Narrow(&alone, readings)
			times = append(times, timesInColumns(&alone, true)...)
			merged.EndTime = merged.EndTime.Max(alone.EndTime)
		}
	}
	winnersOf(times).store(merged)
}
