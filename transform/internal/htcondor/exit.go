package htcondor

import (
	"slices"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// markEvictions puts an evicted copy in the place of each epoch ad whose end a
// later ad shows to be an eviction. Up to release 23.7 the epoch ad is written
// first, and so reads as if the job had died of the eviction's signal.
func markEvictions(ads []*schemas.Event) {
	if !slices.ContainsFunc(ads, func(ad *schemas.Event) bool { return ad.LastVacateTime.Valid() }) {
		return
	}
	byStart := slices.Clone(ads)
	slices.SortStableFunc(byStart, func(a, b *schemas.Event) int { return a.StartTime.Compare(b.StartTime) })
	vacated := map[schemas.Time]schemas.Time{} // by the attempt's start
	for _, ad := range ads {
		after := sort.Search(len(byStart), func(i int) bool { return byStart[i].StartTime.Compare(ad.LastVacateTime) >= 0 })
		if after > 0 {
			start := byStart[after-1].StartTime
			vacated[start] = vacated[start].Min(ad.LastVacateTime)
		}
	}
	for i, ad := range ads {
		// A wider margin would take in a next match that failed at once.
		if ad.EventSubtype != schemas.SubtypeEpoch || ad.State == schemas.Pending || !ad.StartTime.Valid() ||
			!fold.Within(vacated[ad.StartTime], ad.EndTime, vacateMarginSeconds(ad)) {
			continue
		}
		evicted := *ad
		evicted.State = schemas.Pending
		evicted.ExitCode = schemas.Int{}
		evicted.ExitSignal = schemas.Int{}
		ads[i] = &evicted
	}
}

// vacateMarginSeconds is how far LastVacateTime may be from the end of the ad's attempt.
func vacateMarginSeconds(ad *schemas.Event) int64 {
	const sigkill, sigterm = 9, 15
	if signal := ad.ExitSignal.Value(); signal == sigterm || signal == sigkill {
		return sameEndSeconds
	}
	return 1
}

// addHeldExits gives the logged attempts that exited and were then held their
// exit, which only ads state. The ads are in order of their starts.
func addHeldExits(ads []*schemas.Event, log *replay) {
	for i := range log.out.Attempts {
		attempt := &log.out.Attempts[i]
		for len(ads) > 0 && fold.StartsBefore(ads[0], attempt, fold.SameMomentSeconds) {
			ads = ads[1:]
		}
		if attempt.Outcome != schemas.Held || !mayFollowExit(log.notes[i].holdCode, attempt.Reason) {
			continue
		}
		for _, ad := range ads {
			if !fold.Within(ad.StartTime, attempt.StartTime, fold.SameMomentSeconds) {
				break
			}
			// A signal may be that of the hold itself.
			hasExited := ad.ExitCode.Valid() || namesExitPolicy(attempt.Reason)
			if hasExited && fold.Within(ad.EndTime, attempt.EndTime, sameEndSeconds) {
				takeExit(attempt, ad)
			}
		}
	}
}

// mayFollowExit reports whether a hold is of a kind that comes after the job has exited.
func mayFollowExit(holdCode schemas.Int, reason string) bool {
	switch holdCode.Value() {
	case holdOutputTransfer:
		return true
	case holdUnspecified, holdJobPolicy, holdSystemPolicy:
		return namesExitPolicy(reason) || !strings.Contains(wordsOf(reason), "periodic") && limitInReason(reason) == noLimit
	default:
		return false
	}
}

func namesExitPolicy(reason string) bool { return containsAny(reason, "OnExitHold", "ON_EXIT_HOLD") }

// takeExit copies the exit that an ad states, if it states one.
func takeExit(attempt *schemas.Attempt, ad *schemas.Event) {
	switch {
	case ad.ExitCode.Valid():
		attempt.ExitCode, attempt.ExitSignal = ad.ExitCode, schemas.Int{}
	case ad.ExitSignal.Valid():
		attempt.ExitCode, attempt.ExitSignal = schemas.Int{}, ad.ExitSignal
	}
}

// judgeExits applies a job's success_exit_code, which its event log knows nothing of.
func judgeExits(success schemas.Int, out *fold.Output) {
	if !success.Valid() {
		return
	}
	out.Job.State = judged(out.Job.State, out.Job.ExitCode, success)
	for i := range out.Attempts {
		attempt := &out.Attempts[i]
		attempt.Outcome = judged(attempt.Outcome, attempt.ExitCode, success)
	}
}

func judged(state string, exitCode, success schemas.Int) string {
	switch {
	case !fold.Exited(state) || !exitCode.Valid():
		return state
	case exitCode == success:
		return schemas.Completed
	default:
		return schemas.Failed
	}
}

// scriptExit returns a POST script's exit as DAGMan counts it: a signal is negative.
func scriptExit(e *schemas.Event) schemas.Int {
	if e.ExitSignal.Valid() {
		return schemas.IntOf(-e.ExitSignal.Value())
	}
	return e.ExitCode
}

// removerIn reads the name in "via condor_rm (by user NAME)". Like user_name, it has no domain.
func removerIn(reason string) string {
	const words = "(by user "
	at := strings.LastIndex(reason, words)
	rest, isLast := strings.CutSuffix(reason, ")")
	if at < 0 || !isLast {
		return ""
	}
	name, _, _ := strings.Cut(rest[at+len(words):], "@")
	return name
}
