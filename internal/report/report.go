// Package report sums up a period of a lake as one self-contained web page.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Request describes a report.
type Request struct {
	// A period without an end runs to the lake's last month that is not in the future.
	// One without a beginning begins with the month of its end.
	query.Question
	Site *site.Site
	// By is the column or label by which the hours are broken down.
	By string
	// NoNames leaves out every user, job and host.
	NoNames bool
	Now     time.Time
}

// Report is a page, and what it covers.
type Report struct {
	HTML []byte
	// Period is like "March 2025".
	Period string
	// Beyond names the lake's months before and after it, such as "2024-01 to 2025-02".
	Beyond []string
}

// Build reads the lake and returns the page.
func Build(ctx context.Context, r Request) (*Report, error) {
	if by := r.UsageFields().Find(r.By); by != nil {
		if r.NoNames && isName(by) {
			return nil, query.AskErrorf("--by %s would show names, which --no-names leaves out", r.By)
		}
		r.By = by.Name
	}
	lastMonth, err := r.LastMonth(ctx, r.Period.Zone, r.Now)
	if err != nil {
		return nil, err
	}
	if err := r.settlePeriod(lastMonth); err != nil {
		return nil, err
	}
	current, err := readFigures(ctx, r)
	if err != nil {
		return nil, err
	}
	if current.jobCount == 0 {
		return nil, r.noJobs(lastMonth)
	}
	if err := current.readLogs(ctx); err != nil {
		return nil, err
	}
	if current.caveats, err = caveat.Of(ctx, r.Question, r.Now); err != nil {
		return nil, err
	}
	if r.NoNames {
		if current.logins, err = readLogins(ctx, r.Source); err != nil {
			return nil, err
		}
	}
	earlier := r
	earlier.Period = query.NewPeriod(r.Period.Days.Previous(), r.Period.Zone)
	previous, err := readFigures(ctx, earlier)
	if err != nil {
		return nil, err
	}
	report := &Report{Period: periodName(r.Period)}
	if report.Beyond, err = r.monthsBeyond(lastMonth); err != nil {
		return nil, err
	}
	report.HTML, err = render(current, previous)
	return report, err
}

// settlePeriod closes the open ends of the period. lakesLast is 0 if the lake has no last month.
func (r *Request) settlePeriod(lakesLast calendar.Month) error {
	days := r.Period.Days
	switch {
	case r.Period.HasEnd():
	case r.Period.HasBeginning():
		days.Last = max(days.First.Month(), lakesLast).LastDay()
	case lakesLast != 0:
		days.Last = lakesLast.LastDay()
	default:
		return fmt.Errorf("the lake at %s holds no jobs up to this month; "+
			"etl status shows what it has, and etl run loads more", r.Lake.Dir())
	}
	if !r.Period.HasBeginning() {
		days.First = days.Last.Month().FirstDay()
	}
	r.Period = query.NewPeriod(days, r.Period.Zone)
	return nil
}

func (r *Request) noJobs(lakesLast calendar.Month) error {
	missing := "the lake has no jobs in " + periodName(r.Period)
	if len(r.Where) > 0 {
		missing += " that match the filters"
	}
	if lakesLast == 0 {
		return fmt.Errorf("%s; etl status lists its months", missing)
	}
	return fmt.Errorf("%s; its last month is %s, and etl status lists the others", missing, lakesLast)
}

func (r *Request) monthsBeyond(lakesLast calendar.Month) (spans []string, _ error) {
	files := r.Files(schemas.Events.Table)
	if len(files) == 0 {
		return nil, nil
	}
	earliest := slices.MinFunc(files, func(a, b load.File) int { return cmp.Compare(a.Month, b.Month) })
	lakesFirst, err := calendar.ParseMonth(earliest.Month)
	add := func(first, last calendar.Month) {
		switch {
		case first == last:
			spans = append(spans, first.String())
		case first < last:
			spans = append(spans, first.String()+" to "+last.String())
		}
	}
	add(lakesFirst, r.Period.Days.First.Month()-1)
	add(r.Period.Days.Last.Month()+1, lakesLast)
	return spans, err
}

// periodName returns words such as "March 2025" or "3 March 2025 to 9 March 2025".
func periodName(period query.Period) string {
	layout := "2 January 2006"
	if period.Days == period.Days.WholeMonths() {
		layout = "January 2006"
	}
	first, last := period.Days.First.Format(layout), period.Days.Last.Format(layout)
	if first == last {
		return first
	}
	return first + " to " + last
}
