package query

import (
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

func at(t *testing.T, text string) schemas.Time {
	t.Helper()
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return schemas.TimeOf(moment)
}

func periodOf2024(t *testing.T, zoneName string) Period {
	t.Helper()
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	return NewPeriod(calendar.Days{First: calendar.Date(2024, 1, 1), Last: calendar.Date(2024, 12, 31)}, zone)
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		name, zone, start, end string
		want                   map[string]float64
	}{
		{"ends at midnight", "UTC", "2024-05-01T18:00:00Z", "2024-05-02T00:00:00Z", map[string]float64{"05-01": 1}},
		{"no length", "UTC", "2024-05-02T00:00:00Z", "2024-05-02T00:00:00Z", map[string]float64{"05-02": 1}},
		{"began before the period", "UTC", "2023-12-31T06:00:00Z", "2024-01-01T06:00:00Z", map[string]float64{"01-01": 0.25}},
		{"after the period", "UTC", "2025-01-01T00:00:00Z", "2025-01-01T00:00:00Z", map[string]float64{}},
		{"a day of 25 hours", "Europe/Berlin", "2024-10-26T23:00:00+02:00", "2024-10-28T04:00:00+01:00",
			map[string]float64{"10-26": 1.0 / 30, "10-27": 25.0 / 30, "10-28": 4.0 / 30}},
		{"far ahead of UTC", "Pacific/Kiritimati", "2024-05-01T23:00:00+14:00", "2024-05-02T03:00:00+14:00",
			map[string]float64{"05-01": 0.25, "05-02": 0.75}},
		{"far behind UTC", "Pacific/Pago_Pago", "2024-05-01T23:00:00-11:00", "2024-05-02T03:00:00-11:00",
			map[string]float64{"05-01": 0.25, "05-02": 0.75}},
		{"midnight comes twice", "America/Havana", "2024-11-02T23:00:00-04:00", "2024-11-03T02:00:00-05:00",
			map[string]float64{"11-02": 0.25, "11-03": 0.75}},
		{"midnight is skipped", "America/Santiago", "2024-09-07T23:00:00-04:00", "2024-09-08T02:00:00-03:00",
			map[string]float64{"09-07": 0.5, "09-08": 0.5}},
	} {
		got := map[string]float64{}
		period, inPeriod := periodOf2024(t, c.zone), 0.0
		for day, share := range NewDayFinder(period).shares(at(t, c.start), at(t, c.end)) {
			got[day.Format("01-02")] = share
			inPeriod += share
		}
		if whole := period.ShareOf(at(t, c.start), at(t, c.end)); math.Abs(whole-inPeriod) > 1e-12 {
			t.Errorf("%s: the period's share is %v, but that of its days %v", c.name, whole, inPeriod)
		}
		if diff := cmp.Diff(c.want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
