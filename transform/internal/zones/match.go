package zones

import (
	"math"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

const (
	// searchBudget is how many pairs of runs are compared for one id. Past that, nothing more is moved.
	searchBudget = 1 << 24
	// WidestSeconds is how far apart two zones can be.
	WidestSeconds = eastmostSeconds - westmostSeconds
	// recordedApartSeconds is how far two records that sum up a run may differ on one of its times.
	recordedApartSeconds = 10
)

// search compares the views of one id.
type search struct {
	views      []*view
	nearAutumn bool
	budget     int
	matches    []match
}

// shift is what must be added to a time to make it true.
type shift struct {
	years   int
	seconds int64
}

// match is a run and one that looks like it in a better view.
type match struct {
	ours, theirs *run
	view         *view // that has theirs
	// shared counts the times, of submission, start and end, that both runs have.
	shared int
	// anchors has the shift of each of those, and shift that of the last. They differ if
	// the clocks changed meanwhile.
	anchors [roles]anchor
	shift
	// aligned counts those of the shared times that lie apart by just what zones can.
	aligned int
	// isAllowed is false if both views may be of one zone, in winter and in summer. The match
	// then moves nothing, but still speaks against other shifts.
	isAllowed bool
}

// isStrong reports whether the runs share two times, and so agree on a duration. One time alone fits by chance too often.
func (m *match) isStrong() bool { return m.shared > 1 }

// agreesWith reports whether two matches of one run share a time, and shift all that they share alike.
func (m *match) agreesWith(other *match) (agrees bool) {
	for _, ours := range m.anchors[:m.shared] {
		for _, theirs := range other.anchors[:other.shared] {
			if ours.second == theirs.second && ours != theirs {
				return false
			}
			agrees = agrees || ours == theirs
		}
	}
	return agrees
}

// matchesOf returns the matches of a run. They are valid until the next call.
func (s *search) matchesOf(a *view, ours *run) []match {
	s.matches = s.matches[:0]
	for _, other := range s.views {
		if s.budget--; s.budget < 0 {
			return nil
		}
		least, most := yearsBetween(a, other)
		for years := least; other != a && years <= most; years++ {
			if mayShiftYears(a, other, years) {
				s.addMatches(a, other, ours, years)
			}
		}
	}
	return s.matches
}

// yearsBetween returns the numbers of years by which a could be moved to meet another view.
func yearsBetween(a, other *view) (least, most int) {
	if a.yearRank == statedYear {
		return 0, 0
	}
	first, last := other.trueSpan()
	const marginSeconds = 3 * daySeconds
	least = int(math.Ceil((first.SecondsSince(a.last).Value() - marginSeconds) / yearSeconds))
	most = int(math.Floor((last.SecondsSince(a.first).Value() + marginSeconds) / yearSeconds))
	return least, most
}

// mayShiftYears reports whether a yields to the other view. The surer year wins. Of two that are
// as sure the earlier does, since copying a log makes the guess from its file's age too late.
func mayShiftYears(a, other *view, years int) bool {
	if years == 0 {
		return compareZones(other.assumption, a.assumption) < 0 || other.yearRank < a.yearRank
	}
	return other.yearRank < a.yearRank || other.yearRank == a.yearRank && years < 0
}

func (s *search) addMatches(a, other *view, ours *run, years int) {
	for role, t := range ours.times {
		if !t.Valid() {
			continue
		}
		t = addYears(t, years, a.offsetSeconds)
		runs := other.byRole[role]
		from := sort.Search(len(runs), func(i int) bool { return !fold.LaterBy(t, runs[i].times[role], WidestSeconds) })
		for _, theirs := range runs[from:] {
			if s.budget--; s.budget < 0 || fold.LaterBy(theirs.times[role], t, WidestSeconds) {
				break
			}
			m := match{ours: ours, theirs: theirs, view: other, shift: shift{years: years}}
			if firstSharedRole(ours, theirs) == role && m.compare(a.offsetSeconds) && s.weigh(a, &m) {
				s.matches = append(s.matches, m)
			}
		}
	}
}

// firstSharedRole takes runs that share a time. A pair is found once for each, and counts for the first.
func firstSharedRole(a, b *run) int {
	role := 0
	for !a.times[role].Valid() || !b.times[role].Valid() {
		role++
	}
	return role
}

// compare reports whether the runs differ by nothing but a shift, and fills in the rest of the match.
func (m *match) compare(offsetSeconds int64) bool {
	slackSeconds := slackBetween(m.ours.record, m.theirs.record)
	var previousApart int64
	for role, t := range m.ours.times {
		if !t.Valid() || !m.theirs.times[role].Valid() {
			continue
		}
		second := addYears(t, m.years, offsetSeconds).Unix()
		apart := m.theirs.times[role].Unix() - second
		if drift := abs(apart - previousApart); m.shared > 0 && drift > slackSeconds {
			_, mayChange := clockChangeBetween(m.anchors[m.shared-1].second, second, offsetSeconds, m.years)
			if !mayChange || abs(drift-hourSeconds) > slackSeconds {
				return false
			}
		}
		previousApart, m.seconds = apart, roundToQuarter(apart)
		if abs(apart-m.seconds) <= fold.SameMomentSeconds {
			m.aligned++
		}
		m.anchors[m.shared] = anchor{second, m.seconds}
		m.shared++
	}
	if !m.isStrong() && firstSharedRole(m.ours, m.theirs) == int(endRole) && m.ours.endsJob != m.theirs.endsJob {
		return false
	}
	return m.ours.record == nil || m.theirs.record == nil || !areOtherRuns(m.ours.record, m.theirs.record, m.isStrong())
}

// slackBetween returns by how many seconds the durations of one run may differ. A log of lines or events has no record.
func slackBetween(a, b *schemas.Event) int64 {
	switch {
	case a == nil || b == nil:
		return loggedLateSeconds
	case a.RecordKind == schemas.KindLSFReport || b.RecordKind == schemas.KindLSFReport:
		// The execution host has its own idea of a start and an end.
		return 5 * minuteSeconds
	default:
		return recordedApartSeconds
	}
}

func roundToQuarter(seconds int64) int64 {
	rounded, _ := NearestShift(float64(seconds))
	return rounded
}

// areOtherRuns reports whether two records differ in more than their times. It reads nothing that forgetting a user erases.
func areOtherRuns(a, b *schemas.Event, agreeOnDuration bool) bool {
	differ := func(x, y schemas.Int) bool { return x.Valid() && y.Valid() && x != y }
	switch {
	case fold.OwnersDiffer(a.UserName, b.UserName):
		return true
	case !agreeOnDuration || !a.StartTime.Valid() || !b.StartTime.Valid():
		return false
	case differ(a.RestartCount, b.RestartCount):
		return true
	}
	// Only the records of an end show the same allocation for sure.
	return schemas.IsOver(a.State) && schemas.IsOver(b.State) &&
		(differ(a.AllocCPUs, b.AllocCPUs) || fold.Differ(firstHost(a.Host), firstHost(b.Host)))
}

// firstHost returns the cn1 of "cn1.example.org,cn2", since formats spell the rest differently.
func firstHost(hosts string) string {
	if end := strings.IndexAny(hosts, ".,"); end >= 0 {
		return hosts[:end]
	}
	return hosts
}

// weigh reports whether a match's shift could bring a to the other view's zone, and notes whether it may.
func (s *search) weigh(a *view, m *match) bool {
	other := m.view
	isOtherLocal := other.isLocal && other.correction == nil
	apartSeconds := a.offsetSeconds - other.offsetSeconds
	isWrittenAlike := a.isLocal && isOtherLocal && m.seconds == apartSeconds
	m.isAllowed = true
	switch {
	case m.seconds == 0 || m.years != 0 && isWrittenAlike:
		return true
	case compareZones(other.assumption, a.assumption) >= 0 || !isZone(a.offsetSeconds-m.seconds):
		return false
	case isOtherLocal && abs(apartSeconds) <= hourSeconds:
		// Both may be one zone, in winter and in summer. They are two only if they show the same
		// time of day, which one zone does only in the repeated autumn hour.
		m.isAllowed = isWrittenAlike && !s.nearAutumn
	}
	return true
}

// isZone allows for an offset that was worked out from times of different seasons.
func isZone(offsetSeconds int64) bool {
	return westmostSeconds-hourSeconds <= offsetSeconds && offsetSeconds <= eastmostSeconds+hourSeconds
}
