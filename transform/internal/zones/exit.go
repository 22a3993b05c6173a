package zones

import (
	"math"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// HTCondor's 005 has a local time, and may also say in UTC when the job exited. The
// job's output is transferred in between, so the two need not agree.

// exitLateSeconds is how long after an exit that may be logged, if the exit cannot lie in the run at all.
const exitLateSeconds = 5 * minuteSeconds

func exitsAtAnotherTime(e *schemas.Event) bool {
	return e.ExitTime.Valid() && isAssumed(e) && fold.FarApart(e.EventTime, e.ExitTime, quarterSeconds-exitLateSeconds)
}

// provenByExit returns the correction that an exact time of exit shows, or nil. A 005 that was
// read as 10:00 UTC and says that the job exited at 16:00 UTC is six hours early.
func provenByExit(a *view) *correction {
	at := slices.IndexFunc(a.events, exitsAtAnotherTime)
	if at < 0 {
		return nil
	}
	end, c := a.events[at], &correction{offsetSeconds: a.offsetSeconds}
	if a.yearRank != statedYear {
		c.years = int(math.Round(end.ExitTime.SecondsSince(end.EventTime).Value() / yearSeconds))
	}
	exit := addYears(end.ExitTime, -c.years, a.offsetSeconds)
	start, moments, wasCutOff := lastRunIn(a.events[:at+1])
	if slices.ContainsFunc(moments, func(t schemas.Time) bool { return fold.Within(t, exit, exitLateSeconds) }) {
		c.anchors = []anchor{{}}
		return c
	}
	slackSeconds := int64(exitLateSeconds)
	if !exit.Before(start) && exit.Before(end.EventTime) {
		// It may have exited just then, and been slow to send its output or to get back in touch.
		slackSeconds = recordedApartSeconds
		if wasCutOff {
			return nil
		}
	}
	for _, moment := range moments {
		apart := exit.Unix() - moment.Unix()
		seconds := roundToQuarter(apart)
		if a.isLocal && abs(apart-seconds) <= slackSeconds && isZone(a.offsetSeconds-seconds) {
			c.anchors = []anchor{{shiftSeconds: seconds}}
			return c
		}
	}
	return nil
}

// lastRunIn takes events that end with an exit. It returns the start before that or NULL, the
// moments at which the exit may have been logged, and whether contact was lost meanwhile.
func lastRunIn(events []*schemas.Event) (start schemas.Time, moments []schemas.Time, wasCutOff bool) {
	var queued, sending schemas.Time
	for _, e := range slices.Backward(events) {
		if e.EventType == schemas.TypeStart {
			start = e.EventTime
			break
		}
		wasCutOff = wasCutOff || e.EventType == schemas.TypeReconnect
		switch e.EventSubtype {
		case schemas.SubtypeOutputQueued:
			fold.Fill(&queued, e.EventTime)
		case schemas.SubtypeOutputStarted:
			fold.Fill(&sending, e.EventTime)
		}
	}
	moments = []schemas.Time{sending, queued, events[len(events)-1].EventTime}
	return start, slices.DeleteFunc(moments, func(t schemas.Time) bool { return !t.Valid() }), wasCutOff
}
