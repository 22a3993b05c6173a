package slurm

import (
	"cmp"
	"slices"
	"sort"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// resize is a moment at which a running job changed its size.
type resize struct {
	at        schemas.Time
	authority int // of the format that gives the moment
}

// repeats reports whether two formats tell of the same resize.
func (r resize) repeats(other resize) bool {
	return r.authority != other.authority && fold.Within(r.at, other.at, fold.SameMomentSeconds)
}

// resizeIn returns the resize that a record ends or begins with, or NULL.
func resizeIn(e *schemas.Event) schemas.Time {
	if isEarlierPart(e) && !isStep(e) {
		return e.EndTime
	}
	return e.ResizeTime
}

// findResizes lists the job's resizes in order, each as its best format gives it.
func (j *jobFolder) findResizes(events []*schemas.Event) {
	var all []resize
	for _, e := range events {
		if at := resizeIn(e); at.Valid() {
			all = append(all, resize{at, kindAuthority(e)})
		}
	}
	slices.SortFunc(all, func(a, b resize) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.authority, b.authority)) })
	for _, next := range slices.Compact(all) {
		n := len(j.resizes)
		switch {
		case n == 0 || !next.repeats(j.resizes[n-1]):
			j.resizes = append(j.resizes, next)
		case next.authority > j.resizes[n-1].authority:
			j.resizes[n-1] = next
		}
	}
}

// resizesBefore counts the resizes in a second before t.
func resizesBefore(resizes []resize, t schemas.Time) int {
	return sort.Search(len(resizes), func(i int) bool { return !fold.InLaterSecond(t, resizes[i].at) })
}

// findResize returns the index of the resize that a format puts at t.
func findResize(resizes []resize, t schemas.Time) (index int, found bool) {
	next := resizesBefore(resizes, t)
	switch {
	case next < len(resizes) && resizes[next].at.Unix() == t.Unix():
		return next, true
	case next > 0 && fold.Within(resizes[next-1].at, t, fold.SameMomentSeconds):
		return next - 1, true
	default:
		return next, next < len(resizes) && fold.Within(resizes[next].at, t, fold.SameMomentSeconds)
	}
}

func (j *jobFolder) isResize(t schemas.Time) bool {
	if len(j.resizes) == 0 {
		return false
	}
	_, found := findResize(j.resizes, t)
	return found
}

// startsAtResize reports whether a record's start is that of a later part, and
// not of its attempt. The completion log gives even the first part such a start.
func (j *jobFolder) startsAtResize(e *schemas.Event) bool {
	switch {
	case len(j.resizes) == 0:
		return false
	case e.RecordKind == schemas.KindSacct && isEarlierPart(e) && !e.ResizeTime.Valid():
		return false
	case e.RecordKind == schemas.KindJobcomp && isEarlierPart(e) && !fold.InLaterSecond(e.EndTime, e.StartTime):
		return true
	}
	return (e.RecordKind == schemas.KindSacct || e.RecordKind == schemas.KindJobcomp) && j.isResize(e.StartTime)
}

// continuesAtResize reports whether e is a later part of the attempt, which it is
// unless the attempt has ended, or the job was submitted again since.
func (j *jobFolder) continuesAtResize(a *attemptOutline, e *schemas.Event) bool {
	return j.startsAtResize(e) && !fold.LaterBy(e.StartTime, a.ended, fold.SameMomentSeconds) &&
		(e.RecordKind == schemas.KindSacct || !fold.InLaterSecond(e.SubmitTime, a.firstStart))
}

// part is a stretch of an attempt between two resizes.
type part struct {
	size             fold.Allocation
	suspendedSeconds schemas.Float
	// accountedGPUs is what sacct says, 0 included.
	accountedGPUs schemas.Int
}

// resizedAttempt is what an attempt used, with each part at its own size.
type resizedAttempt struct {
	index                    int
	core, gpu, node, billing schemas.Float
}

// noteResizes gives a resized attempt the size of its last part, and notes its amounts.
func (j *jobFolder) noteResizes(index int, attempt *schemas.Attempt, p *phase, lines *lineSummary) {
	if len(j.resizes) == 0 || !attempt.WallSeconds.Valid() {
		return
	}
	spanSeconds := attempt.WallSeconds.Add(attempt.SuspendedSeconds).Value()
	end := cmp.Or(attempt.EndTime, attempt.StartTime.AddSeconds(spanSeconds))
	resizes := j.resizes[resizesBefore(j.resizes, attempt.StartTime):resizesBefore(j.resizes, end.AddSeconds(1))]
	if len(resizes) == 0 {
		return
	}
	parts := j.sizeParts(resizes, p, lines)
	zero := fold.ZeroSeconds
	total := resizedAttempt{index, zero, zero, zero, zero}
	from, remaining := attempt.StartTime, attempt.WallSeconds
	for i := range parts {
		seconds := remaining
		if i < len(resizes) {
			ran := fold.Less(fold.Span(from, resizes[i].at), parts[i].suspendedSeconds)
			seconds, from = schemas.FloatOf(min(ran.Value(), remaining.Value())), resizes[i].at
		}
		remaining = fold.Less(remaining, seconds)
		if !j.hasGPUs {
			parts[i].size.GPUs = attempt.AllocGPUs
		}
		if seconds.Value() > 0 {
			total.add(seconds, parts[i].size)
		}
	}
	j.resized = append(j.resized, total)

	last := parts[len(parts)-1].size
	fold.Update(&attempt.AllocCPUs, last.CPUs)
	fold.Update(&attempt.AllocGPUs, last.GPUs)
	fold.Update(&attempt.AllocNodes, last.Nodes)
}

// sizeParts sizes each part from the records that describe it, and from no others.
func (j *jobFolder) sizeParts(resizes []resize, p *phase, lines *lineSummary) []part {
	parts := make([]part, len(resizes)+1)
	describe := func(e *schemas.Event, index int) {
		part, given := &parts[index], j.allocationIn(e)
		if hosts, _ := ExpandHosts(e.Host); hosts != nil {
			fold.Fill(&given.Nodes, schemas.IntOf(int64(len(hosts))))
		}
		part.size.Update(given)
		if e.RecordKind == schemas.KindSacct {
			fold.Update(&part.accountedGPUs, e.AllocGPUs)
			fold.Update(&part.suspendedSeconds, e.SuspendedSeconds)
		}
	}
	if lines.start != nil {
		describe(lines.start, 0)
	}
	for _, line := range p.lines {
		if line.ResizeTime.Valid() {
			describe(line.Event, partDescribedBy(line.Event, resizes))
		}
	}
	for _, r := range p.records {
		describe(r.Event, partDescribedBy(r.Event, resizes))
	}
	// If sacct gives one part GPUs, it tracks them, so its 0 for another part is true.
	if slices.ContainsFunc(parts, func(p part) bool { return p.accountedGPUs.Value() > 0 }) {
		for i := range parts {
			fold.Fill(&parts[i].size.GPUs, parts[i].accountedGPUs)
		}
	}
	return parts
}

// partDescribedBy returns the index of the part whose size e states. A RESIZING row states the
// size before its resize, and a poll or line the size after.
func partDescribedBy(e *schemas.Event, resizes []resize) int {
	index, found := findResize(resizes, resizeIn(e))
	switch {
	case found && isEarlierPart(e):
		return index
	case found:
		return index + 1
	case isFinal(e):
		return len(resizes)
	default:
		return resizesBefore(resizes, e.EventTime)
	}
}

// add leaves an amount NULL for good once the size of one part is unknown.
func (r *resizedAttempt) add(seconds schemas.Float, size fold.Allocation) {
	sum := func(total *schemas.Float, amount schemas.Float) {
		if total.Valid() && amount.Valid() {
			*total = total.Add(amount)
		} else {
			*total = schemas.Float{}
		}
	}
	sum(&r.core, fold.Times(seconds, size.CPUs))
	sum(&r.gpu, fold.Times(seconds, size.GPUs))
	sum(&r.node, fold.Times(seconds, size.Nodes))
	sum(&r.billing, fold.Weighted(seconds, size.Billing))
}

// billResized replaces the amounts that AddUp took from each attempt's last size.
func (j *jobFolder) billResized(result *fold.Result) {
	if len(j.resized) == 0 {
		return
	}
	for _, r := range j.resized {
		attempt := &result.Attempts[r.index]
		attempt.CoreSeconds = r.core
		attempt.GPUSeconds = r.gpu
		attempt.NodeSeconds = r.node
		attempt.BillingSeconds = r.billing
	}
	fold.SumAmounts(result)
}

// earlierPartsSuspended returns the suspension that sacct's last row leaves out,
// since each of its rows has only its own.
func earlierPartsSuspended(p *phase) (seconds schemas.Float) {
	for _, r := range p.records {
		if r.RecordKind == schemas.KindSacct && isEarlierPart(r.Event) {
			seconds = seconds.Add(r.SuspendedSeconds)
		}
	}
	return seconds
}
