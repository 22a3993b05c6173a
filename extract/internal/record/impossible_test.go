package record

import (
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/schemas"
)

func TestDropImpossible(t *testing.T) {
	const submitted, day = 1_700_000_000, 86400
	possible := schemas.Event{
		SubmitTime: schemas.Unix(submitted), StartTime: schemas.Unix(submitted - day), AllocCPUs: schemas.IntOf(4294967293),
	}
	DropImpossible(&possible)
	if possible.Doubts != nil || possible.Attrs != nil {
		t.Errorf("values at the limits got the doubts %v and attrs %v", possible.Doubts, possible.Attrs)
	}

	event := schemas.Event{
		SubmitTime: schemas.Unix(submitted), StartTime: schemas.Unix(1), EventTime: schemas.Unix(submitted + 1),
		ElapsedSeconds: schemas.FloatOf(submitted), RequestCPUs: schemas.IntOf(4294967294), AllocCPUs: schemas.IntOf(4),
	}
	DropImpossible(&event)
	if event.StartTime.Valid() || event.ElapsedSeconds.Valid() || event.RequestCPUs.Valid() || event.AllocCPUs.Value() != 4 {
		t.Errorf("got start %v, elapsed %v, CPUs %v and %v", event.StartTime, event.ElapsedSeconds, event.RequestCPUs, event.AllocCPUs)
	}
	want := []schemas.Attr{
		{Key: "request_cpus", Value: "4294967294"}, {Key: "start_time", Value: "1"}, {Key: "elapsed_seconds", Value: "1700000000"},
	}
	if diff := cmp.Diff(want, event.Attrs) + cmp.Diff([]string{"impossible_value"}, event.Doubts); diff != "" {
		t.Error(diff)
	}
}

func TestEveryTimeHasLimits(t *testing.T) {
	const now, year2200, zeroInChicago = 1_700_000_000, 7_258_118_400, 6 * 3600
	for seconds, isPossible := range map[int64]bool{
		-365 * 86400: false, 0: false, zeroInChicago: false, year2200: false, now: true, year2200 - 1: true,
	} {
		var event schemas.Event
		for column, moment := range map[string]*schemas.Time{
			"submit_time": &event.SubmitTime, "eligible_time": &event.EligibleTime, "start_time": &event.StartTime,
			"end_time": &event.EndTime, "first_start_time": &event.FirstStartTime, "resize_time": &event.ResizeTime,
			"last_vacate_time": &event.LastVacateTime,
		} {
			event = schemas.Event{EventTime: schemas.Unix(now)}
			*moment = schemas.Unix(seconds)
			DropImpossible(&event)
			isMarked := len(event.Doubts) == 1 && Attr(&event, column) == strconv.FormatInt(seconds, 10)
			if moment.Valid() != isPossible || isMarked == isPossible {
				t.Errorf("%s of %d became %v, with the doubts %v and attrs %v", column, seconds, *moment, event.Doubts, event.Attrs)
			}
		}
	}
}

func TestRunTimeCountedFromUnixTimeZero(t *testing.T) {
	const ended = 1_700_000_000
	for elapsed, isKept := range map[float64]bool{3 * 86400: true, ended: false} {
		event := schemas.Event{
			SubmitTime: schemas.Unix(0), StartTime: schemas.Unix(0), EventTime: schemas.Unix(ended), ElapsedSeconds: schemas.FloatOf(elapsed),
		}
		DropImpossible(&event)
		if event.ElapsedSeconds.Valid() != isKept {
			t.Errorf("a run time of %.0f s became %v", elapsed, event.ElapsedSeconds)
		}
	}
}
