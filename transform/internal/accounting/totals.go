package accounting

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Part is a stretch of an attempt that ends with a change of its size.
type Part struct {
	Until schemas.Time
	Size  fold.Allocation
}

// Resize bills the earlier parts of an attempt, which are in order, each at its own size,
// and the rest at the attempt's. The attempt has its end and its suspension, which all parts share.
func (j *Job) Resize(index int, earlier []Part) {
	attempt := &j.Attempts[index]
	fold.Measure(attempt, j.Job.LastEventTime)
	spanSeconds := attempt.WallSeconds.Add(attempt.SuspendedSeconds).Value()
	if len(earlier) == 0 || attempt.WallSeconds.Value() == 0 {
		return
	}
	last := Part{
		Until: attempt.StartTime.AddSeconds(spanSeconds),
		Size:  fold.Allocation{CPUs: attempt.AllocCPUs, GPUs: attempt.AllocGPUs, Nodes: attempt.AllocNodes},
	}
	from := attempt.StartTime
	for _, part := range append(earlier, last) {
		until := part.Until.Max(from).Min(last.Until)
		seconds := schemas.FloatOf(fold.Span(from, until).Value() * attempt.WallSeconds.Value() / spanSeconds)
		attempt.CoreSeconds = attempt.CoreSeconds.Add(fold.Times(seconds, part.Size.CPUs))
		attempt.GPUSeconds = attempt.GPUSeconds.Add(fold.Times(seconds, part.Size.GPUs))
		attempt.NodeSeconds = attempt.NodeSeconds.Add(fold.Times(seconds, part.Size.Nodes))
		from = until
	}
}

// AddHosts lists the other hosts by name, after the first ones.
func AddHosts(first, others []string) []string {
	others = slices.DeleteFunc(others, func(host string) bool { return host == "" || slices.Contains(first, host) })
	slices.Sort(others)
	return append(first, slices.Compact(others)...)
}

// Finish adds up the attempts, and emits the job.
func (j *Job) Finish() {
	job := &j.Job
	for i := range j.Attempts {
		j.measure(i)
	}
	signs := fold.Signs{HasSeveralPeaks: j.HasSeveralPeaks}
	if job.RestartCount.Valid() && (len(j.runs) > 0 || j.mayHaveRun) {
		signs.CountedStarts = job.RestartCount.Value() + 1
	}
	var given fold.Allocation
	undated := j.startless != nil && statesUsage(j.startless)
	if undated {
		given = fold.AllocationIn(j.startless)
	}
	if j.untimedUntil.Valid() && !j.ranAt(j.untimedUntil) {
		signs.MissingUntil = j.untimedUntil
	}
	if undated || signs.MissingUntil.Valid() {
		signs.CountedStarts = max(signs.CountedStarts, int64(len(j.runs))+1)
	}
	fold.AddUp(&j.Result, given)
	switch {
	case len(j.runs) > 0:
		j.rateCarriedCPUTime()
	case undated:
		// The stated usage still counts, though it makes no attempt.
		fold.AddTime(job, j.startless.ElapsedSeconds, given)
		job.CPUSeconds, job.PeakMemoryBytes = j.startless.CPUSeconds, j.startless.MemoryBytes
	case !j.mayHaveRun:
		fold.NeverRan(job)
		job.CPUSeconds = schemas.Float{}
	}
	j.Output.Finish(signs, j.eventsOfJob < j.eventsOfID)
}

func statesUsage(e *schemas.Event) bool {
	return !NeverRan(e) && (e.ElapsedSeconds.Valid() || e.CPUSeconds.Valid())
}

func (j *Job) measure(index int) {
	attempt, closer := &j.Attempts[index], j.runs[index].closer
	fold.Measure(attempt, j.Job.LastEventTime)
	if closer == nil || !isReport(closer) {
		return
	}
	// A report's run time may be some minutes over its dates, but a change of clocks is half an hour or more.
	const leastChangeSeconds = 29 * 60
	if closer.ElapsedSeconds.Value()-attempt.WallSeconds.Value() >= leastChangeSeconds {
		fold.TrustRunTime(attempt, closer, j.Output)
	}
}

// ranAt reports whether a moment is within one of the job's attempts.
func (j *Job) ranAt(moment schemas.Time) bool {
	return slices.ContainsFunc(j.Attempts, func(attempt schemas.Attempt) bool {
		return attempt.StartTime.Before(moment) && !fold.LaterBy(moment, attempt.EndTime, fold.SameMomentSeconds)
	})
}

// CarryCPUTime says that an attempt states no CPU time because a later one includes it.
func (j *Job) CarryCPUTime(index int) { j.carried = append(j.carried, index) }

// rateCarriedCPUTime sets the CPU time against all the attempts that it was used in.
func (j *Job) rateCarriedCPUTime() {
	if len(j.carried) == 0 {
		return
	}
	var cpuSeconds, coreSeconds float64
	for i := range j.Attempts {
		if attempt := &j.Attempts[i]; attempt.CPUSeconds.Valid() || slices.Contains(j.carried, i) {
			cpuSeconds += attempt.CPUSeconds.Value()
			coreSeconds += attempt.CoreSeconds.Value()
		}
	}
	j.Job.CPUEfficiency = schemas.FloatOf(cpuSeconds / coreSeconds)
}
