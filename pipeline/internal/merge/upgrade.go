package merge

import (
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// upgrade brings the events that an earlier release stored up to date, for the sake of
// those whose logs are gone.
type upgrade struct{ Logs *catalog.Index }

func (u *upgrade) apply(event *schemas.Event) {
	extract.FillFromAttrs(event)
	transform.Complete(event)
	var logs []*catalog.Log
	for _, id := range append(slices.Clip(event.SourceCopies), event.SourceID) {
		log := u.Logs.WithID(id)
		if log == nil {
			return // The sources table was lost.
		}
		logs = append(logs, log)
	}
	statesYear := func(log *catalog.Log) bool { return !log.AssumesYear() }
	if event.SourceYearFrom == "" && !slices.ContainsFunc(logs, statesYear) {
		event.SourceYearFrom = logs[0].YearSource
	}
	// Format 1 stored no offsets.
	needsNoOffset := func(log *catalog.Log) bool { return log.ReaderVersion > 1 || !log.AssumesZone() }
	if event.UTCOffsetSeconds.Valid() || slices.ContainsFunc(logs, needsNoOffset) {
		return
	}
	if zone := plan.LoadZone(logs[0].Zone); zone != nil {
		_, offsetSeconds := event.EventTime.Value().In(zone).Zone()
		event.UTCOffsetSeconds = schemas.IntOf(int64(offsetSeconds))
	}
}
