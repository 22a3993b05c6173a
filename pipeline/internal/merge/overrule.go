package merge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/plan"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Comparison says which new events to compare with the stored ones, record by record.
type Comparison struct {
	Files  []load.File
	Parsed *parse.Output
	// Logs holds the logs as they are after parsing.
	Logs       *catalog.Index
	Request    plan.Request
	Withdrawal Withdrawal
	Sizes      task.Sizes
}

// Overruling is the copies that lose to another log's copy of the same record.
// In a replacement every stored copy loses to a given log's, and from then on
// the losing log's copies lose again whenever it is read.
type Overruling struct {
	// Removals holds the copies that lose, as [Input.Events] takes them.
	Removals []spill.Name
	// Winners gives, for each log that has lost for the first time, those that it lost to.
	Winners map[string][]string
	// NewEvents holds the ids and times of the new events, by group.
	NewEvents []spill.Name
}

// ZoneError is returned if the lake would hold one record twice, read in two zones.
type ZoneError struct {
	JobID        string
	Paths, Zones [2]string
}

func (e *ZoneError) Error() string {
	return fmt.Sprintf("nothing was loaded, because a record of job %s was read in the zone %s from %s, and again in %s from %s, "+
		"which would count it twice; give the right zone with --timezone, and if the lake has the wrong one, add --replace for all months",
		e.JobID, e.Zones[0], e.Paths[0], e.Zones[1], e.Paths[1])
}

// isNeeded is false for the usual cluster, whose logs are in one zone and were never overruled.
func (c Comparison) isNeeded() bool {
	zones, involved := map[string]bool{}, map[string]bool{}
	for _, log := range c.Logs.Logs {
		if log.AssumesZone() {
			zones[log.Zone] = true
		}
		for _, winner := range log.OverruledBy {
			involved[log.ID], involved[winner] = true, true
		}
	}
	return c.Request.Replace || slices.ContainsFunc(c.Parsed.Changes, func(change catalog.Change) bool {
		return involved[change.Log.ID] || len(zones) > 1 && change.Log.AssumesZone()
	})
}

// Compare finds the copies that are overruled. It fails with a [ZoneError] if a
// record would remain in two zones.
func Compare(ctx context.Context, runner task.Runner, c Comparison) (*Overruling, error) {
	out := &Overruling{Winners: map[string][]string{}}
	if !c.isNeeded() {
		return out, nil
	}
	stored, err := out.regroup(ctx, runner, c)
	if err != nil {
		return nil, err
	}
	defer runner.Spills.Remove(stored...)
	shared := &compareSettings{
		Events: slices.Concat(stored, out.NewEvents), Sources: c.Parsed.Sources, Before: c.Parsed.Before, After: c.Logs,
		Request: c.Request, Replaced: c.Withdrawal.Replaced, Sizes: c.Sizes,
	}
	events, err := runner.Spills.Open(shared.Events...)
	if err != nil {
		return nil, err
	}
	var tasks []compareTask
	for _, part := range events.Divide(spill.Everything, c.Sizes.RowGroupBytes/2) {
		tasks = append(tasks, compareTask{Settings: shared, Keys: part})
	}
	results, err := task.Wave(ctx, runner, tasks)
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.InTwoZones != nil {
			return nil, result.InTwoZones
		}
		out.Removals = append(out.Removals, result.Removals)
		for pair := range result.Losses {
			out.Winners[pair.Loser] = append(out.Winners[pair.Loser], pair.Winner)
		}
	}
	return out, nil
}

// regroup spills by group what is compared of the new events, and of the stored
// events of the same jobs. It returns the latter.
func (o *Overruling) regroup(ctx context.Context, runner task.Runner, c Comparison) ([]spill.Name, error) {
	var newTasks []newEventsTask
	for _, name := range c.Parsed.Events {
		newTasks = append(newTasks, newEventsTask{Events: name, Sources: c.Parsed.Sources})
	}
	results, err := task.Wave(ctx, runner, newTasks)
	if err != nil {
		return nil, err
	}
	var sets []keys.Set
	for _, result := range results {
		o.NewEvents, sets = append(o.NewEvents, result.Events), append(sets, result.Groups)
	}
	groups := keys.Union(sets...)
	rowGroups, err := rowGroupsOf(schemas.Events.Table, c.Files, groups.JobRanges())
	if err != nil {
		return nil, err
	}
	storedTasks := make([]storedEventsTask, len(rowGroups))
	for i, rowGroup := range rowGroups {
		storedTasks[i] = storedEventsTask{RowGroup: rowGroup, Groups: groups}
	}
	return task.Wave(ctx, runner, storedTasks)
}

func rowGroupsOf(table *schemas.Table, files []load.File, jobRanges [][2]int64) ([]layout.OldRowGroup, error) {
	ranges, err := layout.Of(files)
	if err != nil {
		return nil, err
	}
	return layout.OldRowGroups(table, ranges.Ranges(), jobRanges)
}

// comparedColumns is what is read of stored events.
var comparedColumns = slices.Concat(transform.IdentityColumns, transform.FinalColumns, []string{"raw_job_id", "utc_offset_seconds", "source_id", "source_copies"})

type newEventsTask struct {
	Events  spill.Name
	Sources parse.Sources
}

type newEventsResult struct {
	Events spill.Name
	Groups keys.Set
}

func (t newEventsTask) Do(_ context.Context, worker *task.Worker) (newEventsResult, error) {
	set, err := worker.Spills.Open(t.Events)
	if err != nil {
		return newEventsResult{}, err
	}
	events := worker.Spills.NewWriter()
	var groups keys.Builder
	var whole, compared schemas.Event
	err = worker.Loader.Scan(set, spill.Everything, func(entry spill.Entry) {
		if t.Sources.Of(parse.Pass(entry.Tag)).ID == "" {
			return
		}
		schemas.Events.UnpackBefore(attrsColumn, entry.Row, &whole)
		compared = schemas.Event{
			Scheduler: whole.Scheduler, JobID: whole.JobID, RawJobID: whole.RawJobID, JobNumber: whole.JobNumber, StepID: whole.StepID,
			EventTime: whole.EventTime, RecordKind: whole.RecordKind, EventCode: whole.EventCode, EventSubtype: whole.EventSubtype,
			SubmitTime: whole.SubmitTime, StartTime: whole.StartTime, UTCOffsetSeconds: whole.UTCOffsetSeconds,
			EventType: whole.EventType, State: whole.State, EndTime: whole.EndTime,
		}
		key := entry.Key.WithoutBucket()
		spill.Pack(events, key, entry.Tag, schemas.Events, &compared)
		groups.Add(spill.Range{From: key, Until: key.Next()})
	})
	name, closeErr := events.Close()
	return newEventsResult{Events: name, Groups: groups.Set()}, cmp.Or(err, closeErr)
}

type storedEventsTask struct {
	RowGroup layout.OldRowGroup
	Groups   keys.Set
}

func (t storedEventsTask) Do(ctx context.Context, worker *task.Worker) (spill.Name, error) {
	events := worker.Spills.NewWriter()
	var event schemas.Event
	err := t.RowGroup.Scan(ctx, schemas.Events.Table, load.Query{Columns: comparedColumns, JobRanges: t.Groups.JobRanges()}, func(row schemas.Row) error {
		schemas.Events.UnpackBefore(attrsColumn, row, &event)
		key, err := keys.OfEvent(&event)
		if err == nil && t.Groups.Holds(key.WithoutBucket()) {
			events.Add(key.WithoutBucket(), 0, row)
		}
		return err
	})
	name, closeErr := events.Close()
	return name, cmp.Or(err, closeErr)
}
