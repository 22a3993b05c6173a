package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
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
