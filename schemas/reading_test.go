package schemas

import (
	"slices"
	"testing"
	"time"
)

func at(hour, minute int) Time { return TimeOf(time.Date(2025, 10, 26, hour, minute, 0, 0, time.UTC)) }

// Lakes hold these words, so they must be read for ever.
func TestStoredReadings(t *testing.T) {
	stored := []string{
		"event_time=2025-10-26T00:30:00Z start_time=2025-10-26T00:10:00Z suspended_seconds=1.5 against_duration against_order",
		"event_time=2025-10-26T01:30:00Z start_time=2025-10-26T00:10:00Z first_hour_until=2025-10-26T00:50:00Z first_hour_records=2 in_both_hours",
	}
	want := []Reading{
		{EventTime: at(0, 30), StartTime: at(0, 10), SuspendedSeconds: FloatOf(1.5), AgainstDuration: true, AgainstOrder: true},
		{EventTime: at(1, 30), StartTime: at(0, 10), FirstHourUntil: at(0, 50), FirstHourRecords: 2, InBothHours: true},
	}
	if got := ReadingsOf(&Event{TimeReadings: stored}); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	var e Event
	if want[1].Store(&e, want); !slices.Equal(e.TimeReadings, stored) || e.EventTime != at(1, 30) {
		t.Errorf("the event is at %v, with the readings %q", e.EventTime, e.TimeReadings)
	}
}

func TestAnEventWithoutReadableReadingsHasItsColumns(t *testing.T) {
	e := Event{EventTime: at(0, 30), EndTime: at(0, 20), TimeReadings: []string{"event_time=soon"}}
	if got := ReadingsOf(&e); !slices.Equal(got, []Reading{{EventTime: at(0, 30), EndTime: at(0, 20)}}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheLikelierReadingComesFirst(t *testing.T) {
	ascending := []Reading{
		{EventTime: at(0, 30), StartTime: at(0, 10)},
		{EventTime: at(1, 30), StartTime: at(1, 10)},
		{EventTime: at(1, 30), StartTime: at(0, 10)},
		{EventTime: at(0, 30), StartTime: at(0, 10), AgainstOrder: true},
		{EventTime: at(0, 30), StartTime: at(0, 10), AgainstDuration: true},
	}
	for i := 1; i < len(ascending); i++ {
		if ascending[i-1].Compare(&ascending[i]) >= 0 {
			t.Errorf("%+v should come before %+v", ascending[i-1], ascending[i])
		}
	}
}
