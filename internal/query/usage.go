package query

import (
	"iter"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Usage is the figures of a row of the view usage_daily, in seconds.
type Usage struct {
	WallSeconds, CoreSeconds, GPUSeconds, NodeSeconds, BillingSeconds, LostCoreSeconds schemas.Float
}

// Add adds other to u. A figure stays unknown only if both are.
func (u *Usage) Add(other Usage) {
	u.WallSeconds = u.WallSeconds.Add(other.WallSeconds)
	u.CoreSeconds = u.CoreSeconds.Add(other.CoreSeconds)
	u.GPUSeconds = u.GPUSeconds.Add(other.GPUSeconds)
	u.NodeSeconds = u.NodeSeconds.Add(other.NodeSeconds)
	u.BillingSeconds = u.BillingSeconds.Add(other.BillingSeconds)
	u.LostCoreSeconds = u.LostCoreSeconds.Add(other.LostCoreSeconds)
}

func (u Usage) times(share float64) Usage {
	if share == 1 {
		return u
	}
	return Usage{
		Scaled(u.WallSeconds, share), Scaled(u.CoreSeconds, share), Scaled(u.GPUSeconds, share),
		Scaled(u.NodeSeconds, share), Scaled(u.BillingSeconds, share), Scaled(u.LostCoreSeconds, share),
	}
}

// Scaled multiplies a value, and leaves an unknown one unknown.
func Scaled(value schemas.Float, factor float64) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() * factor)
}

// product is unknown if either factor is.
func product(a, b schemas.Float) schemas.Float {
	if !b.Valid() {
		return b
	}
	return Scaled(a, b.Value())
}

func floatOf(n schemas.Int) schemas.Float {
	if !n.Valid() {
		return schemas.Float{}
	}
	return schemas.FloatOf(float64(n.Value()))
}

// Span is usage that is spread evenly from Start to End.
type Span struct {
	Usage
	Start, End schemas.Time
}

// attemptColumns are those that [FillAttempt] and [spanOf] need, with the key.
var attemptColumns = []string{
	"job_key", "start_time", "end_time", "wall_seconds", "cpu_seconds", "core_seconds", "gpu_seconds",
	"node_seconds", "billing_seconds", "lost_seconds", "alloc_nodes", "billing", "lost", "suspended_seconds",
}

// spanOf returns what an attempt used, and when. An attempt without an end lasts until
// its job's last event, which is in sums, or a runaway as long as it counts.
// Only a job that needs no join has no sums.
func spanOf(attempt *schemas.Attempt, sums *attemptSums) Span {
	span := Span{Usage: usageOf(attempt), Start: attempt.StartTime, End: attempt.EndTime}
	if sums != nil && !span.End.Valid() {
		span.End = sums.lastEventTime
		if attempt.WallSeconds.Valid() {
			countedSeconds := attempt.WallSeconds.Value() + attempt.SuspendedSeconds.Value()
			span.End = span.End.Min(span.Start.AddSeconds(countedSeconds))
		}
	}
	return span
}

func usageOf(attempt *schemas.Attempt) Usage {
	return Usage{
		WallSeconds:     attempt.WallSeconds,
		CoreSeconds:     attempt.CoreSeconds,
		GPUSeconds:      attempt.GPUSeconds,
		NodeSeconds:     attempt.NodeSeconds,
		BillingSeconds:  attempt.BillingSeconds,
		LostCoreSeconds: product(attempt.CoreSeconds, lostShare(attempt)),
	}
}

// lostShare is the part of an attempt's run time that was lost. Unlike a product
// with alloc_cpus, it holds for an attempt that was resized.
func lostShare(attempt *schemas.Attempt) schemas.Float {
	if attempt.LostSeconds.Value() == 0 {
		return attempt.LostSeconds
	}
	return schemas.FloatOf(attempt.LostSeconds.Value() / attempt.WallSeconds.Value())
}

// Splitter splits usage at the midnights of a period. It remembers those that it
// has found, so each goroutine needs its own.
type Splitter struct {
	period    Period
	midnights map[calendar.Day]schemas.Time

	// The day last asked for and its bounds. Neighbouring rows mostly share it.
	day              calendar.Day
	dayStart, dayEnd schemas.Time
}

// NewSplitter returns a splitter for period.
func NewSplitter(period Period) *Splitter {
	return &Splitter{period: period, midnights: map[calendar.Day]schemas.Time{}}
}

// Split yields each day of the period that span touches, with that day's share
// of the usage. A span of no length falls wholly on the day of its start.
func (s *Splitter) Split(span Span) iter.Seq2[calendar.Day, Usage] {
	end := span.End.Max(schemas.UnixMicro(span.Start.UnixMicro() + 1))
	micros := float64(end.UnixMicro() - span.Start.UnixMicro())
	return func(yield func(calendar.Day, Usage) bool) {
		from, until := span.Start.Max(s.period.from), end.Min(s.period.until)
		for from.Before(until) {
			day := s.dayOf(from)
			to := s.dayEnd.Min(until)
			if !yield(day, span.times(float64(to.UnixMicro()-from.UnixMicro())/micros)) {
				return
			}
			from = to
		}
	}
}

// ShareOf returns the part of the time from start to end that lies in the period.
func (s *Splitter) ShareOf(start, end schemas.Time) (share float64) {
	for _, part := range s.Split(Span{Usage{WallSeconds: schemas.FloatOf(1)}, start, end}) {
		share += part.WallSeconds.Value()
	}
	return share
}

func (s *Splitter) dayOf(t schemas.Time) calendar.Day {
	if t.Before(s.dayStart) || !t.Before(s.dayEnd) {
		s.day = s.period.DayOf(t)
		// Where clocks go back across midnight, the date before it comes round again.
		for !t.Before(s.midnight(s.day + 1)) {
			s.day++
		}
		s.dayStart, s.dayEnd = s.midnight(s.day), s.midnight(s.day+1)
	}
	return s.day
}

func (s *Splitter) midnight(d calendar.Day) schemas.Time {
	midnight, known := s.midnights[d]
	if !known {
		midnight = s.period.midnight(d)
		s.midnights[d] = midnight
	}
	return midnight
}
