package htcondor

import (
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// closeFromAds ends the attempt that an unfinished event log leaves open, if
// the ads show that it is over. The ads are in order of their starts.
func closeFromAds(ads []*schemas.Event, log *replay) {
	if !log.open {
		return
	}
	attempt := log.out.LastAttempt()
	fromAds := lastAttemptInAds(ads, log.out.Attempts)
	startedAgain := fold.LaterBy(ads[len(ads)-1].StartTime, attempt.StartTime, sameEndSeconds)
	if !fromAds.EndTime.Valid() && !startedAgain && fold.IsExecuting(log.job.State) {
		return
	}
	log.placeOnNodes(len(log.nodes))
	switch {
	case fromAds.EndTime.Valid():
		log.endAttempt(fromAds.EndTime, fromAds.Outcome)
		attempt.ExitCode = fromAds.ExitCode
		attempt.ExitSignal = fromAds.ExitSignal
		attempt.Reason = fromAds.Reason
		addMemoryInReason(attempt, attempt.Reason)
		fold.Update(&attempt.CPUSeconds, fromAds.CPUSeconds)
		fold.Update(&attempt.SuspendedSeconds, fromAds.SuspendedSeconds)
	case !startedAgain && log.job.EndTime.Valid():
		log.endAttempt(log.job.EndTime, fold.OutcomeOf(log.job.State))
	default:
		log.endAttempt(log.lastEvent, schemas.LostContact)
	}
}

// lastAttemptInAds returns what the ads say of the last of the logged attempts.
func lastAttemptInAds(ads []*schemas.Event, logged []schemas.Attempt) (stated schemas.Attempt) {
	last := len(logged) - 1
	var suspendedBefore schemas.Float
	for i := range last {
		suspendedBefore = suspendedBefore.Add(logged[i].SuspendedSeconds)
	}
	for _, ad := range ads {
		if !fold.Within(ad.StartTime, logged[last].StartTime, fold.SameMomentSeconds) {
			continue
		}
		readAttempt(&stated, ad)
		if ad.StartCount.Value() <= int64(len(logged)) {
			stated.SuspendedSeconds = stated.SuspendedSeconds.Max(fold.Less(ad.SuspendedSeconds, suspendedBefore))
		}
	}
	return stated
}

// attemptsFromAds makes one attempt for each start that the ads show. The ads
// are in order of their starts.
func attemptsFromAds(ads []*schemas.Event, out *fold.Output) {
	var earlier *schemas.Event // the best ad of the attempt before
	for len(ads) > 0 {
		var ofStart []*schemas.Event
		ofStart, ads = fold.CutSeries(ads, func(a, b *schemas.Event) bool { return a.StartTime == b.StartTime })
		best := ofStart[len(ofStart)-1]
		if !best.StartTime.Valid() {
			continue
		}
		if last := out.LastAttempt(); last != nil && last.Outcome == schemas.Running {
			last.EndTime, last.Outcome = best.StartTime, schemas.LostContact
		}
		attempt := out.AddAttempt(best.StartTime)
		for _, ad := range ofStart {
			readAttempt(attempt, ad)
			placeOnHost(attempt, ad)
			addUsage(attempt, ad)
			// An ad's memory is the peak of all attempts so far.
			if earlier == nil && ad.StartCount.Value() <= 1 {
				attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(knownBytes(ad.MemoryBytes))
			}
		}
		if !attempt.EndTime.Valid() && fold.IsExecuting(best.State) {
			attempt.Outcome = schemas.Running
		}
		addMemoryInReason(attempt, attempt.Reason)
		if best.StartCount.Value() == 1 {
			addMemoryInReason(attempt, best.HoldReason)
		}
		attempt.SuspendedSeconds = suspendedBetween(earlier, best)
		addBytesBetween(attempt, earlier, best)
		earlier = best
	}
	last, job := out.LastAttempt(), &out.Job
	if last != nil && last.Outcome == schemas.Running && !fold.IsExecuting(job.State) {
		last.EndTime, last.Outcome = job.EndTime, ""
		if job.EndTime.Valid() {
			last.Outcome = fold.OutcomeOf(job.State)
			last.ExitCode = job.ExitCode
			last.ExitSignal = job.ExitSignal
		}
	}
}

// readAttempt adds what an ad says of the attempt that its StartTime names.
func readAttempt(attempt *schemas.Attempt, ad *schemas.Event) {
	attempt.CPUSeconds = attempt.CPUSeconds.Max(ad.CPUSeconds)
	if !ad.EndTime.Valid() {
		return
	}
	if isFinalAd(ad) || !attempt.EndTime.Valid() {
		attempt.EndTime = ad.EndTime
	}
	stoppedIt := fold.Within(ad.EventTime, attempt.EndTime, sameEndSeconds) && !fold.Exited(attempt.Outcome)
	switch {
	case fold.Exited(ad.State):
		attempt.Outcome = ad.State
		attempt.ExitCode, attempt.ExitSignal = fold.ExitOf(ad)
	case stoppedIt && (ad.State == schemas.Held || ad.State == schemas.Cancelled):
		attempt.Outcome, attempt.Reason = ad.State, ad.Reason
	case ad.State == schemas.Pending && attempt.Outcome == "":
		attempt.Outcome, attempt.Reason = schemas.Evicted, ad.Reason
	}
	if !fold.Exited(attempt.Outcome) {
		takeExit(attempt, ad)
	}
}

// suspendedBetween returns an attempt's suspension, which is how much the total in its ad exceeds
// that in the ad of the attempt before. It is NULL if attempts in between may have a share.
func suspendedBetween(earlier, ad *schemas.Event) schemas.Float {
	share, starts := ad.SuspendedSeconds, ad.StartCount.Value()
	if earlier != nil {
		share, starts = fold.Less(share, earlier.SuspendedSeconds), starts-earlier.StartCount.Value()
	}
	if starts > 1 && share.Value() > 0 {
		return schemas.Float{}
	}
	return share
}

// describesMatch reports whether what e says of a machine is of the attempt that
// it describes. An ad that has neither host nor end may be of a later match.
func describesMatch(e *schemas.Event) bool { return !isAd(e) || e.Host != "" || e.EndTime.Valid() }

// addToLogged gives the logged attempts the sites and usage in their ads, which are in order of their starts.
func addToLogged(ads []*schemas.Event, attempts []schemas.Attempt) {
	for _, ad := range ads {
		if !describesMatch(ad) {
			continue
		}
		for len(attempts) > 1 && isNearer(ad.StartTime, attempts[1].StartTime, attempts[0].StartTime) {
			attempts = attempts[1:]
		}
		if fold.Within(ad.StartTime, attempts[0].StartTime, sameEndSeconds) {
			fold.Fill(&attempts[0].GridSite, ad.GridSite)
			addUsage(&attempts[0], ad)
			addBytesBetween(&attempts[0], nil, ad)
		}
	}
}

// isNearer reports whether t is at least as near to later as it is to earlier.
func isNearer(t, later, earlier schemas.Time) bool {
	return t.Valid() && later.SecondsSince(t).Value() <= t.SecondsSince(earlier).Value()
}

// addMemoryInReason takes the figures in the reason for which an attempt was stopped.
func addMemoryInReason(attempt *schemas.Attempt, reason string) {
	if reason == "" {
		return
	}
	limitBytes, peakBytes := memoryInReason(reason)
	attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(peakBytes)
	fold.Fill(&attempt.AllocMemoryBytes, limitBytes)
}
