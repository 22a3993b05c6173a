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

// reading is a kind of record, and how its times were read.
type reading struct {
	kind          string
	isLocal       bool
	offsetSeconds int64
	yearRank      int
}

func readingOf(e *schemas.Event) reading {
	r := reading{kind: e.RecordKind, isLocal: e.UTCOffsetSeconds.Valid(), offsetSeconds: e.UTCOffsetSeconds.Value()}
	switch e.SourceYearFrom {
	case schemas.FromFlag:
		r.yearRank = givenYear
	case schemas.FromMtime:
		r.yearRank = guessedYear
	}
	return r
}

// compareZones puts the zone that wins first: none, since the times are exact; then any other than
// UTC, which is what a forgotten flag gives; then a poll's, which its date line may state; then the more eastern.
func compareZones(a, b reading) int {
	if a.isLocal != b.isLocal || a.offsetSeconds == b.offsetSeconds {
		return fold.CompareBools(a.isLocal, b.isLocal)
	}
	return cmp.Or(
		fold.CompareBools(a.offsetSeconds == 0, b.offsetSeconds == 0),
		fold.CompareBools(a.kind != schemas.KindSnapshot, b.kind != schemas.KindSnapshot),
		cmp.Compare(b.offsetSeconds, a.offsetSeconds),
	)
}

// compareReadings is a total order that agrees with compareZones wherever that tells a winner.
func compareReadings(a, b reading) int {
	return cmp.Or(
		fold.CompareBools(a.isLocal, b.isLocal),
		fold.CompareBools(a.offsetSeconds == 0, b.offsetSeconds == 0),
		fold.CompareBools(a.kind != schemas.KindSnapshot, b.kind != schemas.KindSnapshot),
		cmp.Compare(b.offsetSeconds, a.offsetSeconds),
		cmp.Compare(a.yearRank, b.yearRank),
		cmp.Compare(a.kind, b.kind),
	)
}

// account is what the records of one reading tell of one job.
type account struct {
	reading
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

	// correction is set once the account has been moved.
	correction *correction
}

// accountsOf returns the accounts of the events of one id, the best reading first.
func accountsOf(events []*schemas.Event) (accounts []*account) {
	places := make([]int, len(events))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return earliestIn(events[a]).Compare(earliestIn(events[b])) })
	isResized := slices.ContainsFunc(events, showsResize)
	latest := map[reading]*account{}
	for _, place := range places {
		e := events[place]
		read := readingOf(e)
		a := latest[read]
		if a == nil || a.endsBefore(e) {
			a = cmp.Or(inOtherSeason(latest, e), &account{reading: read, first: earliestIn(e), splitsRuns: isResized})
			latest[read] = a
		}
		if len(a.events) == 0 {
			accounts = append(accounts, a)
		}
		a.add(e, place)
	}
	for _, a := range accounts {
		a.findRuns()
	}
	slices.SortStableFunc(accounts, func(a, b *account) int { return compareReadings(a.reading, b.reading) })
	return accounts
}

func (a *account) add(e *schemas.Event, place int) {
	a.events, a.places = append(a.events, e), append(a.places, place)
	a.last = a.last.Max(e.EventTime)
	if e.StepID == "" && e.State != "" {
		a.isOver = fold.EndsJob(e)
	}
}

// inOtherSeason returns the account that a line or event goes on with after the assumed zone has changed its clocks, or nil.
func inOtherSeason(latest map[reading]*account, e *schemas.Event) *account {
	for _, change := range [...]int64{-hourSeconds, hourSeconds} {
		before := readingOf(e)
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
func (a *account) endsBefore(e *schemas.Event) bool {
	begins := earliestIn(e)
	if !fold.LaterBy(begins, a.last, fold.SilenceSeconds) {
		return false
	}
	return a.isOver || timesIn(e)[submitRole].Valid() || fold.LaterBy(begins, a.last, otherYearSeconds)
}

// wasReadLike reports whether another account tells of the same time in the same zone and year.
func (a *account) wasReadLike(other *account) bool {
	if a.isLocal != other.isLocal || a.yearRank != other.yearRank {
		return false
	}
	// The offset of one log changes with the season.
	apart := abs(a.offsetSeconds - other.offsetSeconds)
	if apart > hourSeconds || apart > 0 && a.kind != other.kind {
		return false
	}
	return !fold.LaterBy(a.first, other.last, fold.SilenceSeconds) && !fold.LaterBy(other.first, a.last, fold.SilenceSeconds)
}
