package catalog

import (
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
)

// Change is a log that a run has parsed. The run may commit its months one at a
// time, and the catalog of each commit must claim no more than that commit
// holds. So the log's changed months are pending until [Changes.MarkHeld].
type Change struct {
	// Before is nil for a new log.
	Before, Log *Log
	// Window holds the months of it that the run loads.
	Window calendar.Window
	// WasRead is false for a log that is only unloaded, or rid of what a cut left behind.
	WasRead bool
	// Replaces says that in those months its new events take the place of its old ones.
	Replaces bool
	// Unloads says that it has no new ones, and that those of pruned months go too.
	Unloads bool
	// finalMonths is what Log.Months will be in the end.
	finalMonths []Holding
}

// IsShift reports whether a known log was read in another zone or year than before.
func (c Change) IsShift() bool {
	old, now := c.Before, c.Log
	return old != nil && (old.AssumesZone() && now.AssumesZone() && old.Zone != now.Zone || old.AssumesYear() && old.Year != now.Year)
}

// Add takes a change whose log is as it will be once all is committed, and sets
// the log's months back to what the lake has of it now.
func (c *Changes) Add(change Change) {
	log, held := change.Log, []Holding(nil)
	if change.Before != nil && !change.Replaces {
		held = change.Before.Months
	}
	change.finalMonths = log.Months
	log.Months = slices.Clone(held)
	for _, final := range change.finalMonths {
		month := log.HoldingOf(final.Month)
		month.Pending = final.Pending || *month != final || month.ProvisionalDays != 0
		month.Include(final.FirstUnix, final.LastUnix)
	}
	*c = append(*c, change)
}

// Changes is all logs that a run has parsed.
type Changes []Change

// PendingMonths returns the months in which there is something to commit.
func (c Changes) PendingMonths() []calendar.Month {
	months := map[calendar.Month]bool{}
	for _, change := range c {
		for _, month := range change.Log.Months {
			if month.Pending && change.Window.Holds(month.Month) {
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

// AnyReplaces reports whether any log's old events are replaced.
func (c Changes) AnyReplaces() bool {
	return slices.ContainsFunc(c, func(change Change) bool { return change.Replaces })
}
