package report

import (
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/capacity"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
)

// Longer periods get a column for each month, or each year.
const maxColumns = 92

// timeAxis divides a period into days, months or years. It leaves out the months before the
// first use and after the last.
type timeAxis struct {
	calendar.Days
	unit, layout string
}

func dayOf(row usage.Group) calendar.Day {
	day, _ := calendar.ParseDay(row.Text(0)) // Package query wrote it.
	return day
}

func (f *figures) timeAxis() timeAxis {
	c := timeAxis{Days: calendar.NoDays, unit: "day", layout: "2 Jan"}
	if len(f.byDay) > 0 {
		used := calendar.Days{First: dayOf(f.byDay[0]), Last: dayOf(f.byDay[len(f.byDay)-1])}
		c.Days = used.WholeMonths().Overlap(f.Period.Days)
	}
	switch days := c.Count(); {
	case days > maxColumns*30:
		c.unit, c.layout = "year", "2006"
	case days > maxColumns:
		c.unit, c.layout = "month", "Jan 2006"
	}
	return c
}

// steps adds up what each day has.
func (c timeAxis) steps(of func(calendar.Day) timeStep) (steps []timeStep) {
	for day := c.First; day <= c.Last; day++ {
		if label := day.Format(c.layout); day == c.First || label != steps[len(steps)-1].label {
			steps = append(steps, timeStep{label: label})
		}
		step, added := &steps[len(steps)-1], of(day)
		step.value += added.value
		step.lost += added.lost
		step.capacity += added.capacity
	}
	return steps
}

// timeCharts draws core hours, and GPU hours if there are any. Logs that give no CPU
// counts still give run time.
func (f *figures) timeCharts() []*timeChart {
	const secondsPerHour = 3600
	days, used := f.timeAxis(), map[calendar.Day]query.Usage{}
	for _, row := range f.byDay {
		used[dayOf(row)] = row.Sum.Usage()
	}
	draw := func(what string, seconds func(query.Usage, capacity.Amounts) (value, lost, capacity float64)) *timeChart {
		c := &timeChart{Title: what + " per " + days.unit, IfEmpty: "No job ran in this period."}
		var hasLost, hasCapacity bool
		c.steps = days.steps(func(day calendar.Day) timeStep {
			value, lost, capacity := seconds(used[day], f.summary.DailyCapacity[day])
			hasLost, hasCapacity = hasLost || lost > 0, hasCapacity || capacity > 0
			return timeStep{value: max(value, 0) / secondsPerHour, lost: lost / secondsPerHour, capacity: capacity / secondsPerHour}
		})
		if hasLost {
			c.Note = "Orange is work lost to interruptions. "
		}
		if hasCapacity {
			c.Note += "The line is the capacity."
		}
		return c
	}
	charts := []*timeChart{draw("Core hours", func(u query.Usage, offered capacity.Amounts) (_, _, _ float64) {
		return u.CoreSeconds.Value(), u.LostCoreSeconds.Value(), offered.CoreSeconds.Value()
	})}
	if !f.total.Usage().CoreSeconds.Valid() {
		charts[0] = draw("Hours of run time", func(u query.Usage, _ capacity.Amounts) (_, _, _ float64) { return u.WallSeconds.Value(), 0, 0 })
		charts[0].Note = "The logs do not say how many CPUs the jobs had."
	}
	if f.total.Usage().GPUSeconds.Value() > 0 {
		charts = append(charts, draw("GPU hours", func(u query.Usage, offered capacity.Amounts) (_, _, _ float64) {
			return u.GPUSeconds.Value(), 0, offered.GPUSeconds.Value()
		}))
	}
	if users := f.activeUserChart(days); len(users.steps) > 1 && !users.Empty() {
		charts = append(charts, users)
	}
	return charts
}

func (f *figures) activeUserChart(days timeAxis) *timeChart {
	users := map[string]float64{}
	for _, row := range f.byMonthAndUser {
		if row.Text(1) != "" {
			users[row.Text(0)]++
		}
	}
	c := &timeChart{Title: "Active users per month", Note: "Users who had a job running."}
	for month := days.First.Month(); month <= days.Last.Month(); month++ {
		c.steps = append(c.steps, timeStep{label: month.FirstDay().Format("Jan 2006"), value: users[month.String()]})
	}
	return c
}
