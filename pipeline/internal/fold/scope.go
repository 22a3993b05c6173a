package fold

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// direction is the way in which links are followed.
type direction bool

const (
	toRawNumbers direction = true
	toJobNumbers direction = false
)

// findScope returns the groups whose jobs may have changed, and the groups whose
// events are needed to fold those jobs.
//
// A Slurm task has a raw number besides its array's, and raw numbers are reused,
// so links can chain all of a cluster's history together. But a job depends only
// on events that are a few links away, and so only a few are followed.
func findScope(ctx context.Context, runner task.Runner, in Input) (refolded, needed keys.Set, err error) {
	if in.All || len(in.Merged.Unmerged) == 0 {
		return keys.All, keys.All, nil
	}
	// A touched event may join any raw number of its array, and so change where
	// the jobs of other arrays that had this raw number begin and end.
	refolded, err = follow(ctx, runner, in.Merged, in.Merged.Touched, toRawNumbers, toJobNumbers)
	if err != nil {
		return nil, nil, err
	}
	// Those jobs are made of all events of their raw numbers, under whatever id.
	// They share the submission of each array named there, which is in turn made of
	// all events of that array's own raw number.
	needed, err = follow(ctx, runner, in.Merged, refolded, toRawNumbers, toJobNumbers, toJobNumbers)
	return refolded, needed, err
}

// follow adds to a set the numbers that it is linked to, once for each direction.
func follow(ctx context.Context, runner task.Runner, merged *merge.Output, set keys.Set, directions ...direction) (keys.Set, error) {
	for i, way := range directions {
		groups, err := layout.OldRowGroups(schemas.Events.Table, merged.Unmerged, set.JobRanges())
		if err != nil {
			return nil, err
		}
		var tasks []linkTask
		for _, group := range groups {
			tasks = append(tasks, linkTask{From: set, Direction: way, RowGroup: group})
		}
		for _, links := range merged.Links {
			if links != "" {
				tasks = append(tasks, linkTask{From: set, Direction: way, Links: links})
			}
		}
		results, err := task.Wave(ctx, runner, tasks)
		if err != nil {
			return nil, err
		}
		sets, hasLinks := []keys.Set{set}, false
		for _, result := range results {
			sets, hasLinks = append(sets, result.Found), hasLinks || result.HasLinks
		}
		if i == 0 && !hasLinks {
			break
		}
		set = keys.Union(sets...)
	}
	return set, nil
}

// linkTask follows the links in a spill file of links, or else in a row group of events.
type linkTask struct {
	From      keys.Set
	Direction direction
	Links     spill.Name
	RowGroup  layout.OldRowGroup
}

type linkResult struct {
	Found keys.Set
	// HasLinks says that a link meets the set, in either direction.
	HasLinks bool
}

var linkColumns = []string{"scheduler", "job_id", "job_number", "raw_job_number"}

func (t linkTask) Do(ctx context.Context, worker *task.Worker) (result linkResult, err error) {
	var found keys.Builder
	err = t.eachLink(ctx, worker, func(group transform.Group, rawNumber int64) {
		own, raw := keys.Number(group, group.Number), keys.Number(group, rawNumber)
		hasOwn, hasRaw := t.From.Holds(own.From), t.From.Holds(raw.From)
		result.HasLinks = result.HasLinks || hasOwn || hasRaw
		switch {
		case t.Direction == toRawNumbers && hasOwn && !hasRaw:
			found.Add(raw)
		case t.Direction == toJobNumbers && hasRaw && !hasOwn:
			found.Add(own)
		}
	})
	result.Found = found.Set()
	return result, err
}

func (t linkTask) eachLink(ctx context.Context, worker *task.Worker, visit func(group transform.Group, rawNumber int64)) error {
	if t.Links != "" {
		links, err := worker.Spills.Open(t.Links)
		if err != nil {
			return err
		}
		return worker.Loader.Scan(links, spill.Everything, func(link spill.Entry) { visit(keys.Group(link.Key), int64(link.Tag)) })
	}
	var event schemas.Event
	return t.RowGroup.Scan(ctx, schemas.Events.Table, load.Query{Columns: linkColumns, JobRanges: t.From.JobRanges()}, func(row schemas.Row) error {
		schemas.Events.Unpack(row, &event)
		rawNumber, ok := transform.Link(&event)
		if !ok {
			return nil
		}
		group, err := transform.GroupOf(event.Scheduler, event.JobID, event.JobNumber)
		if err == nil {
			visit(group, rawNumber)
		}
		return err
	})
}
