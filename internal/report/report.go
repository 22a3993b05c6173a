// Package report sums up some months of a lake as one self-contained web page.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Request describes a report.
type Request struct {
	// If the period has no last month, that is the lake's last which is not in the
	// future. If it has no first month, it is one month long.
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
	if current.caveats, err = caveat.Of(ctx, r.Question, r.Now); err != nil {
		return nil, err
	}
	if r.NoNames {
		if current.logins, err = readLogins(ctx, r.Source); err != nil {
			return nil, err
		}
	}
	earlier := r
	earlier.Period = r.Period.Previous()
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

func (r *Request) settlePeriod(lakesLast time.Time) error {
	first, last := r.Period.FirstMonth, r.Period.LastMonth
	if last.IsZero() {
		last = slices.MaxFunc([]time.Time{first, lakesLast}, time.Time.Compare)
	}
	if last.IsZero() {
		return fmt.Errorf("the lake at %s holds no jobs up to this month; etl status shows what it has, and etl run loads more", r.Lake.Dir())
	}
	if first.IsZero() {
		first = last
	}
	r.Period = query.NewPeriod(first, last, r.Period.Zone)
	return nil
}

func (r *Request) noJobs(lakesLast time.Time) error {
	missing := "the lake has no jobs in " + periodName(r.Period)
	if len(r.Where) > 0 {
		missing += " that match the filters"
	}
	if lakesLast.IsZero() {
		return fmt.Errorf("%s; etl status lists its months", missing)
	}
	return fmt.Errorf("%s; its last month is %s, and etl status lists the others", missing, lakesLast.Format(query.MonthLayout))
}

func (r *Request) monthsBeyond(lakesLast time.Time) (spans []string, _ error) {
	files := r.Files(schemas.Events.Table)
	if len(files) == 0 {
		return nil, nil
	}
	lakesFirst, err := time.Parse(query.MonthLayout, slices.MinFunc(files, func(a, b load.File) int { return cmp.Compare(a.Month, b.Month) }).Month)
	add := func(first, last time.Time) {
		switch {
		case first.Equal(last):
			spans = append(spans, first.Format(query.MonthLayout))
		case first.Before(last):
			spans = append(spans, first.Format(query.MonthLayout)+" to "+last.Format(query.MonthLayout))
		}
	}
	add(lakesFirst, r.Period.FirstMonth.AddDate(0, -1, 0))
	add(r.Period.LastMonth.AddDate(0, 1, 0), lakesLast)
	return spans, err
}

func periodName(period query.Period) string {
	const layout = "January 2006"
	if period.FirstMonth.Equal(period.LastMonth) {
		return period.FirstMonth.Format(layout)
	}
	return period.FirstMonth.Format(layout) + " to " + period.LastMonth.Format(layout)
}
