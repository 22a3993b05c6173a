package zones

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// The runs of a job that scrontab repeats lie apart by just what zones do, and are much
// alike. Two logs in their true zone that each have some of them would pass for copies.

// startsLateSeconds is how long after its minute such a run starts, if nothing keeps it waiting.
const startsLateSeconds = 5

// repeatsEvenly reports whether three starts in a row lie the same whole minutes apart, as
// 08:00, 09:00 and 10:00 do. It looks at each view, and at both together.
func repeatsEvenly(a, b *view) bool {
	ours, theirs := startsIn(a), startsIn(b)
	both := slices.SortedFunc(slices.Values(slices.Concat(ours, theirs)), schemas.Time.Compare)
	both = slices.CompactFunc(both, func(x, y schemas.Time) bool { return fold.Within(x, y, fold.SameMomentSeconds) })
	return hasEvenSteps(ours) || hasEvenSteps(theirs) || hasEvenSteps(both)
}

func startsIn(a *view) []schemas.Time {
	starts := make([]schemas.Time, len(a.byRole[startRole]))
	for i, r := range a.byRole[startRole] {
		starts[i] = r.times[startRole]
	}
	return starts
}

func hasEvenSteps(starts []schemas.Time) bool {
	for i := 2; i < len(starts); i++ {
		step, next := starts[i-1].Unix()-starts[i-2].Unix(), starts[i].Unix()-starts[i-1].Unix()
		if abs(step-next) <= 2*startsLateSeconds && (step+startsLateSeconds)%minuteSeconds <= 2*startsLateSeconds {
			return true
		}
	}
	return false
}

// mayBeNextRun reports whether the two runs may be different ones of a job that scrontab
// repeats. Each of those is submitted as the one before ends, and waits for its minute.
func (m *match) mayBeNextRun() bool {
	whole := m.theirs
	if !whole.times[submitRole].Valid() {
		whole = m.ours
	}
	submitted := whole.times[submitRole]
	start := whole.times[startRole]
	end := whole.times[endRole]
	waitedForMinute := fold.LaterBy(start, submitted, startsLateSeconds) && start.Unix()%minuteSeconds <= startsLateSeconds
	if !end.Valid() || !waitedForMinute {
		return false
	}
	lifeSeconds := end.Unix() - submitted.Unix()
	periodSeconds := (lifeSeconds + minuteSeconds/2) / minuteSeconds * minuteSeconds
	if m.years != 0 || periodSeconds <= 0 || abs(lifeSeconds-periodSeconds) > fold.SameMomentSeconds {
		return false
	}
	return abs(m.seconds) == periodSeconds || m.seconds%periodSeconds == 0 && (m.ours.isRequeued || m.theirs.isRequeued)
}
