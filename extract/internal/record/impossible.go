package record

import (
	"slices"
	"strconv"

	"github.com/joblake/joblake/schemas"
)

const (
	// ImpossibleCount is the least count that cannot be true. It is Slurm's NO_VAL,
	// and what -2 becomes in 32 bits.
	ImpossibleCount = 4294967294

	// earlyStartSeconds allows for clocks and zones that are wrong.
	earlyStartSeconds = 24 * 60 * 60

	// earliestSeconds is 3 January 1970. Unix time 0, which stands for a time that was
	// never set, falls on the days before it if it is printed in one zone and read in another.
	earliestSeconds = 2 * 24 * 60 * 60
	// tooLateSeconds is 1 January 2200.
	tooLateSeconds = 7_258_118_400
)

// IsImpossibleTime reports whether a time is Unix time 0, earlier than that, or after 2199.
func IsImpossibleTime(t schemas.Time) bool {
	return t.Valid() && (t.UnixMicro() < earliestSeconds*1e6 || t.UnixMicro() >= tooLateSeconds*1e6)
}

// IsImpossibleStart reports whether a start is an impossible time, or over a day before the submission.
func IsImpossibleStart(start, submit schemas.Time) bool {
	return IsImpossibleTime(start) || start.Valid() && submit.UnixMicro()-start.UnixMicro() > earlyStartSeconds*1e6
}

// IsImpossibleRunTime reports whether a run time reaches back to an impossible
// start from the latest moment at which the job can have run.
func IsImpossibleRunTime(seconds schemas.Float, submit, until schemas.Time) bool {
	earliestStart := submit.AddSeconds(-earlyStartSeconds).Max(schemas.Unix(earliestSeconds))
	return seconds.Value() > until.Max(submit).SecondsSince(earliestStart).Value()
}

// DoubtImpossible marks an event whose record holds a value that cannot be true.
func DoubtImpossible(event *schemas.Event) {
	if at, found := slices.BinarySearch(event.Doubts, schemas.DoubtImpossibleValue); !found {
		event.Doubts = slices.Insert(slices.Clip(event.Doubts), at, schemas.DoubtImpossibleValue)
	}
}

// DropImpossible moves each value that cannot be true from its column to attrs,
// under the column's name, and marks the event. Every format's events pass through
// it. A parser that derives other values from one should test that itself first.
func DropImpossible(event *schemas.Event) {
	largest := max(event.RequestCPUs.Value(), event.RequestGPUs.Value(), event.RequestNodes.Value(),
		event.AllocCPUs.Value(), event.AllocGPUs.Value(), event.AllocNodes.Value(),
		event.TaskCount.Value(), event.StartCount.Value(), event.RestartCount.Value(), event.HoldCount.Value())
	if largest >= ImpossibleCount {
		dropCounts(event)
	}
	if IsImpossibleTime(event.SubmitTime) || IsImpossibleTime(event.EligibleTime) || IsImpossibleTime(event.EndTime) ||
		IsImpossibleTime(event.ResizeTime) || IsImpossibleTime(event.LastVacateTime) {
		dropTimes(event)
	}
	if IsImpossibleStart(event.FirstStartTime, event.SubmitTime) {
		keepAsText(event, "first_start_time", event.FirstStartTime.Unix())
		event.FirstStartTime = schemas.Time{}
	}
	if IsImpossibleStart(event.StartTime, event.SubmitTime) {
		dropStart(event)
	}
}

func dropCounts(event *schemas.Event) {
	for _, count := range [...]struct {
		column string
		value  *schemas.Int
	}{
		{"request_cpus", &event.RequestCPUs}, {"request_gpus", &event.RequestGPUs}, {"request_nodes", &event.RequestNodes},
		{"alloc_cpus", &event.AllocCPUs}, {"alloc_gpus", &event.AllocGPUs}, {"alloc_nodes", &event.AllocNodes},
		{"task_count", &event.TaskCount}, {"start_count", &event.StartCount},
		{"restart_count", &event.RestartCount}, {"hold_count", &event.HoldCount},
	} {
		if count.value.Value() >= ImpossibleCount {
			keepAsText(event, count.column, count.value.Value())
			*count.value = schemas.Int{}
		}
	}
}

func dropTimes(event *schemas.Event) {
	for _, moment := range [...]struct {
		column string
		value  *schemas.Time
	}{
		{"submit_time", &event.SubmitTime}, {"eligible_time", &event.EligibleTime}, {"end_time", &event.EndTime},
		{"resize_time", &event.ResizeTime}, {"last_vacate_time", &event.LastVacateTime},
	} {
		if IsImpossibleTime(*moment.value) {
			keepAsText(event, moment.column, moment.value.Unix())
			*moment.value = schemas.Time{}
		}
	}
}

// DropImpossibleAmount treats an amount that Slurm keeps in 32 bits as [DropImpossible] does a count.
func DropImpossibleAmount(event *schemas.Event, column string, amount *schemas.Float) {
	if amount.Value() >= ImpossibleCount {
		keepAsText(event, column, int64(amount.Value()))
		*amount = schemas.Float{}
	}
}

// dropStart also drops the durations that the scheduler counted from that start.
func dropStart(event *schemas.Event) {
	keepAsText(event, "start_time", event.StartTime.Unix())
	event.StartTime, event.EventTime = schemas.Time{}, event.EventTime.Max(event.SubmitTime)
	for _, duration := range [...]struct {
		column  string
		seconds *schemas.Float
	}{{"elapsed_seconds", &event.ElapsedSeconds}, {"total_wall_seconds", &event.TotalWallSeconds}} {
		if IsImpossibleRunTime(*duration.seconds, event.SubmitTime, event.EventTime) {
			keepAsText(event, duration.column, int64(duration.seconds.Value()))
			*duration.seconds = schemas.Float{}
		}
	}
}

func keepAsText(event *schemas.Event, column string, value int64) {
	event.Attrs = append(event.Attrs, schemas.Attr{Key: column, Value: strconv.FormatInt(value, 10)})
	DoubtImpossible(event)
}
