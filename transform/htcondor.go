package transform

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// The codes of HTCondor's event log that the fold reads.
const (
	codeSubmit          = "000"
	codeExecute         = "001"
	codeCheckpointed    = "003"
	codeEvicted         = "004"
	codeTerminated      = "005"
	codeImageSize       = "006"
	codeShadowException = "007"
	codeAborted         = "009"
	codeSuspended       = "010"
	codeUnsuspended     = "011"
	codeHeld            = "012"
	codeReleased        = "013"
	codeNodeExecute     = "014"
	codeReconnectFailed = "024"
	codeJobAdInfo       = "028"
	codeTransfer        = "040"
)

const (
	memoryHoldCode = 34
	// noOpProc is the process number that DAGMan gives a node that never ran.
	noOpProc = "2147483647"
)

// htcondorJob is the records of one use of an id, each list in order of time.
type htcondorJob struct {
	log, ads []*schemas.Event
}

type htcondorFolder struct {
	log, ads []*schemas.Event
	jobs     []htcondorJob
	replay   replay
}

// foldID folds all events of one id.
func (f *htcondorFolder) foldID(events []*schemas.Event, out *output) {
	cluster, proc, _ := strings.Cut(events[0].JobID, ".")
	if strings.HasPrefix(cluster, "-") || strings.HasPrefix(proc, "-") || proc == noOpProc {
		return
	}
	f.log, f.ads, f.jobs = f.log[:0], f.ads[:0], f.jobs[:0]
	for _, e := range events {
		if e.RecordKind == schemas.KindJobAd {
			f.ads = append(f.ads, e)
		} else {
			f.log = append(f.log, e)
		}
	}
	f.splitAtSubmits()
	f.matchAds()
	for _, records := range f.jobs {
		job := out.begin(schemas.HTCondor)
		job.JobID, job.JobNumber = events[0].JobID, events[0].JobNumber
		if proc != "" {
			job.ParentJobID, job.TaskID = cluster, proc
		}
		out.finish(f.foldJob(records, out), len(f.jobs) > 1)
	}
}

// splitAtSubmits starts a new job at each 000 that follows an earlier second's events.
func (f *htcondorFolder) splitAtSubmits() {
	for rest := f.log; len(rest) > 0; {
		var log []*schemas.Event
		log, rest = cutRun(rest, func(first, next *schemas.Event) bool {
			return next.EventCode != codeSubmit || !inLaterSecond(next.EventTime, first.EventTime)
		})
		f.jobs = append(f.jobs, htcondorJob{log: log})
	}
}

// matchAds gives the ads of each QDate to the nearest job of the event log
// that they fit. Ads that find none are a job of their own.
func (f *htcondorFolder) matchAds() {
	slices.SortStableFunc(f.ads, func(a, b *schemas.Event) int { return a.SubmitTime.Compare(b.SubmitTime) })
	logged := len(f.jobs)
	var undated []*schemas.Event
	for rest := f.ads; len(rest) > 0; {
		var ads []*schemas.Event
		ads, rest = cutRun(rest, func(a, b *schemas.Event) bool { return a.SubmitTime == b.SubmitTime })
		if !ads[0].SubmitTime.Valid() {
			undated = ads
			continue
		}
		if job := nearestFit(f.jobs[:logged], ads); job != nil && job.distance(ads) < job.distance(job.ads) {
			job.ads, ads = ads, job.ads
		}
		if ads != nil {
			f.jobs = append(f.jobs, htcondorJob{ads: ads})
		}
	}
	slices.SortStableFunc(f.jobs, func(a, b htcondorJob) int { return a.began().Compare(b.began()) })
	f.placeUndatedAds(undated)
}

// nearestFit returns the job that began nearest to the ads' QDate, unless they
// were submitted over a day after it began or finished over a day before.
func nearestFit(jobs []htcondorJob, ads []*schemas.Event) (nearest *htcondorJob) {
	submitted, last := ads[0].SubmitTime, ads[len(ads)-1]
	after := firstBegunAfter(jobs, submitted)
	for i := max(0, after-1); i < min(len(jobs), after+1); i++ {
		job := &jobs[i]
		if laterBy(submitted, job.began(), silenceSeconds) ||
			isFinalAd(last) && laterBy(job.began(), last.EventTime, silenceSeconds) {
			continue
		}
		if nearest == nil || job.distance(ads) < nearest.distance(ads) {
			nearest = job
		}
	}
	return nearest
}

// placeUndatedAds gives each ad that has no QDate to the last job that began before it.
func (f *htcondorFolder) placeUndatedAds(ads []*schemas.Event) {
	if len(ads) == 0 {
		return
	}
	if len(f.jobs) == 0 {
		f.jobs = append(f.jobs, htcondorJob{ads: ads})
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

func firstBegunAfter(jobs []htcondorJob, t schemas.Time) int {
	return sort.Search(len(jobs), func(i int) bool { return t.Before(jobs[i].began()) })
}

func (j htcondorJob) began() schemas.Time {
	if len(j.log) > 0 {
		return j.log[0].EventTime
	}
	return j.ads[0].SubmitTime
}

// distance is the seconds between the job's beginning and the ads' QDate.
func (j htcondorJob) distance(ads []*schemas.Event) float64 {
	if len(ads) == 0 {
		return math.Inf(1)
	}
	return math.Abs(j.began().SecondsSince(ads[0].SubmitTime).Value())
}

// foldJob replays the event log, then lets the ads add what it does not tell.
func (f *htcondorFolder) foldJob(records htcondorJob, out *output) jobSigns {
	job, log := &out.Job, &f.replay
	out.count(records.log)
	out.count(records.ads)
	log.run(records.log, out)
	ads := readAds(records.ads, log, out)
	log.finish()
	for i := range out.Attempts {
		measure(&out.Attempts[i], job.LastEventTime)
	}
	ads.given.update(log.given)
	addUp(&out.Result, ads.given)
	job.CPUSeconds = job.CPUSeconds.Max(log.totalCPUSeconds)
	ads.addTotals(out, log.totalCPUSeconds.Valid())

	waited := job.SubmitTime.Valid() || isWaiting(job.State)
	ran := len(out.Attempts) > 0 || log.ran || ads.starts > 0 || exited(job.State) || isExecuting(job.State)
	if waited && !ran {
		neverRan(job)
	}
	job.NativeState = htcondorStatus(job.State)
	return jobSigns{countedStarts: ads.starts, heldForMemory: log.heldForMemory || ads.heldForMemory}
}

// htcondorStatus returns HTCondor's name for the JobStatus of a job in this state.
func htcondorStatus(state string) string {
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
