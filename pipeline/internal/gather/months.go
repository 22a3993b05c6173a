package gather

import (
	"maps"
	"slices"
	"sync"

	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/update"
	"github.com/joblake/joblake/schemas"
)

// logUpdate is a log that was read. A run may commit its months one at a time,
// and the catalog of each commit must claim no more than that commit holds.
type logUpdate struct {
	// before is nil for a new log.
	before, log *catalog.Log
	// months is what log.Months will be in the end.
	months []catalog.Month
}

// pendingMonths returns what is held now, with each month that is going to
// change marked as pending.
func pendingMonths(held, final []catalog.Month) []catalog.Month {
	now := catalog.Log{Months: slices.Clone(held)}
	for _, target := range final {
		month := now.MonthOf(target.Month)
		month.Pending = target.Pending || *month != target || month.ProvisionalDays != 0
	}
	return now.Months
}

// Months returns the months of window in which the run has something to commit.
func (r *Result) Months(window calendar.Window) []calendar.Month {
	months := map[calendar.Month]bool{}
	for _, change := range r.updates {
		for _, month := range change.log.Months {
			if month.Pending && window.Holds(month.Month) {
				months[month.Month] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(months))
}

// Advance notes in the catalog that the months of window are being committed,
// and returns the old events that must make way.
func (r *Result) Advance(window calendar.Window) update.Withdrawal {
	withdrawal := update.Withdrawal{Describe: r.describer()}
	for _, change := range r.updates {
		for i := range change.log.Months {
			month := &change.log.Months[i]
			if !window.Holds(month.Month) {
				continue
			}
			for day := range month.Provisional() {
				withdrawal.Provisional(change.log.ID, day)
			}
			*month = change.months[i]
		}
		if old := change.before; r.replace && old != nil && old.Records > 0 {
			withdrawal.Log(old.ID, dayOf(old.FirstMicros), dayOf(old.LastMicros))
			for _, month := range old.Months {
				for day := range month.Provisional() {
					withdrawal.Provisional(old.ID, day)
				}
			}
		}
	}
	return withdrawal
}

func dayOf(unixMicros int64) calendar.Day { return calendar.DayOf(schemas.UnixMicro(unixMicros)) }

func (r *Result) describer() func(sourceID string) (format, path string) {
	byID := sync.OnceValue(func() map[string]*catalog.Log {
		logs := make(map[string]*catalog.Log, len(r.catalog.Logs))
		for _, log := range r.catalog.Logs {
			logs[log.ID] = log
		}
		return logs
	})
	return func(sourceID string) (format, path string) {
		if log := byID()[sourceID]; log != nil {
			return log.Format, log.Path
		}
		return "", ""
	}
}

// RejectingLogs returns the ids of the logs that were read and have or had rejects.
func (r *Result) RejectingLogs() map[string]bool {
	ids := map[string]bool{}
	for _, change := range r.updates {
		if change.log.Rejected > 0 || change.before != nil && change.before.Rejected > 0 {
			ids[change.log.ID] = true
		}
	}
	return ids
}
