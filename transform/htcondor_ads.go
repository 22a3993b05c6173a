package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// adSummary is what a job's ads say of the job as a whole.
type adSummary struct {
	best          *schemas.Event // nil if there is no ad
	given         allocation
	starts        int64
	firstStart    schemas.Time
	cpuSeconds    schemas.Float
	heldForMemory bool
}

// readAds adds to a job what its ads know and its event log does not.
func readAds(ads []*schemas.Event, log *replay, out *output) (summary adSummary) {
	// Epoch files also hold ads of file transfers, which say nothing of the job.
	ads = slices.DeleteFunc(ads, func(ad *schemas.Event) bool { return ad.EventType == schemas.TypeTransfer })
	if len(ads) == 0 {
		return summary
	}
	// The best ad comes last: a final one, else the latest.
	slices.SortStableFunc(ads, func(a, b *schemas.Event) int { return compareBools(isFinalAd(a), isFinalAd(b)) })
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

// isRunAd reports whether the ad was written as one run began or ended. Such an
// ad does not know what became of the job.
func isRunAd(ad *schemas.Event) bool {
	return ad.EventSubtype == schemas.SubtypeEpoch || ad.EventSubtype == schemas.SubtypeSpawn
}

func isFinalAd(ad *schemas.Event) bool { return !isRunAd(ad) && schemas.IsOver(ad.State) }

func (s *adSummary) add(ad *schemas.Event, job *schemas.Job, log *replay) {
	s.best = ad
	s.given.update(allocationIn(ad))
	s.starts = max(s.starts, ad.StartCount.Value())
	s.firstStart = s.firstStart.Min(ad.FirstStartTime)
	s.cpuSeconds = s.cpuSeconds.Max(ad.TotalCPUSeconds)
	s.heldForMemory = s.heldForMemory || ad.HoldCode.Value() == memoryHoldCode

	describe(job, ad)
	fill(&job.SubmitTime, ad.SubmitTime)
	if !job.HoldCode.Valid() || log.lastEvent.Before(ad.EventTime) {
		update(&job.HoldCode, ad.HoldCode)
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
		return !log.open || !laterBy(log.out.lastAttempt().StartTime, ad.EventTime, sameMomentSeconds)
	case !isRunAd(ad):
		return inLaterSecond(ad.EventTime, log.stateSince)
	default:
		return laterBy(ad.EventTime, log.lastEvent, sameEndSeconds) ||
			log.open && within(ad.StartTime, log.out.lastAttempt().StartTime, sameMomentSeconds)
	}
}

func takeAdState(ad *schemas.Event, log *replay) {
	state, end := ad.State, ad.EventTime
	switch {
	case ad.EventSubtype == schemas.SubtypeSpawn:
		state = schemas.Running
	case exited(state):
		update(&end, ad.EndTime)
	case !schemas.IsOver(state):
		end = schemas.Time{}
	}
	setState(log.job, state, ad.Reason, end)
	if exited(state) {
		log.job.ExitCode, log.job.ExitSignal = exitOf(ad)
	}
	if state != schemas.Held {
		// The log lacks the release. It came before any later start.
		released := ad.EventTime
		if log.holds.since.Before(ad.StartTime) {
			released = ad.StartTime
		}
		log.holds.stop(released)
	}
}

// closeFromAds ends the attempt that an unfinished event log leaves open, if
// the ads show that it is over. The ads are in order of their starts.
func closeFromAds(ads []*schemas.Event, log *replay) {
	if !log.open {
		return
	}
	attempt := log.out.lastAttempt()
	fromAds := lastRunInAds(ads, log.out.Attempts)
	startedAgain := laterBy(ads[len(ads)-1].StartTime, attempt.StartTime, sameEndSeconds)
	if !fromAds.EndTime.Valid() && !startedAgain && isExecuting(log.job.State) {
		return
	}
	log.placeOnNodes(len(log.nodes))
	switch {
	case fromAds.EndTime.Valid():
		log.endAttempt(fromAds.EndTime, fromAds.Outcome)
		attempt.ExitCode, attempt.ExitSignal, attempt.Reason = fromAds.ExitCode, fromAds.ExitSignal, fromAds.Reason
		update(&attempt.CPUSeconds, fromAds.CPUSeconds)
		update(&attempt.SuspendedSeconds, fromAds.SuspendedSeconds)
	case !startedAgain && log.job.EndTime.Valid():
		log.endAttempt(log.job.EndTime, outcomeOf(log.job.State))
	default:
		log.endAttempt(log.lastEvent, schemas.LostContact)
	}
}

// lastRunInAds returns what the ads say of the last of the logged attempts.
func lastRunInAds(ads []*schemas.Event, logged []schemas.Attempt) (run schemas.Attempt) {
	last := len(logged) - 1
	var suspendedBefore schemas.Float
	for i := range last {
		suspendedBefore = suspendedBefore.Add(logged[i].SuspendedSeconds)
	}
	for _, ad := range ads {
		if !within(ad.StartTime, logged[last].StartTime, sameMomentSeconds) {
			continue
		}
		readRun(&run, ad)
		if ad.StartCount.Value() <= int64(len(logged)) {
			run.SuspendedSeconds = run.SuspendedSeconds.Max(less(ad.SuspendedSeconds, suspendedBefore))
		}
	}
	return run
}

// attemptsFromAds makes one attempt for each start that the ads show. The ads
// are in order of their starts.
func attemptsFromAds(ads []*schemas.Event, out *output) {
	var earlier *schemas.Event // the best ad of the attempt before
	for len(ads) > 0 {
		var run []*schemas.Event
		run, ads = cutRun(ads, func(a, b *schemas.Event) bool { return a.StartTime == b.StartTime })
		best := run[len(run)-1]
		if !best.StartTime.Valid() {
			continue
		}
		if last := out.lastAttempt(); last != nil && last.Outcome == schemas.Running {
			last.EndTime, last.Outcome = best.StartTime, schemas.LostContact
		}
		attempt := out.addAttempt(best.StartTime)
		for _, ad := range run {
			readRun(attempt, ad)
			placeOnHost(attempt, ad)
			// An ad's memory is the peak of all attempts so far.
			if earlier == nil && ad.StartCount.Value() <= 1 {
				attempt.PeakMemoryBytes = attempt.PeakMemoryBytes.Max(ad.MemoryBytes)
			}
		}
		if !attempt.EndTime.Valid() && isExecuting(best.State) {
			attempt.Outcome = schemas.Running
		}
		attempt.SuspendedSeconds = suspendedBetween(earlier, best)
		earlier = best
	}
	if last, job := out.lastAttempt(), &out.Job; last != nil && last.Outcome == schemas.Running && !isExecuting(job.State) {
		last.EndTime, last.Outcome = job.EndTime, ""
		if job.EndTime.Valid() {
			last.Outcome, last.ExitCode, last.ExitSignal = outcomeOf(job.State), job.ExitCode, job.ExitSignal
		}
	}
}

// readRun adds what an ad says of the run that its StartTime names.
func readRun(attempt *schemas.Attempt, ad *schemas.Event) {
	attempt.CPUSeconds = attempt.CPUSeconds.Max(ad.CPUSeconds)
	if !ad.EndTime.Valid() {
		return
	}
	if isFinalAd(ad) || !attempt.EndTime.Valid() {
		attempt.EndTime = ad.EndTime
	}
	stoppedIt := within(ad.EventTime, attempt.EndTime, sameEndSeconds) && !exited(attempt.Outcome)
	switch {
	case exited(ad.State):
		attempt.Outcome = ad.State
		attempt.ExitCode, attempt.ExitSignal = exitOf(ad)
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
		share, starts = less(share, earlier.SuspendedSeconds), starts-earlier.StartCount.Value()
	}
	if starts > 1 && share.Value() > 0 {
		return schemas.Float{}
	}
	return share
}

// addTotals lets the best ad's totals stand in for attempts that are missing or
// were not measured.
func (s *adSummary) addTotals(out *output, logHasTotalCPU bool) {
	if s.best == nil {
		return
	}
	job := &out.Job
	missing := s.starts > int64(len(out.Attempts)) || len(out.Attempts) == 0 && exited(job.State)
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
	if extra := less(totalWallSeconds(s.best), job.WallSeconds); lacksWall && extra.Valid() {
		job.WallSeconds = job.WallSeconds.Add(extra)
		job.CoreSeconds = job.CoreSeconds.Add(times(extra, job.AllocCPUs))
		job.GPUSeconds = job.GPUSeconds.Add(times(extra, job.AllocGPUs))
	}
}

// totalWallSeconds adds the run that RemoteWallClockTime does not yet include.
func totalWallSeconds(ad *schemas.Event) schemas.Float {
	total := ad.TotalWallSeconds
	if total.Valid() && (isRunAd(ad) || isExecuting(ad.State)) {
		total = total.Add(span(ad.StartTime, cmp.Or(ad.EndTime, ad.EventTime)))
	}
	return less(total, ad.SuspendedSeconds)
}
