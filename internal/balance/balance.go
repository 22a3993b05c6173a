// Package balance says what is left of the awards in allocations.csv, and when they run out.
package balance

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// paceDays is how many of the last days give the pace.
const paceDays = 30

// Line is one award of an allocation, in hours or in money.
type Line struct {
	*site.Allocation
	// Resource is one of [site.AwardColumns].
	Resource string
	// All but Awarded are unknown if there is usage, and none of it has such hours or a price.
	Awarded, Used, Left, PerDay schemas.Float
	// RunsOut is nil if the award lasts.
	RunsOut *calendar.Day
	// Caveats are words for why Used may be wrong, such as no_rate, and the kinds of package caveat.
	Caveats []string
	// Holders names up to two of those who have used it, which tells whether it is shared.
	Holders []string
}

// Holders says whose a row of usage is. Its zero value tells nobody apart.
type Holders struct {
	// Fields are those that Of reads.
	Fields query.Fields
	Of     func(*query.Row) string
}

// On returns a line for each award that is in force on a day, in the order of the file, and
// warnings that say why any may be wrong. A day ends in zone.
func On(
	ctx context.Context, source query.Source, files *site.Site, day calendar.Day, zone *time.Location, now time.Time,
	holders Holders,
) (lines []Line, warnings []string, _ error) {
	if files.Allocations == nil {
		return nil, nil, nil
	}
	var starts []calendar.Day
	for _, allocation := range files.Allocations.Rows {
		if allocation.Holds(day) {
			starts = append(starts, allocation.First)
		}
	}
	if len(starts) == 0 {
		return nil, nil, nil
	}
	slices.Sort(starts)
	period := query.NewPeriod(calendar.Days{First: starts[0], Last: day}, zone)
	q := query.Question{Source: source, Period: period, Labels: files.Labels()}
	used, err := readUse(ctx, q, files, holders)
	if err != nil {
		return nil, nil, err
	}
	lacking, warnings, err := findLacks(ctx, q, slices.Compact(starts), now)
	if err != nil {
		return nil, nil, err
	}
	mismatches, isMistyped := files.Allocations.Mismatches(used.seen, source.AllNames(), calendar.Days{First: day, Last: day})
	for row := range files.Allocations.Rows {
		allocation := &files.Allocations.Rows[row]
		ofRow := lacking.since(allocation.First)
		if isMistyped[row] {
			ofRow = append(ofRow, mistyped)
		}
		for resource, award := range allocation.Awards {
			if award.Valid && allocation.Holds(day) {
				line := newLine(allocation, resource, used.of(row).uses[resource], day)
				line.Holders = used.of(row).holders
				line.Caveats = append(line.Caveats, ofRow...)
				lines = append(lines, line)
			}
		}
	}
	return lines, slices.Concat(warnings, lineWarnings(lines), mismatches), nil
}

// newLine counts in exact decimals, so that an award that is just used up has nothing left.
func newLine(allocation *site.Allocation, resource int, used use, day calendar.Day) Line {
	award := allocation.Awards[resource].Decimal
	line := Line{Allocation: allocation, Resource: site.AwardColumns[resource], Caveats: used.troubles.words()}
	line.Awarded = schemas.FloatOf(award.InexactFloat64())
	if used.troubles != 0 && !used.all.Value().Valid() {
		return line
	}
	all, recent := used.all.Exact(), used.recent.Exact()
	left := award.Mul(secondsPerHour).Sub(all)
	days := decimal.NewFromInt(int64(min(day-allocation.First+1, paceDays)))
	line.Used = quotient(all, secondsPerHour)
	line.Left = quotient(left, secondsPerHour)
	line.PerDay = quotient(recent, secondsPerHour.Mul(days))
	switch {
	case !left.IsPositive():
		line.RunsOut = &day
	case recent.IsPositive():
		daysLeft := left.Mul(days).Div(recent).Ceil()
		if daysLeft.LessThanOrEqual(decimal.NewFromInt(int64(allocation.Last - day))) {
			line.RunsOut = new(day + calendar.Day(daysLeft.IntPart()))
		}
	}
	return line
}

var secondsPerHour = decimal.NewFromInt(3600)

func quotient(a, b decimal.Decimal) schemas.Float { return schemas.FloatOf(a.Div(b).InexactFloat64()) }
