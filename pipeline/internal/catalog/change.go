package catalog

import (
	"maps"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/calendar"
)

// Change is a log that a run has parsed. The run may commit its months one at a
// time, and the catalog of each commit must claim no more than that commit
// holds. So the log's changed months are pending until [Changes.MarkHeld].
type Change struct {
	// Before is nil for a new log.
	Before, Log *Log
	// finalMonths is what Log.Months will be in the end.
	finalMonths []Month
}

// NewChange takes a log as it will be once all is committed, and sets its months
// back to held, which is what the lake has of it now.
func NewChange(before, log *Log, held []Month) Change {
	change := Change{Before: before, Log: log, finalMonths: log.Months}
	log.Months = slices.Clone(held)
	for _, final := range change.finalMonths {
		month := log.MonthOf(final.Month)
		month.Pending = final.Pending || *month != final || month.ProvisionalDays != 0
	}
	return change
}

// Changes is all logs that a run has parsed.
type Changes []Change

// PendingMonths returns the months of window in which there is something to commit.
func (c Changes) PendingMonths(window calendar.Window) []calendar.Month {
	months := map[calendar.Month]bool{}
	for _, change := range c {
		for _, month := range change.Log.Months {
			if month.Pending && window.Holds(month.Month) {
				months[month.Month] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(months))
}

// MarkHeld notes in the logs that the lake holds their months in window.
func (c Changes) MarkHeld(window calendar.Window) {
	for _, change := range c {
		for i, final := range change.finalMonths {
			if window.Holds(final.Month) {
				change.Log.Months[i] = final
			}
		}
	}
}
