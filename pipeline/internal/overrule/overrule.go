// Package overrule is the step that lets one log's copy of a record take the place of
// another's. Under --replace, every stored copy loses to a given log's, and from then on
// the losing log's copies lose again whenever it is read. The step also refuses a record
// that would be in the lake twice, read in two zones.
//
// It comes before the merge, after which copies can no longer be told apart. A cluster
// whose logs are in one zone, and were never overruled, does not need it.
package overrule

import (
	"context"
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/gather"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// comparedColumns is what is read of events.
var comparedColumns = slices.Concat(transform.IdentityColumns, transform.FinalColumns,
	[]string{"raw_job_id", "utc_offset_seconds", "source_id", "source_copies"})

// Run returns a [spill.Removal] for each copy that loses, and notes in the catalog which
// logs have lost. Without request.Force, it refuses to replace only part of a job.
func Run(ctx context.Context, c *work.Cluster, parsed *parse.Output, request plan.Request) (removals []spill.Name, _ error) {
	if !request.Replace && !mayHaveRivals(c.Catalog, parsed.Changes) {
		return nil, nil
	}
	isGuarded := request.Replace && !request.Force
	if err := checkShiftedLogs(&c.Rules, parsed.Changes); err != nil && isGuarded {
		return nil, err
	}
	if request.Replace {
		if err := letGivenLogsWin(parsed); err != nil {
			return nil, err
		}
	}
	files, err := c.Layout(schemas.Events.Table)
	if err != nil {
		return nil, err
	}
	added, err := gather.Parsed(ctx, c.Runner, parsed, comparedColumns)
	if err != nil {
		return nil, err
	}
	defer c.Runner.Spills.Remove(added.Files...)
	stored, err := gather.Stored(ctx, c.Runner, files.Ranges(), added.Groups, comparedColumns)
	if err != nil {
		return nil, err
	}
	defer c.Runner.Spills.Remove(stored.Files...)

	withdrawal := c.Catalog.Withdrawal(parsed.Changes, calendar.Always)
	removals, winners, err := compareAll(ctx, c.Runner, &compareSettings{
		Events: slices.Concat(stored.Files, added.Files), Sources: parsed.Sources,
		Before: parsed.Before, After: c.Catalog.Index(), Request: request, Withdrawal: withdrawal,
	})
	if err == nil && isGuarded {
		err = checkOverlap(ctx, c, parsed, overlapSettings{Months: request.Window, Withdrawal: withdrawal, Added: added.Files, Removals: removals})
	}
	if err != nil {
		return nil, err
	}
	c.Catalog.Overrule(winners)
	return removals, nil
}

// mayHaveRivals reports whether a changed log has won or lost before, or has
// local times in a cluster that has them in several zones.
func mayHaveRivals(known *catalog.Catalog, changes catalog.Changes) bool {
	zones, hasRival := map[string]bool{}, map[string]bool{}
	for _, log := range known.Logs {
		if log.AssumesZone() {
			zones[log.Zone] = true
		}
		for _, winner := range log.OverruledBy {
			hasRival[log.ID], hasRival[winner] = true, true
		}
	}
	return slices.ContainsFunc(changes, func(change catalog.Change) bool {
		return hasRival[change.Log.ID] || len(zones) > 1 && change.Log.AssumesZone()
	})
}

// checkShiftedLogs returns an error if a log with records in the pruned months is read
// in another zone or year. Those records would not move with the later ones of their jobs.
func checkShiftedLogs(rules *policy.Rules, changes catalog.Changes) error {
	for _, change := range changes {
		if change.IsShift() && change.Before.Records > 0 && rules.IsPruned(schemas.UnixMicro(change.Before.FirstMicros)) {
			return fmt.Errorf("nothing was replaced, because %s has records in pruned months, which cannot move to another zone or year, "+
				"so jobs that reach across the first month's beginning would get wrong hours; add --force to accept that", change.Log.Path)
		}
	}
	return nil
}

// letGivenLogsWin undoes the given logs' losses to logs that are not given. Among
// themselves they keep their order, so that loading a whole archive afresh does
// not undo an earlier correction.
//
// A loss is known for all months together. So it cannot be undone in only some of those
// that both logs have, or reading them again would change the others.
func letGivenLogsWin(parsed *parse.Output) error {
	isGiven := map[string]bool{}
	for _, change := range parsed.Changes {
		isGiven[change.Log.ID] = change.Replaces
	}
	for _, change := range parsed.Changes {
		log := change.Log
		if !change.Replaces {
			continue
		}
		for _, id := range log.OverruledBy {
			if winner := parsed.Before.WithID(id); !isGiven[id] && winner != nil && shareMonthOutside(change.Window, change.Before, winner) {
				return fmt.Errorf("nothing was replaced, because %s has corrected %s, which cannot be taken back for only some months; "+
					"leave out --since, --from and --to, or give a log that has only those months", winner.Path, log.Path)
			}
		}
		log.OverruledBy = slices.DeleteFunc(slices.Clone(log.OverruledBy), func(id string) bool { return !isGiven[id] })
	}
	return nil
}

func shareMonthOutside(window calendar.Window, a, b *catalog.Log) bool {
	theirs := b.HeldMonths(calendar.Never)
	return slices.ContainsFunc(a.HeldMonths(calendar.Never), func(month calendar.Month) bool {
		return !window.Holds(month) && slices.Contains(theirs, month)
	})
}
