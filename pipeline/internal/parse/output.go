package parse

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/spill"
)

// Output is what a run has parsed.
type Output struct {
	// Events are keyed by keys.OfEvent, and numbered with their [Pass], as are Capacity
	// and Rejects. The columns that name their log are left to Sources.
	Events, Capacity, Rejects []spill.Name
	Groups                    GroupIndex
	Sources                   Sources
	Changes                   catalog.Changes
	// Before holds the logs as they were before the run.
	Before *catalog.Index
	// SlurmClusters holds the names in the given logs, whether loaded or left out.
	SlurmClusters []string
	// MustSort says that each of those needs a cluster of its own. The output then has nothing else.
	MustSort bool
	// StaleRejects gives, by log, the line after which its old rejects are replaced.
	StaleRejects map[string]int64

	Counts
	// Each member of a bundle counts as a file.
	Loaded, Unchanged, Skipped int
	Failures                   []Failure
	SkippedExample             Failure
	BytesRead                  int64
	// ReadAgain counts the loaded logs that an older reader had loaded.
	ReadAgain int
	// YearsGuessed counts the loaded logs whose year came from a modification time.
	YearsGuessed int
	// Zones counts the loaded logs that have local times, by zone.
	Zones map[string]int
	// RejectPaths names the logs that have new rejects.
	RejectPaths []string
}

// Counts is what a run found in the logs that it parsed.
type Counts struct {
	// Records counts those that were new in their log and were taken in.
	Records int64
	// CapacityRecords counts those for the table capacity, which are not among them.
	CapacityRecords int64
	// Rejected counts the rejects that no earlier run has reported.
	Rejected int64
	// FirstRejectLine is the line of the first of those.
	FirstRejectLine int64
	// LeftOut counts the new records of other months, pruned months and other Slurm clusters.
	// RanInWindow counts those of them that are of jobs which ran in the chosen months.
	LeftOut, RanInWindow int64
}

// add adds the counts of what follows.
func (c *Counts) add(other Counts) {
	c.Records += other.Records
	c.CapacityRecords += other.CapacityRecords
	c.Rejected += other.Rejected
	c.FirstRejectLine = cmp.Or(c.FirstRejectLine, other.FirstRejectLine)
	c.LeftOut += other.LeftOut
	c.RanInWindow += other.RanInWindow
}

// Failure is a file that could not be loaded, or not all of it.
type Failure struct{ Path, Reason string }

// Unload has the known logs with these ids leave the lake, whatever was parsed of them.
func (o *Output) Unload(ids map[string]bool) {
	for _, passes := range o.Sources {
		for i, source := range passes {
			if ids[source.ID] {
				passes[i] = Source{}
			}
		}
	}
	o.Changes = slices.DeleteFunc(o.Changes, func(change catalog.Change) bool { return ids[change.Log.ID] })
	for id := range ids {
		o.Changes.Add(catalog.Change{
			Before: o.Before.WithID(id), Log: &catalog.Log{ID: id}, Window: calendar.Always, Replaces: true, Unloads: true,
		})
		o.StaleRejects[id] = 0
	}
}
