// Package report sums up some months of a lake as one self-contained web page.
package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/query"
)

// Options choose the period that a report covers.
type Options struct {
	// From and To are months, both included, as midnight UTC of their first day.
	// If To is zero it is the lake's last month that is not in the future, and if
	// From is zero it is To.
	From, To time.Time
	// Zone is where days begin.
	Zone *time.Location
}

// Build reads the lake and returns the page.
func Build(ctx context.Context, source query.Source, options Options) ([]byte, error) {
	lastMonth, err := source.LastMonth(ctx, options.Zone, time.Now())
	if err != nil {
		return nil, err
	}
	if options.To.IsZero() {
		options.To = slices.MaxFunc([]time.Time{options.From, lastMonth}, time.Time.Compare)
	}
	if options.To.IsZero() {
		return nil, fmt.Errorf("the lake at %s holds no jobs up to this month; etl status shows what it has, and etl run loads more",
			source.Lake.Dir())
	}
	if options.From.IsZero() {
		options.From = options.To
	}
	figures, err := readFigures(ctx, source, query.NewPeriod(options.From, options.To, options.Zone))
	if err != nil {
		return nil, err
	}
	if figures.jobCount == 0 && lastMonth.IsZero() {
		return nil, fmt.Errorf("the lake has no jobs in %s; etl status lists its months", periodName(options))
	}
	if figures.jobCount == 0 {
		return nil, fmt.Errorf("the lake has no jobs in %s; its last month is %s, and etl status lists the others",
			periodName(options), lastMonth.Format(query.MonthLayout))
	}
	return render(figures, options)
}

func periodName(options Options) string {
	const layout = "January 2006"
	if options.From.Equal(options.To) {
		return options.From.Format(layout)
	}
	return options.From.Format(layout) + " to " + options.To.Format(layout)
}
