package htcondor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Ids are unique only on one access point. Where the logs of two are in one cluster,
// nothing tells whose an event is, so jobs that had one id at one time are in doubt.

// markRivals marks the neighbouring jobs of an id that came from different hosts and lived at the same time.
func markRivals(jobs []jobRecords) {
	for i := 1; i < len(jobs); i++ {
		if earlier, later := &jobs[i-1], &jobs[i]; hostsDiffer(earlier, later) && livesOverlap(earlier, later) {
			earlier.hasRival, later.hasRival = true, true
		}
	}
}

// hostsDiffer compares like with like where it can: a 000 often has an address, and an ad has a name.
func hostsDiffer(a, b *jobRecords) bool {
	logA, logB := submitHostIn(a.log), submitHostIn(b.log)
	adA, adB := submitHostIn(a.ads), submitHostIn(b.ads)
	if logA != "" && logB != "" && isAddress(logA) && isAddress(logB) {
		return logA != logB
	}
	if adA != "" && adB != "" {
		return namesDiffer(adA, adB)
	}
	return namesDiffer(cmp.Or(logA, adA), cmp.Or(logB, adB))
}

// namesDiffer is false if either host is unknown or an address, and it leaves out the domain.
func namesDiffer(a, b string) bool {
	shortA, _, _ := strings.Cut(a, ".")
	shortB, _, _ := strings.Cut(b, ".")
	return a != "" && b != "" && !strings.EqualFold(shortA, shortB) && !isAddress(a) && !isAddress(b)
}

func submitHostIn(events []*schemas.Event) string {
	if len(events) == 0 {
		return ""
	}
	return events[0].SubmitHost
}

func livesOverlap(earlier, later *jobRecords) bool {
	var lastSeen schemas.Time
	for _, e := range slices.Concat(earlier.log, earlier.ads) {
		lastSeen = lastSeen.Max(e.EventTime)
	}
	switch {
	case fold.LaterBy(lastSeen, later.began(), sameEndSeconds):
		return true
	case len(earlier.log) == 0 || slices.ContainsFunc(earlier.log, endsJob) || slices.ContainsFunc(earlier.ads, isFinalAd):
		return false
	}
	// The earlier job has no end. Its later events, if it has any, were taken for the later job's.
	return !fold.LaterBy(later.began(), lastSeen, fold.SilenceSeconds) || goesOnAfterEnd(later.log)
}

func endsJob(e *schemas.Event) bool {
	return e.EventCode == codeTerminated || e.EventCode == codeAborted
}

func goesOnAfterEnd(log []*schemas.Event) bool {
	end := slices.IndexFunc(log, endsJob)
	return end >= 0 && slices.ContainsFunc(log[end:], func(e *schemas.Event) bool {
		isLife := e.EventCode == codeExecute || e.EventCode == codeImageSize || endsJob(e)
		return isLife && fold.LaterBy(e.EventTime, log[end].EventTime, sameEndSeconds)
	})
}

// hasForeignAds reports whether the ads that joined a logged job are of another host's job with that id.
func (j *jobRecords) hasForeignAds() bool {
	// A schedd's name need not be its host's, so the times must differ too.
	const lateSubmitSeconds = 60
	if len(j.log) == 0 || len(j.ads) == 0 || !fold.FarApart(j.began(), j.ads[0].SubmitTime, lateSubmitSeconds) ||
		!namesDiffer(submitHostIn(j.log), submitHostIn(j.ads)) {
		return false
	}
	start := j.ads[len(j.ads)-1].StartTime
	isAtStart := func(e *schemas.Event) bool { return fold.Within(e.EventTime, start, sameEndSeconds) }
	return start.Valid() && !slices.ContainsFunc(j.log, isAtStart)
}

// finalAdsDisagree takes a job's ads in order of time.
func finalAdsDisagree(ads []*schemas.Event) bool {
	var previous *schemas.Event
	for _, ad := range ads {
		if !isFinalAd(ad) {
			continue
		}
		if previous != nil && fold.EndsDisagree(previous, ad) {
			return true
		}
		previous = ad
	}
	return false
}
