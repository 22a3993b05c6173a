package report

import (
	"sort"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
)

// timeUnit is a step of time: its field, how that is written, and how an axis and a table show it.
type timeUnit struct {
	name, layout, axisLayout, tableLayout string
	// maxDays is the longest time that it divides into few enough columns.
	maxDays int
}

var (
	daily   = timeUnit{"day", time.DateOnly, "2 Jan", "Mon 2 Jan 2006", 92}
	monthly = timeUnit{"month", "2006-01", "Jan 2006", "January 2006", 92 * 30}
	yearly  = timeUnit{"year", "2006", "2006", "2006", calendar.AllDays.Count()}
)

func unitFor(days calendar.Days) timeUnit {
	switch {
	case days.Count() <= daily.maxDays:
		return daily
	case days.Count() <= monthly.maxDays:
		return monthly
	default:
		return yearly
	}
}

// firstDay takes a text of the unit's field, or "" for a sum over all time.
func (u timeUnit) firstDay(text string) calendar.Day {
	moment, _ := time.Parse(u.layout, text) // Package query wrote it.
	return calendar.LocalDay(moment)
}

// timeAxis divides some days into steps. The first and the last may be cut short.
type timeAxis struct {
	timeUnit
	steps []calendar.Days
}

// offAxis is the step of a day that an axis lacks.
const offAxis = -1

func newTimeAxis(days calendar.Days, unit timeUnit) timeAxis {
	axis, last := timeAxis{timeUnit: unit}, ""
	for day := days.First; day <= days.Last; day++ {
		if text := day.Format(unit.layout); text != last {
			axis.steps, last = append(axis.steps, calendar.Days{First: day}), text
		}
		axis.steps[len(axis.steps)-1].Last = day
	}
	return axis
}

// axis leaves out the months before the first use and after the last. All pages share it.
func (r *reading) axis() timeAxis {
	if len(r.usedDays) == 0 {
		return timeAxis{timeUnit: daily}
	}
	used := calendar.NoDays
	for day := range r.usedDays {
		used = used.Including(calendar.Days{First: day, Last: day})
	}
	days := used.WholeMonths().Overlap(r.days)
	// A job from the future can make the axis longer than was expected of the logs.
	if unit := unitFor(used); unit.maxDays > r.unit.maxDays {
		return newTimeAxis(days, unit)
	}
	return newTimeAxis(days, r.unit)
}

func (a timeAxis) days() calendar.Days {
	if len(a.steps) == 0 {
		return calendar.NoDays
	}
	return calendar.Days{First: a.steps[0].First, Last: a.steps[len(a.steps)-1].Last}
}

func (a timeAxis) stepOf(day calendar.Day) int {
	if !a.days().Holds(day) {
		return offAxis
	}
	return sort.Search(len(a.steps), func(step int) bool { return a.steps[step].Last >= day })
}

// stepOfUse also finds the step that is cut short, since a use has the first day of a whole one.
func (a timeAxis) stepOfUse(used use) int { return a.stepOf(max(used.day, a.days().First)) }

// tick is a label, in percent of the axis. IsMinor marks those that a phone has no room for.
type tick struct {
	Left    float64
	Label   string
	IsMinor bool
}

// ticks labels at most eight steps. On a long axis of days they are the firsts of months.
func (a timeAxis) ticks() (ticks []tick) {
	const maxTicks, maxTicksOnPhone = 8, 4
	var all []tick
	byMonths := a.timeUnit == daily && len(a.steps) > daily.maxDays
	for i, step := range a.steps {
		label := step.First.Format(a.axisLayout)
		if byMonths && step.First != step.First.Month().FirstDay() {
			continue
		} else if byMonths {
			label = step.First.Format(monthly.axisLayout)
		}
		all = append(all, tick{Left: percentOf(float64(i)+0.5, float64(len(a.steps))), Label: label})
	}
	every := (len(all) + maxTicks - 1) / maxTicks
	switch {
	case every <= 3:
	case a.timeUnit == daily && !byMonths:
		every = (every + 6) / 7 * 7 // The same day of the week.
	default:
		every = (every + 5) / 6 * 6 // The same months in each year.
	}
	for i := 0; i < len(all); i += every {
		ticks = append(ticks, all[i])
	}
	for i := range ticks {
		ticks[i].IsMinor = len(ticks) > maxTicksOnPhone && i%2 == 1
	}
	return ticks
}
