package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// compare returns the copies that lose to other logs' copies of their records,
// and notes in the catalog which logs have lost. It refuses a run that would
// leave a record in two zones or, without force, replace only part of a job.
func (c *cluster) compare(ctx context.Context, parsed *parse.Output, request plan.Request, force bool) (removals []spill.Name, err error) {
	if request.Replace && !force {
		if err := c.checkShiftedLogs(parsed.Changes); err != nil {
			return nil, err
		}
	}
	if request.Replace {
		letGivenLogsWin(parsed.Changes)
	}
	comparison := merge.Comparison{
		Files: c.Files(schemas.Events.Table), Parsed: parsed, Logs: c.catalog.Index(), Request: request,
		Withdrawal: merge.NewWithdrawal(c.catalog, parsed.Changes, calendar.Always), Sizes: c.sizes,
	}
	overruling, err := merge.Compare(ctx, c.runner, comparison)
	if err != nil {
		return nil, err
	}
	defer c.runner.Spills.Remove(overruling.NewEvents...)
	if request.Replace && !force {
		overlapping, err := merge.OverlappingLogs(ctx, c.runner, comparison, overruling, c.Files(schemas.Jobs.Table))
		if err != nil {
			return nil, err
		}
		if len(overlapping) > 0 {
			return nil, overlapError(overlapping, comparison.Logs)
		}
	}
	c.catalog.Overrule(overruling.Winners)
	return slices.DeleteFunc(overruling.Removals, func(name spill.Name) bool { return name == "" }), nil
}

// checkShiftedLogs returns an error if a log with records in the pruned months is read
// in another zone or year. Those records would not move with the later ones of their jobs.
func (c *cluster) checkShiftedLogs(changes catalog.Changes) error {
	for _, change := range changes {
		old, now := change.Before, change.Log
		if old == nil || old.Records == 0 || !c.rules.IsPruned(schemas.UnixMicro(old.FirstMicros)) {
			continue
		}
		if old.AssumesZone() && now.AssumesZone() && old.Zone != now.Zone || old.AssumesYear() && old.Year != now.Year {
			return fmt.Errorf("nothing was replaced, because %s has records in pruned months, which cannot move to another zone or year, "+
				"so jobs that reach across the first month's beginning would get wrong hours; add --force to accept that", now.Path)
		}
	}
	return nil
}

// letGivenLogsWin undoes the given logs' losses to logs that are not given. Among
// themselves they keep their order, so that loading a whole archive afresh does
// not undo an earlier correction.
func letGivenLogsWin(given catalog.Changes) {
	isGiven := map[string]bool{}
	for _, change := range given {
		isGiven[change.Log.ID] = change.Replaces
	}
	for _, change := range given {
		if log := change.Log; change.Replaces {
			log.OverruledBy = slices.DeleteFunc(slices.Clone(log.OverruledBy), func(id string) bool { return !isGiven[id] })
		}
	}
}

func overlapError(sourceIDs []string, known *catalog.Index) error {
	for i, id := range sourceIDs {
		if log := known.WithID(id); log != nil {
			sourceIDs[i] = log.Path
		}
	}
	slices.Sort(sourceIDs)
	return fmt.Errorf("nothing was replaced, because the same jobs also have other records in %s; give those logs too, or add --force",
		listSome(slices.Compact(sourceIDs)))
}
