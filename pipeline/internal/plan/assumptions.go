package plan

import (
	"fmt"
	"sync"
	"time"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// Request is what a run was asked to load, and what it is to assume of logs
// that state no zone or year.
type Request struct {
	Window  calendar.Window
	Replace bool
	// Zone is for logs that have none yet. ZoneIsAsked says that a flag gave it.
	Zone        string
	ZoneIsAsked bool
	// Year is the flag's, or 0.
	Year int
}

// Conflict returns an error if a flag asks for another year or zone than was
// assumed for a log. Reading it again would put each record in the lake twice.
func (r Request) Conflict(log *catalog.Log) error {
	if r.Year != 0 && log.AssumesYear() && log.Year != r.Year {
		return YearConflict(log.Year, r.Year)
	}
	if r.ZoneIsAsked && log.AssumesZone() && log.Zone != r.Zone && !haveSameOffsets(r.Location(log.Zone), r.Location(r.Zone), log) {
		return fmt.Errorf("it was loaded in the zone %s, not %s; add --replace to load it afresh, or leave out --timezone", log.Zone, r.Zone)
	}
	return nil
}

// YearConflict is the error for a log that was loaded with another year than is asked for.
func YearConflict(loaded, asked int) error {
	return fmt.Errorf("it was loaded with the year %d, not %d; add --replace to load it afresh, or leave out --year", loaded, asked)
}

// haveSameOffsets reports whether two zones, such as UTC and Etc/UTC, agree
// around the time of a log.
func haveSameOffsets(a, b *time.Location, log *catalog.Log) bool {
	from, until := time.UnixMicro(log.FirstMicros).AddDate(-1, 0, 0), time.UnixMicro(log.LastMicros).AddDate(1, 0, 0)
	for moment := from; moment.Before(until); moment = moment.AddDate(0, 0, 1) {
		_, offsetA := moment.In(a).Zone()
		if _, offsetB := moment.In(b).Zone(); offsetA != offsetB {
			return false
		}
	}
	return true
}

// ZoneFor returns the zone to read a log in, given the log that it continues or nil.
func (r Request) ZoneFor(continued *catalog.Log) *time.Location {
	if continued == nil || continued.Zone == "" || r.Replace && r.ZoneIsAsked {
		return r.Location(r.Zone)
	}
	return r.Location(continued.Zone)
}

// Location returns the named zone. For an abbreviation, which its log will
// state again, it returns the request's own.
func (r Request) Location(name string) *time.Location {
	if zone := loadLocation(name); zone != nil {
		return zone
	}
	return loadLocation(r.Zone)
}

// Loading a zone reads a file, and each of many small logs asks for one.
var locations sync.Map

func loadLocation(name string) *time.Location {
	if cached, ok := locations.Load(name); ok {
		return cached.(*time.Location)
	}
	zone, _ := time.LoadLocation(name) // It is nil for a name that is not known.
	locations.Store(name, zone)
	return zone
}
