package gather

import (
	"context"
	"fmt"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// conflict returns an error if a flag asks for another year or zone than was
// assumed for a log. Reading it again would put each record in the lake twice.
func (g *gathering) conflict(log *catalog.Log) error {
	if g.Year != 0 && log.AssumesYear() && log.Year != g.Year {
		return yearConflict(log.Year, g.Year)
	}
	if g.ZoneIsAsked && log.AssumesZone() && log.Zone != g.Zone.String() && !agree(g.zoneNamed(log.Zone), g.Zone, log) {
		return fmt.Errorf("it was loaded in the zone %s, not %s; add --replace to load it afresh, or leave out --timezone", log.Zone, g.Zone)
	}
	return nil
}

func yearConflict(loaded, asked int) error {
	return fmt.Errorf("it was loaded with the year %d, not %d; add --replace to load it afresh, or leave out --year", loaded, asked)
}

// agree reports whether two zones, such as UTC and Etc/UTC, have the same
// offsets around the time of a log.
func agree(a, b *time.Location, log *catalog.Log) bool {
	from, until := time.UnixMicro(log.FirstMicros).AddDate(-1, 0, 0), time.UnixMicro(log.LastMicros).AddDate(1, 0, 0)
	for moment := from; moment.Before(until); moment = moment.AddDate(0, 0, 1) {
		_, offsetA := moment.In(a).Zone()
		if _, offsetB := moment.In(b).Zone(); offsetA != offsetB {
			return false
		}
	}
	return true
}

// zoneFor returns the zone to read a log in, given the log that it continues.
func (g *gathering) zoneFor(ancestor *catalog.Log) *time.Location {
	if ancestor == nil || ancestor.Zone == "" || g.Replace && g.ZoneIsAsked {
		return g.Zone
	}
	return g.zoneNamed(ancestor.Zone)
}

func (g *gathering) zoneNamed(name string) *time.Location {
	if cached, ok := g.zones.Load(name); ok {
		return cached.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		zone = g.Zone // The name is an abbreviation, which the log will state again.
	}
	g.zones.Store(name, zone)
	return zone
}

// settleYear gives next the year of a log's first record, if that has none.
func (g *gathering) settleYear(ctx context.Context, log *extract.Log, ancestor, next *catalog.Log) error {
	year, err := log.Year(ctx, g.Year)
	if err != nil || !year.Yearless {
		return err
	}
	next.Year, next.YearSource, next.FirstLineHash = year.First, year.Source, xxh3.HashString(year.FirstLine)
	if ancestor == nil || ancestor.YearSource == "" {
		ancestor = g.lessons.logStartingWith(next.FirstLineHash)
	}
	isGuess := year.Source == schemas.FromMtime
	switch {
	case ancestor == nil && isGuess:
		next.Year = g.lessons.agreeOnYear(next.FirstLineHash, year.First)
	case ancestor == nil || g.Replace && !isGuess:
	case year.Source == schemas.FromFlag && ancestor.AssumesYear() && ancestor.Year != year.First:
		return yearConflict(ancestor.Year, year.First)
	default:
		next.Year, next.YearSource = ancestor.Year, ancestor.YearSource
	}
	return nil
}
