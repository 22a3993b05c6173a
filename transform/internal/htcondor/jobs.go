package htcondor

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

const (
	// sameEndSeconds is how long HTCondor may go on logging one attempt's end.
	sameEndSeconds = 10
	// noOpProc is the process number that DAGMan gives a node that never ran.
	noOpProc = "2147483647"
)

// jobRecords is the records of one job among those that had an id, each list in order of time.
type jobRecords struct {
	log, ads []*schemas.Event
	// hasRival says that another access point's job had the id at the same time.
	hasRival bool
}

type folder struct {
	log, ads []*schemas.Event
	jobs     []jobRecords
	replay   replay
}

// AddGroup folds each id on its own.
func (f *folder) AddGroup(_ fold.Group, events []*schemas.Event, _ []uint64, out *fold.Output) {
	for ofID := range fold.ByID(events) {
		if !slices.IsSortedFunc(ofID, compareEvents) {
			slices.SortFunc(ofID, compareEvents)
		}
		f.foldID(ofID, out)
	}
}

// EndFamily has nothing left to fold.
func (f *folder) EndFamily(*fold.Output) {}

// foldID folds all events of one id.
func (f *folder) foldID(events []*schemas.Event, out *fold.Output) {
	cluster, proc, _ := strings.Cut(events[0].JobID, ".")
	if strings.HasPrefix(cluster, "-") || strings.HasPrefix(proc, "-") || proc == noOpProc {
		return
	}
	log := events
	f.ads, f.jobs = f.ads[:0], f.jobs[:0]
	if slices.ContainsFunc(events, func(e *schemas.Event) bool { return isAd(e) || isSlotEvent(e) }) {
		log = f.log[:0]
		for _, e := range events {
			if isAd(e) {
				f.ads = append(f.ads, e)
			} else if !isSlotEvent(e) {
				log = append(log, e)
			}
		}
		f.log = log
	}
	f.splitAtSubmits(log)
	f.matchAds()
	markRivals(f.jobs)
	for _, records := range f.jobs {
		job := out.Begin(schemas.HTCondor)
		job.JobID, job.JobNumber = events[0].JobID, events[0].JobNumber
		if proc != "" {
			job.ParentJobID, job.TaskID = cluster, proc
		}
		out.Finish(f.foldJob(records, out), len(f.jobs) > 1)
	}
}

// splitAtSubmits starts a new job at each 000 that follows an earlier second's events.
func (f *folder) splitAtSubmits(events []*schemas.Event) {
	for rest := events; len(rest) > 0; {
		var log []*schemas.Event
		log, rest = fold.CutSeries(rest, func(first, next *schemas.Event) bool {
			return next.EventCode != codeSubmit || !fold.InLaterSecond(next.EventTime, first.EventTime)
		})
		f.jobs = append(f.jobs, jobRecords{log: log})
	}
}

// matchAds gives the ads of each QDate to the nearest job of the event log
// that they fit. Ads that find none are a job of their own.
func (f *folder) matchAds() {
	if len(f.ads) == 0 {
		return
	}
	slices.SortStableFunc(f.ads, func(a, b *schemas.Event) int { return a.SubmitTime.Compare(b.SubmitTime) })
	logged := len(f.jobs)
	var undated []*schemas.Event
	for rest := f.ads; len(rest) > 0; {
		var ads []*schemas.Event
		ads, rest = fold.CutSeries(rest, func(a, b *schemas.Event) bool { return a.SubmitTime == b.SubmitTime })
		if !ads[0].SubmitTime.Valid() {
			undated = ads
			continue
		}
		if job := nearestFit(f.jobs[:logged], ads); job != nil && job.distance(ads) < job.distance(job.ads) {
			job.ads, ads = ads, job.ads
		}
		if ads != nil {
			f.jobs = append(f.jobs, jobRecords{ads: ads})
		}
	}
	slices.SortStableFunc(f.jobs, func(a, b jobRecords) int { return a.began().Compare(b.began()) })
	f.placeUndatedAds(undated)
}

// nearestFit returns the job that began nearest to the ads' QDate, unless they
// were submitted over a day after it began or finished over a day before.
func nearestFit(jobs []jobRecords, ads []*schemas.Event) (nearest *jobRecords) {
	submitted, last := ads[0].SubmitTime, ads[len(ads)-1]
	after := firstBegunAfter(jobs, submitted)
	for i := max(0, after-1); i < min(len(jobs), after+1); i++ {
		job := &jobs[i]
		if fold.LaterBy(submitted, job.began(), fold.SilenceSeconds) ||
			isFinalAd(last) && fold.LaterBy(job.began(), last.EventTime, fold.SilenceSeconds) {
			continue
		}
		if nearest == nil || job.distance(ads) < nearest.distance(ads) {
			nearest = job
		}
	}
	return nearest
}

// placeUndatedAds gives each ad that has no QDate to the last job that began before it.
func (f *folder) placeUndatedAds(ads []*schemas.Event) {
	if len(ads) == 0 {
		return
	}
	if len(f.jobs) == 0 {
		f.jobs = append(f.jobs, jobRecords{ads: ads})
		return
	}
	for _, ad := range ads {
		job := &f.jobs[max(0, firstBegunAfter(f.jobs, ad.EventTime)-1)]
		job.ads = append(job.ads, ad)
	}
	for _, job := range f.jobs {
		slices.SortFunc(job.ads, compareEvents)
	}
}

func firstBegunAfter(jobs []jobRecords, t schemas.Time) int {
	return sort.Search(len(jobs), func(i int) bool { return t.Before(jobs[i].began()) })
}

func (j *jobRecords) began() schemas.Time {
	if len(j.log) > 0 {
		return j.log[0].EventTime
	}
	return j.ads[0].SubmitTime
}

// distance is the seconds between the job's beginning and the ads' QDate.
func (j *jobRecords) distance(ads []*schemas.Event) float64 {
	if len(ads) == 0 {
		return math.Inf(1)
	}
	return math.Abs(j.began().SecondsSince(ads[0].SubmitTime).Value())
}

// foldJob replays the event log, then lets the ads add what it does not tell.
func (f *folder) foldJob(records jobRecords, out *fold.Output) fold.Signs {
	job, log := &out.Job, &f.replay
	out.Count(records.log)
	out.Count(records.ads)
	if records.hasRival || records.hasForeignAds() || finalAdsDisagree(records.ads) {
		out.Doubt(schemas.DoubtSourcesDisagree)
	}
	log.applyAll(withoutCopies(records.log), out)
	ads := readAds(records.ads, log, out)
	log.finish()
	for i := range out.Attempts {
		fold.Measure(&out.Attempts[i], job.LastEventTime)
	}
	log.subtractSaved()
	judgeExits(ads.successExitCode, out)
	ads.given.Update(log.given)
	fold.Fill(&ads.given.MemoryBytes, log.memoryLimitBytes)
	fold.AddUp(&out.Result, ads.given)
	job.CPUSeconds = job.CPUSeconds.Max(log.totalCPUSeconds)
	statesTotalTime := ads.addTotals(out, log)
	log.used.raise(job)
	if job.State == schemas.Cancelled {
		job.CancelledBy = cmp.Or(removerIn(job.Reason), ads.removedBy)
	}

	waited := job.SubmitTime.Valid() || fold.IsWaiting(job.State)
	ran := len(out.Attempts) > 0 || log.ran || ads.starts > 0 || fold.Exited(job.State) || fold.IsExecuting(job.State)
	if waited && !ran {
		fold.NeverRan(job)
	}
	if ran && (len(out.Attempts) == 0 || ads.starts > int64(len(out.Attempts))) {
		fold.Update(&job.GridSite, ads.gridSite)
	}
	job.NativeState = statusName(job.State)
	return fold.Signs{
		CountedStarts: ads.starts, MissingUntil: log.missingUntil, StatesTotalTime: statesTotalTime,
		StoppedForMemory: log.passed[memoryLimit], StoppedForTime: log.passed[timeLimit],
	}
}

// statusName returns HTCondor's name for the JobStatus of a job in this state.
func statusName(state string) string {
	switch state {
	case schemas.Pending:
		return "Idle"
	case schemas.Running:
		return "Running"
	case schemas.Suspended:
		return "Suspended"
	case schemas.Held:
		return "Held"
	case schemas.Cancelled:
		return "Removed"
	case schemas.Completed, schemas.Failed:
		return "Completed"
	default:
		return ""
	}
}
