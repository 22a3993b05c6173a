package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// A lake with fewer jobs is somebody's own logs, whose last month may hold next to nothing.
const smallLakeJobs = 1000

// settlePeriod closes the open ends of the period. Without an end it runs to the lake's last
// month, and without a beginning it is the month of its end. With neither, a small lake is shown whole.
func (r *Report) settlePeriod(ctx context.Context) error {
	jobs, err := r.findLoggedDays(ctx)
	if err != nil {
		return err
	}
	days, hasLogs := r.Period.Days, r.logged.Count() > 0
	switch {
	case r.Period.HasEnd() && r.Period.HasBeginning():
	case r.Period.HasEnd():
		days.First = days.Last.Month().FirstDay()
	case r.Period.HasBeginning():
		days.Last = max(days.First, r.logged.Last).Month().LastDay()
	case !hasLogs:
		return fmt.Errorf("the lake at %s holds no jobs up to today; etl status shows what it has, and etl run loads more", r.Lake.Dir())
	case jobs < smallLakeJobs:
		days = r.loggedDays()
	default:
		days = r.logged.Last.Month().Days()
	}
	r.Period = query.NewPeriod(days, r.Period.Zone)
	return nil
}

// findLoggedDays also returns the number of the lake's jobs.
func (r *Report) findLoggedDays(ctx context.Context) (jobs int64, _ error) {
	r.logged = calendar.NoDays
	for _, file := range r.Files(schemas.Jobs.Table) {
		first, _, isKnown := file.Times()
		if !isKnown {
			day, _ := calendar.ParseDay(file.Name) // Package load named it.
			first = day.Start()
		}
		r.logged.First = min(r.logged.First, r.Period.DayOf(first))
		jobs += file.Rows()
	}
	today := calendar.LocalDay(r.Now.In(r.Period.Zone))
	tomorrow := query.NewPeriod(calendar.Days{First: today, Last: today}, r.Period.Zone).Until()
	var until schemas.Time
	for _, cluster := range r.Chosen() {
		last, err := r.NewestEvent(ctx, cluster, tomorrow, tomorrow)
		if err != nil {
			return 0, err
		}
		if last.Valid() {
			r.logged.Last = max(r.logged.Last, r.Period.DayOf(last))
		}
		until = until.Max(last)
		for _, dumped := range query.CoverageOf(cluster, r.Now) {
			r.logged.First = min(r.logged.First, r.Period.DayOf(schemas.TimeOf(dumped.From)))
			until = until.Max(schemas.TimeOf(dumped.To))
		}
	}
	r.loggedUntil = until.Min(schemas.TimeOf(r.Now)).Value()
	return jobs, nil
}

// loggedDays also has those that only a dump covers. One that ends at midnight holds nothing of the next day.
func (r *Report) loggedDays() calendar.Days {
	last := r.Period.DayOf(schemas.TimeOf(r.loggedUntil).AddSeconds(-1))
	return calendar.Days{First: r.logged.First, Last: max(r.logged.Last, last)}
}

// loggedPart leaves out the days before the logs and after them, unless nothing would be left.
func (r *Report) loggedPart(days calendar.Days) calendar.Days {
	if logged := days.Overlap(r.loggedDays()); logged.Count() > 0 {
		return logged
	}
	return days
}

// readEarlierPeriods compares with the year before where it can, since the work of a cluster
// has seasons, and else with the period before. A time of which the lake lacks the first month
// would only show how the logs have grown.
func (r *Report) readEarlierPeriods(ctx context.Context) (err error) {
	first := r.logged.WholeMonths().First
	if month, err := calendar.ParseMonth(r.Policy.Pruned.Month); err == nil {
		first = max(first, month.FirstDay())
	}
	soFar := calendar.Days{First: r.Period.Days.First, Last: r.loggedPart(r.Period.Days).Last}
	yearBefore, previous := yearEarlier(soFar), r.Period.Days.Previous()
	// The first three days of this month are set against three days, not thirty.
	if soFar != r.Period.Days {
		previous.Last = min(previous.Last, previous.First+calendar.Day(soFar.Count()-1))
	}
	// A period of over a year holds its own year before.
	if first <= yearBefore.Last && yearBefore.Last < r.Period.Days.First {
		r.yearBefore, err = r.read(ctx, yearBefore)
	}
	switch {
	case err != nil:
	case first <= yearBefore.First && r.yearBefore != nil:
		r.compared = r.yearBefore
	case first <= previous.First:
		r.compared, err = r.read(ctx, previous)
	}
	return err
}

// yearEarlier keeps whole months whole, and else takes 28 February for the 29th.
func yearEarlier(days calendar.Days) calendar.Days {
	shift := func(day calendar.Day) calendar.Day {
		month := day.Month() - 12
		return min(month.FirstDay()+day-day.Month().FirstDay(), month.LastDay())
	}
	earlier := calendar.Days{First: shift(days.First), Last: shift(days.Last)}
	if days == days.WholeMonths() {
		return earlier.WholeMonths()
	}
	return earlier
}

// Covers says what period the report has, and what else the lake holds.
func (r *Report) Covers() string {
	var beyond []string
	add := func(first, last calendar.Month) {
		switch {
		case r.logged.Count() <= 0:
		case first == last:
			beyond = append(beyond, first.String())
		case first < last:
			beyond = append(beyond, first.String()+" to "+last.String())
		}
	}
	add(r.logged.First.Month(), min(r.Period.Days.First.Month()-1, r.logged.Last.Month()))
	add(r.Period.Days.Last.Month()+1, r.logged.Last.Month())
	covers := "the report covers " + periodName(r.Period.Days)
	if len(beyond) == 0 {
		return covers + ", and the lake holds no other month"
	}
	return covers + "; the lake also holds " + strings.Join(beyond, " and ") + ", which --from and --to can add"
}

const (
	dayLayout      = "2 January 2006"
	shortDayLayout = "2 Jan 2006"
	minuteLayout   = "2 Jan 2006 15:04"
)

// periodName returns words such as "2025", "March 2025", "January to June 2025" or "3 to 9 March 2025".
func periodName(days calendar.Days) string {
	layout := dayLayout
	switch {
	case days.First.Format("01-02") == "01-01" && days.Last.Format("01-02") == "12-31":
		layout = yearly.tableLayout
	case days == days.WholeMonths():
		layout = monthly.tableLayout
	}
	first, last := strings.Fields(days.First.Format(layout)), strings.Fields(days.Last.Format(layout))
	for len(first) > 0 && first[len(first)-1] == last[len(first)-1] {
		first = first[:len(first)-1]
	}
	if len(first) > 0 {
		first = append(first, "to")
	}
	return strings.Join(append(first, last...), " ")
}
