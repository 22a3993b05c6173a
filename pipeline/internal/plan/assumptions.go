package plan

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
)

// Request is what a run was asked to load, and what it is to assume of logs
// that state no zone or year.
type Request struct {
	Window calendar.Window
	// Replace and Force are the flags of those names.
	Replace, Force bool
	// Zone is for logs that have none yet. ZoneIsAsked says that a flag gave it.
	Zone        string
	ZoneIsAsked bool
	// Year is the flag's, or 0.
	Year int
}

// Conflict returns an error if a flag asks for another year or zone than was
// assumed for a log, and the log is not replaced whole. Reading it again would
// put each record in the lake twice.
func (r Request) Conflict(log *catalog.Log) error {
	var loaded, flag string
	switch {
	case r.Replace && r.Window == calendar.Always:
		return nil
	case r.Year != 0 && log.AssumesYear() && log.Year != r.Year:
		loaded, flag = fmt.Sprintf("with the year %d, not %d", log.Year, r.Year), "--year"
	case r.ZoneIsAsked && log.AssumesZone() && log.Zone != r.Zone && !haveSameOffsets(r.Location(log.Zone), r.Location(r.Zone), log):
		loaded, flag = fmt.Sprintf("in the zone %s, not %s", log.Zone, r.Zone), "--timezone"
	default:
		return nil
	}
	if r.Replace {
		return fmt.Errorf("it was loaded %s, which cannot change for only some months; leave out --since, --from and --to, or %s", loaded, flag)
	}
	return fmt.Errorf("it was loaded %s; add --replace to load it afresh, or leave out %s", loaded, flag)
}

// ConflictIfUnchanged is Conflict for a log that has not grown. One that lost
// to other logs in a replacement is expected to be in another zone or year.
func (r Request) ConflictIfUnchanged(log *catalog.Log) error {
	if len(log.OverruledBy) > 0 && !r.Replace {
		return nil
	}
	return r.Conflict(log)
}

// WindowFor returns the months of a known log to load. One that an older reader
// loaded is replaced in all the months that the lake has of it.
func (r Request) WindowFor(log *catalog.Log) calendar.Window {
	switch {
	case !log.IsOutdated():
		return r.Window
	case !slices.ContainsFunc(log.Months, func(m catalog.Holding) bool { return m.Pending }):
		return calendar.Always
	}
	window := r.Window
	for _, month := range log.HeldMonths(calendar.Never) {
		window = window.Including(month)
	}
	return window
}

// haveSameOffsets reports whether two zones, such as UTC and Etc/UTC, agree
// around the time of a log.
func haveSameOffsets(a, b *time.Location, log *catalog.Log) bool {
	from, until := time.UnixMicro(log.FirstMicros).AddDate(-1, 0, 0), time.UnixMicro(log.LastMicros).AddDate(1, 0, 0)
	if log.Records == 0 {
		// The times of its rows of capacity are not kept, and Slurm's accounting is younger than this.
		from, until = time.Date(2005, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)
	}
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
	if zone := LoadZone(name); zone != nil {
		return zone
	}
	return LoadZone(r.Zone)
}

// Loading a zone reads a file, and each of many small logs asks for one.
var locations sync.Map

// LoadZone returns the named zone, or nil if it is not known.
func LoadZone(name string) *time.Location {
	if cached, ok := locations.Load(name); ok {
		return cached.(*time.Location)
	}
	zone, _ := time.LoadLocation(name)
	locations.Store(name, zone)
	return zone
}
