package slurm

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// findMissing tells of the attempts that the records prove and do not show.
// startless is how many are known only by their run time.
func (j *jobFolder) findMissing(startless int64, hasRestarts bool) fold.Signs {
	signs := fold.Signs{CountedStarts: int64(len(j.attempts)) + startless, StartlessAttempts: startless}
	var unseen int64
	if hasRestarts {
		unseen, signs.MissingUntil = j.unseenRestarts(signs.CountedStarts)
	}
	if j.firstPartUntil.Valid() {
		unseen, signs.MissingUntil = max(unseen, 1), signs.MissingUntil.Max(j.firstPartUntil)
	}
	signs.CountedStarts += unseen
	if startless == 0 && j.records[0].phase == 0 {
		signs.MissingUntil = signs.MissingUntil.Max(j.endBeforeFirstStart())
	}
	return signs
}

// unseenRestarts returns how many more attempts Restarts counts than are known, and when the
// last of them had ended. A record with a start and Restarts=2 proves three.
func (j *jobFolder) unseenRestarts(known int64) (count int64, until schemas.Time) {
	// Slurm also counts the requeue of a job that was cancelled while it waited.
	neverRan := j.submissionsThat(endedWaiting)
	startless := j.submissionsThat(func(r phasedRecord) bool { return r.isOfWait() && isStartless(r.Event) })
	var mostBefore int64
	for _, r := range j.records {
		if isStep(r.Event) || !r.RestartCount.Valid() {
			continue
		}
		starts := r.RestartCount.Value() - countBefore(neverRan, r.SubmitTime)
		// These came before the record, and no record shows them.
		before := starts - int64(r.attemptsBefore()) - countBefore(startless, r.SubmitTime)
		// A requeue resets the submit time, so the attempts before it had ended by then.
		requeued := cmp.Or(r.SubmitTime, r.StartTime, r.EventTime)
		if before > mostBefore || before == mostBefore && requeued.Before(until) {
			mostBefore, until = before, requeued
		}
		if r.StartTime.Valid() || isStartless(r.Event) {
			starts++
		}
		count = max(count, starts-known)
	}
	if count == 0 {
		return 0, schemas.Time{}
	}
	return count, until
}

// endedWaiting reports whether a record is the last of a submission that never got nodes.
func endedWaiting(r phasedRecord) bool {
	return !isStep(r.Event) && isFinal(r.Event) && showsWait(r.Event)
}

// submissionsThat returns the submit times of the matching records, sorted and each once.
func (j *jobFolder) submissionsThat(matches func(phasedRecord) bool) (times []schemas.Time) {
	for _, r := range j.records {
		if r.SubmitTime.Valid() && matches(r) {
			times = append(times, r.SubmitTime)
		}
	}
	slices.SortFunc(times, schemas.Time.Compare)
	return slices.Compact(times)
}

func countBefore(sorted []schemas.Time, t schemas.Time) int64 {
	count, _ := slices.BinarySearchFunc(sorted, t, schemas.Time.Compare)
	return int64(count)
}

// endBeforeFirstStart returns when the controller ended an attempt that began before its log does, or NULL.
func (j *jobFolder) endBeforeFirstStart() schemas.Time {
	waiting, _ := cutPhase(j.records, 0)
	ending := readLines(waiting.lines).ending
	if ending == nil || !provesStart(ending) || slices.ContainsFunc(waiting.records, endedWaiting) {
		return schemas.Time{}
	}
	return ending.EventTime
}
