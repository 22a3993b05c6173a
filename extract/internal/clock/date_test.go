package clock

import (
	"strings"
	"testing"
	"time"
)

func TestDateLines(t *testing.T) {
	for _, c := range []struct{ line, given, want, zone string }{
		{"Fri Dec 25 11:32:24 CST 2026", "America/Chicago", "2026-12-25T17:32:24Z", "America/Chicago"},
		{"Fri Dec 25 11:32:24 CST 2026", "Asia/Shanghai", "2026-12-25T03:32:24Z", "Asia/Shanghai"},
		{"Fri 25 Dec 2026 12:32:24 AM SAST", "UTC", "2026-12-24T22:32:24Z", "Africa/Johannesburg"},
		{"Friday, December 25, 2026 1:32\u202fPM", "UTC", "2026-12-25T13:32:00Z", "UTC"},
		{"Fri 25 Dec 11:32:24 GMT 2026", "UTC", "2026-12-25T11:32:24Z", "UTC"},
		{"Fri, 25 Dec 2026 11:32:24 -0600", "UTC", "2026-12-25T17:32:24Z", "-06:00"},
		{"Fri Dec 25 11:32:24 +03 2026", "Europe/Istanbul", "2026-12-25T08:32:24Z", "Europe/Istanbul"},
		{"2026-12-25T11:32:24Z", "Asia/Tokyo", "2026-12-25T11:32:24Z", "Asia/Tokyo"},
		{"25-Dec-2026 11:32:24 CET", "UTC", "2026-12-25T10:32:24Z", "Europe/Berlin"},
		{"Sat Jul  4 12:00:00 MST 2026", "America/Denver", "2026-07-04T19:00:00Z", "-07:00"},
		{"Sun Nov  1 01:30:00 CDT 2026", "America/Chicago", "2026-11-01T06:30:00Z", "America/Chicago"},
		{"Sun Nov  1 01:30:00 CST 2026", "America/Chicago", "2026-11-01T07:30:00Z", "America/Chicago"},
	} {
		given, err := time.LoadLocation(c.given)
		date, ok := ParseDate(c.line)
		if err != nil || !ok {
			t.Fatal(c.line, ok, err)
		}
		clock := New(given, 0)
		if got, err := clock.Dates().Next(date); err != nil || got.String() != c.want || clock.zone.String() != c.zone {
			t.Errorf("%s in %s is %v in %v (%v), want %s in %s", c.line, c.given, got, clock.zone, err, c.want, c.zone)
		}
	}
}

func TestAnAbbreviationThatNamesNoOneZone(t *testing.T) {
	for _, abbreviation := range []string{"CST", "IST", "PST", "XYZT"} {
		date, _ := ParseDate("Fri Dec 25 11:32:24 " + abbreviation + " 2026")
		if _, err := New(time.UTC, 0).Dates().Next(date); err == nil || !strings.Contains(err.Error(), "--timezone") {
			t.Errorf("%s: error is %v", abbreviation, err)
		}
	}
}

func TestProseIsNoDate(t *testing.T) {
	for _, text := range []string{"", "Fri Dec 25 2026", "ended Fri Dec 25 11:32:24 2026", "2026-12-25 11:32:24 INFO", "1-02:03:04.5"} {
		if date, ok := ParseDate(text); ok {
			t.Errorf("%q is %+v", text, date)
		}
	}
}

func TestMeaningsAgreeWithTzdata(t *testing.T) {
	for abbreviation, meanings := range zoneMeanings {
		for _, m := range meanings {
			zone, err := loadZone(m.zone)
			if err != nil {
				t.Fatal(err)
			}
			offsetIn := func(month time.Month) int {
				_, seconds := time.Date(2024, month, 15, 0, 0, 0, 0, zone).Zone()
				return seconds / 60
			}
			if offsetIn(time.January) != m.offsetMinutes && offsetIn(time.July) != m.offsetMinutes {
				t.Errorf("%s: %s is never %d minutes from UTC", abbreviation, m.zone, m.offsetMinutes)
			}
		}
	}
}
