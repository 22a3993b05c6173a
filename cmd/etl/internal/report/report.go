// Package report sums up some months of a lake as one self-contained web page.
//
// It works out in Go what package views has DuckDB work out, so that etl needs
// no database. The tests in interop hold the two to the same figures.
package report

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// MonthLayout is how a month is written.
const MonthLayout = "2006-01"

// Options choose what a report covers.
type Options struct {
	Clusters []string
	// From and To are months, both included, as midnight UTC of their first day.
	// If To is zero it is the lake's last month, and if From is zero it is To.
	From, To time.Time
	// Zone is where days begin.
	Zone *time.Location
}

// Build reads the lake and returns the page.
func Build(ctx context.Context, lake *load.Lake, options Options) ([]byte, error) {
	lastMonth, err := findLastMonth(ctx, lake, options)
	if err != nil {
		return nil, err
	}
	if options.To.IsZero() {
		options.To = slices.MaxFunc([]time.Time{options.From, lastMonth}, time.Time.Compare)
	}
	if options.From.IsZero() {
		options.From = options.To
	}
	figures := newFigures(newCalendar(options.From, options.To, options.Zone))
	for _, cluster := range options.Clusters {
		if err := (reader{ctx, lake, cluster}).addTo(figures); err != nil {
			return nil, err
		}
	}
	if figures.jobs == 0 {
		return nil, fmt.Errorf("the lake has no jobs in %s; its last month is %s, and etl status lists the others",
			periodName(options), lastMonth.Format(MonthLayout))
	}
	return render(figures, options)
}

func findLastMonth(ctx context.Context, lake *load.Lake, options Options) (time.Time, error) {
	var last schemas.Time
	for _, cluster := range options.Clusters {
		files, err := lake.Files(schemas.Events.Table, cluster)
		if err != nil {
			return time.Time{}, err
		}
		lastFile := files[max(0, len(files)-1):]
		err = scan(ctx, schemas.Events, lastFile, eventColumns, func(event *schemas.Event) { last = last.Max(event.EventTime) })
		if err != nil {
			return time.Time{}, err
		}
	}
	if !last.Valid() {
		return time.Time{}, fmt.Errorf("the lake at %s holds no jobs yet; load some with etl run", lake.Dir())
	}
	year, month, _ := last.Value().In(options.Zone).Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC), nil
}

func periodName(options Options) string {
	const layout = "January 2006"
	if options.From.Equal(options.To) {
		return options.From.Format(layout)
	}
	return options.From.Format(layout) + " to " + options.To.Format(layout)
}
