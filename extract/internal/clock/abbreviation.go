package clock

import (
	"fmt"
	"sync"
	"time"
	_ "time/tzdata" // The zones below must load on a machine that has none.
)

// meaning is an offset that an abbreviation has in tzdata, and a zone that uses
// it. The zone gives times from the other season their own offset.
type meaning struct {
	offsetMinutes int
	zone          string
}

var zoneMeanings = map[string][]meaning{
	"UTC": {{0, "UTC"}}, "GMT": {{0, "Europe/London"}}, "BST": {{60, "Europe/London"}},
	"WET": {{0, "Europe/Lisbon"}}, "WEST": {{60, "Europe/Lisbon"}},
	"CET": {{60, "Europe/Berlin"}}, "CEST": {{120, "Europe/Berlin"}},
	"MET": {{60, "Europe/Berlin"}}, "MEST": {{120, "Europe/Berlin"}},
	"EET": {{120, "Europe/Athens"}}, "EEST": {{180, "Europe/Athens"}},
	"MSK": {{180, "Europe/Moscow"}}, "IDT": {{180, "Asia/Jerusalem"}},
	"WAT": {{60, "Africa/Lagos"}}, "CAT": {{120, "Africa/Maputo"}},
	"SAST": {{120, "Africa/Johannesburg"}}, "EAT": {{180, "Africa/Nairobi"}},
	"PKT": {{300, "Asia/Karachi"}}, "HKT": {{480, "Asia/Hong_Kong"}},
	"WIB": {{420, "Asia/Jakarta"}}, "WITA": {{480, "Asia/Makassar"}}, "WIT": {{540, "Asia/Jayapura"}},
	"JST": {{540, "Asia/Tokyo"}}, "KST": {{540, "Asia/Seoul"}},
	"AWST": {{480, "Australia/Perth"}}, "ChST": {{600, "Pacific/Guam"}},
	"ACST": {{570, "Australia/Adelaide"}}, "ACDT": {{630, "Australia/Adelaide"}},
	"AEST": {{600, "Australia/Sydney"}}, "AEDT": {{660, "Australia/Sydney"}},
	"NZST": {{720, "Pacific/Auckland"}}, "NZDT": {{780, "Pacific/Auckland"}},
	"NST": {{-210, "America/St_Johns"}}, "NDT": {{-150, "America/St_Johns"}},
	"AST": {{-240, "America/Halifax"}}, "ADT": {{-180, "America/Halifax"}},
	"EST": {{-300, "America/New_York"}}, "EDT": {{-240, "America/New_York"}},
	"MST": {{-420, "America/Denver"}}, "MDT": {{-360, "America/Denver"}},
	"AKST": {{-540, "America/Anchorage"}}, "AKDT": {{-480, "America/Anchorage"}},
	"HST": {{-600, "Pacific/Honolulu"}}, "HDT": {{-540, "America/Adak"}},
	"PDT": {{-420, "America/Los_Angeles"}}, "SST": {{-660, "Pacific/Pago_Pago"}},

	"CST": {{-360, "America/Chicago"}, {480, "Asia/Shanghai"}, {-300, "America/Havana"}},
	"CDT": {{-300, "America/Chicago"}, {-240, "America/Havana"}},
	"PST": {{-480, "America/Los_Angeles"}, {480, "Asia/Manila"}},
	"IST": {{330, "Asia/Kolkata"}, {60, "Europe/Dublin"}, {120, "Asia/Jerusalem"}},
}

// loadedZones saves reading tzdata again for each of many small logs.
var loadedZones sync.Map

// resolve returns the zone and offset that an abbreviation means at a wall-clock time. The given
// zone wins if it fits: CST is Shanghai's with Asia/Shanghai, and an error with UTC.
func resolve(abbreviation string, wall int64, given *time.Location) (use ZoneUse, offsetSeconds int, err error) {
	meanings := zoneMeanings[abbreviation]
	use = ZoneUse{Zone: given, Stated: len(meanings) == 1}
	for _, near := range [...]int64{wall - secondsPerDay, wall + secondsPerDay} {
		if name, offset := time.Unix(near, 0).In(given).Zone(); name == abbreviation && hasOffset(given, wall, offset) {
			return use, offset, nil
		}
	}
	for _, m := range meanings {
		if hasOffset(given, wall, m.offsetMinutes*60) {
			return use, m.offsetMinutes * 60, nil
		}
	}
	switch len(meanings) {
	case 0:
		return use, 0, fmt.Errorf("the zone %s is not known and does not fit %s: name the log's zone with --timezone",
			abbreviation, given)
	case 1:
		offsetSeconds = meanings[0].offsetMinutes * 60
		use.Zone, err = loadZone(meanings[0].zone)
		if err == nil && !hasOffset(use.Zone, wall, offsetSeconds) {
			use.Zone = fixedZone(offsetSeconds) // A place that keeps standard time in summer.
		}
		return use, offsetSeconds, err
	default:
		return use, 0, fmt.Errorf("%s names several zones and does not fit %s: "+
			"name the log's zone, as in --timezone %s or --timezone %s", abbreviation, given, meanings[0].zone, meanings[1].zone)
	}
}

func hasOffset(zone *time.Location, wall int64, offsetSeconds int) bool {
	_, offset := time.Unix(wall-int64(offsetSeconds), 0).In(zone).Zone()
	return offset == offsetSeconds
}

func loadZone(name string) (*time.Location, error) {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("load the zone %s: %w", name, err)
	}
	loadedZones.Store(name, zone)
	return zone, nil
}

func fixedZone(offsetSeconds int) *time.Location {
	zone, ok := loadedZones.Load(offsetSeconds)
	if !ok {
		name := time.Unix(0, 0).In(time.FixedZone("", offsetSeconds)).Format("-07:00")
		zone, _ = loadedZones.LoadOrStore(offsetSeconds, time.FixedZone(name, offsetSeconds))
	}
	return zone.(*time.Location)
}

// Exact returns the stamp of a date that has an abbreviation, with its offset.
// Unlike [Dates.Next], it says nothing about other times.
func (c *Clock) Exact(date Date) (Stamp, error) {
	wall, ok := date.wallSeconds()
	if !ok {
		return Stamp{}, nil
	}
	_, offsetSeconds, err := resolve(date.Abbreviation, wall, c.zone)
	date.Exact, date.OffsetSeconds = true, offsetSeconds
	return date.Stamp, err
}
