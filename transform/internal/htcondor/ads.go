package htcondor

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// adSummary is what a job's ads say of the job as a whole.
type adSummary struct {
	best          *schemas.Event // nil if there is no ad
	given         fold.Allocation
	starts        int64
	firstStart    schemas.Time
	cpuSeconds    schemas.Float
	heldForMemory bool
}

// readAds adds to a job what its ads know and its event log does not.
func readAds(ads []*schemas.Event, log *replay, out *fold.Output) (summary adSummary) {
	// Epoch files also hold ads of file transfers, which say nothing of the job.
	ads = slices.DeleteFunc(ads, func(ad *schemas.Event) bool { return ad.EventType == schemas.TypeTransfer })
	if len(ads) == 0 {
		return summary
	}
	// The best ad comes last: a final one, else the latest.
	slices.SortStableFunc(ads, func(a, b *schemas.Event) int { return fold.CompareBools(isFinalAd(a), isFinalAd(b)) })
	for _, ad := range ads {
		summary.add(ad, &out.Job, log)
	}
	logged := len(out.Attempts) > 0
	if adKnowsBetter(summary.best, log) {
		takeAdState(summary.best, log)
	}
	slices.SortStableFunc(ads, func(a, b *schemas.Event) int { return a.StartTime.Compare(b.StartTime) })
	if logged {
		closeFromAds(ads, log)
	} else {
		attemptsFromAds(ads, out)
	}
	return summary
}

// isAttemptAd reports whether the ad was written as one attempt began or ended. Such an
// ad does not know what became of the job.
func isAttemptAd(ad *schemas.Event) bool {
	return ad.EventSubtype == schemas.SubtypeEpoch || ad.EventSubtype == schemas.SubtypeSpawn
}

func isFinalAd(ad *schemas.Event) bool { return !isAttemptAd(ad) && schemas.IsOver(ad.State) }

func (s *adSummary) add(ad *schemas.Event, job *schemas.Job, log *replay) {
	s.best = ad
	s.given.Update(fold.AllocationIn(ad))
	s.starts = max(s.starts, ad.StartCount.Value())
	s.firstStart = s.firstStart.Min(ad.FirstStartTime)
	s.cpuSeconds = s.cpuSeconds.Max(ad.TotalCPUSeconds)
	s.heldForMemory = s.heldForMemory || ad.HoldCode.Value() == memoryHoldCode

	fold.Describe(job, ad)
	fold.Fill(&job.SubmitTime, ad.SubmitTime)
	if !job.HoldCode.Valid() || log.lastEvent.Before(ad.EventTime) {
		fold.Update(&job.HoldCode, ad.HoldCode)
	}
	if ad.StartCount.Valid() {
		job.RestartCount = schemas.IntOf(max(0, s.starts-1))
	}
	job.HoldCount = job.HoldCount.Max(ad.HoldCount)
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(ad.MemoryBytes)
	job.MaxRSSBytes = job.MaxRSSBytes.Max(ad.MaxRSSBytes)
	job.DiskReadBytes = job.DiskReadBytes.Max(ad.DiskReadBytes)
	job.DiskWriteBytes = job.DiskWriteBytes.Max(ad.DiskWriteBytes)
}

// adKnowsBetter reports whether the ad tells of a later state than the event log does.
func adKnowsBetter(ad *schemas.Event, log *replay) bool {
	switch {
	case log.over:
		return false
	case log.job.State == "":
		return true
	case isFinalAd(ad):
		return !log.open || !fold.LaterBy(log.out.LastAttempt().StartTime, ad.EventTime, fold.SameMomentSeconds)
	case !isAttemptAd(ad):
		return fold.InLaterSecond(ad.EventTime, log.stateSince)
	default:
		return fold.LaterBy(ad.EventTime, log.lastEvent, sameEndSeconds) ||
			log.open && fold.Within(ad.StartTime, log.out.LastAttempt().StartTime, fold.SameMomentSeconds)
	}
}

func takeAdState(ad *schemas.Event, log *replay) {
	state, end := ad.State, ad.EventTime
	switch {
	case ad.EventSubtype == schemas.SubtypeSpawn:
		state = schemas.Running
	case fold.Exited(state):
		fold.Update(&end, ad.EndTime)
	case !schemas.IsOver(state):
		end = schemas.Time{}
	}
	fold.SetState(log.job, state, ad.Reason, end)
	if fold.Exited(state) {
		log.job.ExitCode, log.job.ExitSignal = fold.ExitOf(ad)
	}
	if state != schemas.Held {
		// The log lacks the release. It came before any later start.
		released := ad.EventTime
		if log.holds.Since.Before(ad.StartTime) {
			released = ad.StartTime
		}
		log.holds.Stop(released)
	}
}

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
		attempt.ExitCode, attempt.ExitSignal, attempt.Reason = fromAds.ExitCode, fromAds.ExitSignal, fromAds.Reason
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
			// An ad's memory is the peak of all attempts so far.
			if earlier == nil && ad.StartCount.Value() <= 1 {
				attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(ad.MemoryBytes)
			}
		}
		if !attempt.EndTime.Valid() && fold.IsExecuting(best.State) {
			attempt.Outcome = schemas.Running
		}
		attempt.SuspendedSeconds = suspendedBetween(earlier, best)
		earlier = best
	}
	if last, job := out.LastAttempt(), &out.Job; last != nil && last.Outcome == schemas.Running && !fold.IsExecuting(job.State) {
		last.EndTime, last.Outcome = job.EndTime, ""
		if job.EndTime.Valid() {
			last.Outcome, last.ExitCode, last.ExitSignal = fold.OutcomeOf(job.State), job.ExitCode, job.ExitSignal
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
}

// suspendedBetween returns one attempt's share of the cumulative suspension. It
// is NULL if missing attempts may have a share too.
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

// addTotals lets the best ad's totals stand in for attempts that are missing or
// were not measured.
func (s *adSummary) addTotals(out *fold.Output, logHasTotalCPU bool) {
	if s.best == nil {
		return
	}
	job := &out.Job
	missing := s.starts > int64(len(out.Attempts)) || len(out.Attempts) == 0 && fold.Exited(job.State)
	lacksWall, lacksCPU := missing, missing
	for i := range out.Attempts {
		lacksWall = lacksWall || !out.Attempts[i].WallSeconds.Valid()
		lacksCPU = lacksCPU || !out.Attempts[i].CPUSeconds.Valid() && !logHasTotalCPU
	}
	if missing {
		job.StartTime = job.StartTime.Min(s.firstStart)
	}
	if lacksCPU {
		job.CPUSeconds = job.CPUSeconds.Max(s.cpuSeconds)
	}
	if extra := fold.Less(totalWallSeconds(s.best), job.WallSeconds); lacksWall && extra.Valid() {
		job.WallSeconds = job.WallSeconds.Add(extra)
		job.CoreSeconds = job.CoreSeconds.Add(fold.Times(extra, job.AllocCPUs))
		job.GPUSeconds = job.GPUSeconds.Add(fold.Times(extra, job.AllocGPUs))
	}
}

// totalWallSeconds adds the attempt that RemoteWallClockTime does not yet include.
func totalWallSeconds(ad *schemas.Event) schemas.Float {
	total := ad.TotalWallSeconds
	if total.Valid() && (isAttemptAd(ad) || fold.IsExecuting(ad.State)) {
		total = total.Add(fold.Span(ad.StartTime, cmp.Or(ad.EndTime, ad.EventTime)))
	}
	return fold.Less(total, ad.SuspendedSeconds)
}
