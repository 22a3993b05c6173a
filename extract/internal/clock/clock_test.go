package clock

import (
	"math/rand/v2"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/joblake/joblake/schemas"
)

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func stampAt(t *testing.T, text string) Stamp {
	t.Helper()
	stamp, rest, ok := Cut(text)
	if !ok || rest != "" {
		t.Fatalf("%q is not a time", text)
	}
	return stamp
}

func TestNextFollowsTheLog(t *testing.T) {
	for name, steps := range map[string][][2]string{
		"autumn": {
			{"2024-11-03 01:30:00", "2024-11-03T06:30:00Z"},
			{"2024-11-03 01:29:55", "2024-11-03T06:29:55Z"},
			{"2024-11-03 01:10:00", "2024-11-03T07:10:00Z"},
			{"2024-11-03 01:40:00", "2024-11-03T07:40:00Z"},
		},
		"skipped in spring": {{"2024-03-10 02:30:00", "2024-03-10T08:30:00Z"}},
		"exact":             {{"2024-06-01T12:00:00.5+05:30", "2024-06-01T06:30:00.5Z"}, {"2024/06/01 12:00:00-01", "2024-06-01T13:00:00Z"}},
		"New Year": {
			{"12/31 12:00:00", "2023-12-31T18:00:00Z"},
			{"01/01 00:00:01", "2024-01-01T06:00:01Z"},
			{"12/31 23:59:59", "2024-01-01T05:59:59Z"},
			{"02/29 00:00:00", "2024-02-29T06:00:00Z"},
			{"02/10 00:00:00", "2024-02-10T06:00:00Z"},
		},
		"stated year":   {{"2019-05-01 00:00:00", "2019-05-01T05:00:00Z"}, {"05/02 00:00:00", "2019-05-02T05:00:00Z"}},
		"no such dates": {{"02/29 00:00:00", "NULL"}, {"2024-04-31 00:00:00", "NULL"}, {"2024-04-30 24:00:00", "NULL"}},
	} {
		clock := New(zoneNamed(t, "America/Chicago"), 2023)
		for _, step := range steps {
			if got := clock.Next(stampAt(t, step[0])).String(); got != step[1] {
				t.Errorf("%s: %s is %s, want %s", name, step[0], got, step[1])
			}
		}
	}
}

func TestReadingsAgreeWithPackageTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "America/Chicago", "Australia/Lord_Howe", "Africa/Casablanca", "Europe/Dublin"} {
		zone := zoneNamed(t, name)
		clock := New(zone, 0)
		for seconds := int64(946_684_800); seconds < 2_240_000_000; seconds += random.Int64N(40_000) {
			stamp := stampOf(time.Unix(seconds, 0).In(zone), false)
			m := clock.Read(stamp)
			early, late := m.Early, m.Late
			if want := schemas.Unix(seconds); early != want && late != want || clock.Settles(stamp) && early != late {
				t.Fatalf("%s: %+v is %s or %s, want %s", name, stamp, early, late, want)
			}
		}
	}
}

func TestForksReportTheirUseOfTheZone(t *testing.T) {
	clock := New(time.UTC, 0)
	clock.Next(stampAt(t, "2024-06-01 12:00:00Z"))
	if clock.Used() != nil {
		t.Error("an exact time used the zone")
	}
	clock.Fork().Next(stampAt(t, "2024-06-01 12:00:00"))
	if clock.Used() == nil || clock.Used().Stated {
		t.Errorf("a local time gave the use %+v", clock.Used())
	}
}

func TestWhatIsNotATime(t *testing.T) {
	for _, text := range []string{"", "2024-06-01", "2024-06-01 12:00", "2024-06/01 12:00:00", "0000-06-01 12:00:00", "6/1 12:00:00 and so on"} {
		if stamp, _, ok := Cut(text); ok {
			t.Errorf("%q gave %+v", text, stamp)
		}
	}
	for _, text := range []string{"0", "86400", "0123456789", "-123456789", "17982199620"} {
		if stamp, ok := ParseUnix(text); ok {
			t.Errorf("%q gave %+v", text, stamp)
		}
	}
}
