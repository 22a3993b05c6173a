package zones

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// How sure a record's year is, the surest first.
const (
	statedYear = iota
	givenYear
	guessedYear
)

// assumption is a kind of record, and what was assumed to read its times.
type assumption struct {
	kind          string
	isLocal       bool
	offsetSeconds int64
	yearRank      int
}

func assumptionOf(e *schemas.Event) assumption {
	r := assumption{kind: e.RecordKind, isLocal: e.UTCOffsetSeconds.Valid(), offsetSeconds: e.UTCOffsetSeconds.Value()}
	switch e.SourceYearFrom {
	case schemas.FromFlag:
		r.yearRank = givenYear
	case schemas.FromMtime:
		r.yearRank = guessedYear
	}
	return r
}

// compareZones puts the zone that wins first:
//
//  1. none, since the times are exact;
//  2. any other than UTC, which is what a forgotten flag gives;
//  3. a poll's, which its date line may state;
//  4. the more eastern.
func compareZones(a, b assumption) int {
	if a.isLocal != b.isLocal || a.offsetSeconds == b.offsetSeconds {
		return fold.CompareBools(a.isLocal, b.isLocal)
	}
	return cmp.Or(
		fold.CompareBools(a.offsetSeconds == 0, b.offsetSeconds == 0),
		fold.CompareBools(a.kind != schemas.KindSnapshot, b.kind != schemas.KindSnapshot),
		cmp.Compare(b.offsetSeconds, a.offsetSeconds),
	)
}

// compareAssumptions is a total order that agrees with compareZones wherever that tells a winner.
func compareAssumptions(a, b assumption) int {
	return cmp.Or(
		fold.CompareBools(a.isLocal, b.isLocal),
		fold.CompareBools(a.offsetSeconds == 0, b.offsetSeconds == 0),
		fold.CompareBools(a.kind != schemas.KindSnapshot, b.kind != schemas.KindSnapshot),
		cmp.Compare(b.offsetSeconds, a.offsetSeconds),
		cmp.Compare(a.yearRank, b.yearRank),
		cmp.Compare(a.kind, b.kind),
	)
}

// view is what the records of one kind, read under one assumption, tell of one job.
type view struct {
	assumption
	// events is in order of time, and places has the index of each among all of the id.
	events []*schemas.Event
	places []int
	// first and last are the earliest and the latest moment, as the records were read.
	first, last schemas.Time
	// isOver says that the latest state is an end for good.
	isOver bool
	// splitsRuns is for a resized job, whose formats do not agree on where a run begins.
	splitsRuns bool

	runs []run
	// byRole has the runs that have a time of each role, in order of that.
	byRole [roles][]*run
	// ended is when the job ended for good, or NULL.
	ended schemas.Time

	// correction is set once the view has been moved.
	correction *correction
}

// viewsOf returns the views of the events of one id, the best assumption first.
func viewsOf(events []*schemas.Event) (views []*view) {
	places := make([]int, len(events))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return earliestIn(events[a]).Compare(earliestIn(events[b])) })
	isResized := slices.ContainsFunc(events, showsResize)
	latest := map[assumption]*view{}
	for _, place := range places {
		e := events[place]
		read := assumptionOf(e)
		a := latest[read]
		if a == nil || a.endsBefore(e) {
			a = cmp.Or(inOtherSeason(latest, e), &view{assumption: read, first: earliestIn(e), splitsRuns: isResized})
			latest[read] = a
		}
		if len(a.events) == 0 {
			views = append(views, a)
		}
		a.add(e, place)
	}
	for _, a := range views {
		a.findRuns()
	}
	slices.SortStableFunc(views, func(a, b *view) int { return compareAssumptions(a.assumption, b.assumption) })
	return views
}

func (a *view) add(e *schemas.Event, place int) {
	a.events, a.places = append(a.events, e), append(a.places, place)
	a.last = a.last.Max(e.EventTime)
	if e.StepID == "" && e.State != "" {
		a.isOver = fold.EndsJob(e)
	}
}

// inOtherSeason returns the view that a line or event continues, or nil. A log that is read in
// Berlin has the offset +1 in winter and +2 in summer, and is still one view of a job that spans both.
func inOtherSeason(latest map[assumption]*view, e *schemas.Event) *view {
	for _, change := range [...]int64{-hourSeconds, hourSeconds} {
		before := assumptionOf(e)
		before.offsetSeconds += change
		if a := latest[before]; a != nil && tellsOfOneMoment(e) && !a.endsBefore(e) {
			if _, mayChange := clockChangeBetween(a.last.Unix(), e.EventTime.Unix(), a.offsetSeconds, 0); mayChange {
				return a
			}
		}
	}
	return nil
}

func earliestIn(e *schemas.Event) schemas.Time { return cmp.Or(e.SubmitTime, e.StartTime, e.EventTime) }

// endsBefore reports whether e follows a silence after which the id may have been used again.
func (a *view) endsBefore(e *schemas.Event) bool {
	begins := earliestIn(e)
	if !fold.LaterBy(begins, a.last, fold.SilenceSeconds) {
		return false
	}
	return a.isOver || timesIn(e)[submitRole].Valid() || fold.LaterBy(begins, a.last, otherYearSeconds)
}

// wasReadLike reports whether another view tells of the same time in the same zone and year.
func (a *view) wasReadLike(other *view) bool {
	if a.isLocal != other.isLocal || a.yearRank != other.yearRank {
		return false
	}
	// The offset of one log changes with the season.
	apart := abs(a.offsetSeconds - other.offsetSeconds)
	if apart > hourSeconds || apart > 0 && a.kind != other.kind {
		return false
	}
	return !fold.LaterBy(a.first, other.last, fold.SilenceSeconds) &&
		!fold.LaterBy(other.first, a.last, fold.SilenceSeconds)
}
