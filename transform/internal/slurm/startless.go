package slurm

import (
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// A dump may say how long a job ran and not when it started. Such a record joins
// an attempt that another format dates. Otherwise its time counts for the job, but
// makes no attempt, since an attempt's start would have to be made up.

func isStartless(e *schemas.Event) bool {
	return e.ElapsedSeconds.Value() > 0 && !e.StartTime.Valid() && !isStep(e)
}

// attemptOfSubmission finds the attempt that followed a submission, if it is on record.
func (j *jobFolder) attemptOfSubmission(submitted schemas.Time) (index int, found bool) {
	index = sort.Search(len(j.attempts), func(i int) bool {
		return !fold.InLaterSecond(submitted, j.attempts[i].firstStart)
	})
	if !submitted.Valid() || index == len(j.attempts) {
		return index, false
	}
	return index, !fold.LaterBy(j.attempts[index].submitted, submitted, fold.SameMomentSeconds)
}

// addStartless adds to the job the time of the startless records that no attempt
// has taken, the best of each submission. It returns how many attempts they tell of.
func (j *jobFolder) addStartless(out *fold.Output) (attempts int64) {
	job := &out.Job
	var records []phasedRecord
	for _, r := range j.records {
		if r.isOfWait() && isStartless(r.Event) {
			records = append(records, r)
		}
	}
	if records == nil {
		return 0
	}
	slices.SortStableFunc(records, func(a, b phasedRecord) int { return a.SubmitTime.Compare(b.SubmitTime) })
	var cpuSeconds, energyJoules, partsSeconds schemas.Float
	for len(records) > 0 {
		var same []phasedRecord
		same, records = fold.CutSeries(records, isSameStartless)
		var size fold.Allocation
		for _, r := range same {
			size.Update(j.allocationIn(r.Event))
		}
		best := same[len(same)-1]
		seconds := best.ElapsedSeconds
		if sinceResize := fold.Span(best.SubmitTime, best.EndTime); partsSeconds.Valid() && sinceResize.Valid() {
			// In some releases a later part's run time includes the earlier parts.
			seconds = schemas.FloatOf(min(seconds.Value(), sinceResize.Value()))
		}
		isOpenInSacct := best.RecordKind == schemas.KindSacct && fold.IsExecuting(best.State) && !best.EndTime.Valid()
		if isOpenInSacct && isFarPast(seconds, job.TimeLimitSeconds) {
			seconds = job.TimeLimitSeconds
			out.Doubt(schemas.DoubtRunaway)
		}
		fold.AddTime(job, seconds, size)
		cpuSeconds = cpuSeconds.Add(best.CPUSeconds)
		energyJoules = energyJoules.Add(best.EnergyJoules)
		partsSeconds = partsSeconds.Add(seconds)
		if best.EventCode == wordResizing && len(records) > 0 {
			continue
		}
		j.endStartless(job, best, partsSeconds)
		attempts, partsSeconds = attempts+1, schemas.Float{}
	}
	job.EnergyJoules = job.EnergyJoules.Add(energyJoules)
	if len(j.attempts) > 0 {
		job.CPUSeconds = job.CPUSeconds.Add(cpuSeconds)
		return attempts
	}
	job.CPUSeconds = job.CPUSeconds.Max(cpuSeconds)
	if job.CPUSeconds.Valid() && job.CoreSeconds.Valid() {
		job.CPUEfficiency = schemas.FloatOf(job.CPUSeconds.Value() / job.CoreSeconds.Value())
	}
	return attempts
}

// isSameStartless tells attempts apart by their submission, else by their end.
func isSameStartless(a, b phasedRecord) bool {
	return a.SubmitTime == b.SubmitTime && (a.SubmitTime.Valid() || a.EndTime == b.EndTime || !a.EndTime.Valid())
}

// endStartless gives the job the lost time, last run time and hosts of an attempt that has no row. r is its last record.
func (j *jobFolder) endStartless(job *schemas.Job, r phasedRecord, wallSeconds schemas.Float) {
	lostSeconds := fold.ZeroSeconds
	if fold.IsInterruption(fold.OutcomeOf(r.State)) {
		lostSeconds = wallSeconds
	}
	job.LostWallSeconds = job.LostWallSeconds.Add(lostSeconds)
	if r.phase > attemptPhase(len(j.attempts)-1) {
		job.LastWallSeconds = wallSeconds
		job.Hosts, _ = ExpandHosts(r.Host)
	}
}
