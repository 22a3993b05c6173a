package htcondor

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// adSummary is what a job's ads say of the job as a whole.
type adSummary struct {
	best            *schemas.Event // nil if there is no ad
	given           fold.Allocation
	starts          int64
	firstStart      schemas.Time
	cpuSeconds      schemas.Float
	successExitCode schemas.Int
	gridSite        string
	removedBy       string
}

// readAds adds to a job what its ads know and its event log does not.
func readAds(ads []*schemas.Event, log *replay, out *fold.Output) (summary adSummary) {
	// Epoch files also hold ads of file transfers, which say nothing of the job.
	ads = slices.DeleteFunc(ads, func(ad *schemas.Event) bool { return ad.EventType == schemas.TypeTransfer })
	if len(ads) == 0 {
		return summary
	}
	markEvictions(ads)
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
		addHeldExits(ads, log)
		addToLogged(ads, out.Attempts)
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
	fold.Update(&s.successExitCode, ad.SuccessExitCode)
	fold.Update(&s.gridSite, ad.GridSite)
	if ad.State == schemas.Cancelled {
		fold.Update(&s.removedBy, removerIn(ad.Reason))
	}
	log.used.add(ad)
	if ad.StartTime.Valid() || codeNamesLimit(ad.HoldCode) {
		log.noteLimit(ad.HoldCode, ad.HoldReason, false)
		log.noteLimit(schemas.Int{}, reasonUnlessHeld(ad), false)
	}

	fold.Describe(job, ad)
	fold.Fill(&job.SubmitTime, ad.SubmitTime)
	if !job.HoldCode.Valid() || log.lastEvent.Before(ad.EventTime) {
		fold.Update(&job.HoldCode, ad.HoldCode)
	}
	if ad.StartCount.Valid() {
		job.RestartCount = schemas.IntOf(max(0, s.starts-1))
	}
	job.HoldCount = job.HoldCount.Max(ad.HoldCount)
	job.PeakMemoryBytes = job.PeakMemoryBytes.Max(knownBytes(ad.MemoryBytes))
	job.MaxRSSBytes = job.MaxRSSBytes.Max(ad.MaxRSSBytes)
	job.DiskReadBytes = job.DiskReadBytes.Max(ad.DiskReadBytes)
	job.DiskWriteBytes = job.DiskWriteBytes.Max(ad.DiskWriteBytes)
}

// reasonUnlessHeld leaves out the reason of a hold, which only counts beside its code.
func reasonUnlessHeld(ad *schemas.Event) string {
	if ad.State == schemas.Held {
		return ""
	}
	return ad.Reason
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

// addTotals lets the best ad's totals stand in for attempts that are missing or
// were not measured. It reports whether the job then has the run time of all.
func (s *adSummary) addTotals(out *fold.Output, log *replay) (statesTotalTime bool) {
	if s.best == nil {
		return false
	}
	job := &out.Job
	missing := s.starts > int64(len(out.Attempts)) || len(out.Attempts) == 0 && fold.Exited(job.State)
	lacksWall, lacksCPU := missing, missing
	for i := range out.Attempts {
		lacksWall = lacksWall || !out.Attempts[i].WallSeconds.Valid()
		lacksCPU = lacksCPU || !out.Attempts[i].CPUSeconds.Valid() && !log.totalCPUSeconds.Valid()
	}
	if missing {
		job.StartTime = job.StartTime.Min(s.firstStart)
	}
	if lacksCPU {
		job.CPUSeconds = job.CPUSeconds.Max(s.cpuSeconds)
	}
	extra := fold.Less(totalWallSeconds(s.best), job.WallSeconds)
	if lacksWall && extra.Valid() {
		fold.AddTime(job, extra, fold.Allocation{CPUs: job.AllocCPUs, GPUs: job.AllocGPUs, Nodes: job.AllocNodes})
	}
	hasAllTime := job.WallSeconds.Valid() && (!lacksWall || extra.Valid())
	return hasAllTime && !fold.LaterBy(log.missingUntil, s.best.EventTime, sameEndSeconds)
}

// totalWallSeconds adds the attempt that RemoteWallClockTime does not yet include.
func totalWallSeconds(ad *schemas.Event) schemas.Float {
	total := ad.TotalWallSeconds
	if total.Valid() && (isAttemptAd(ad) || fold.IsExecuting(ad.State)) {
		total = total.Add(fold.Span(ad.StartTime, cmp.Or(ad.EndTime, ad.EventTime)))
	}
	return fold.Less(total, ad.SuspendedSeconds)
}
