package resolve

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
// A Slurm task has a raw number besides its array's: the record "123_4, raw id 130" links
// 123 to 130. Raw numbers are reused, so links can chain all of a cluster's history together.
// But a job depends only on events that are a few links away, and so only five are followed.
//
// That reads four columns of a few files, which is not worth a wait in a queue.
func findScope(ctx context.Context, runner task.Runner, merged *merge.Output) (refolded, needed keys.Set, err error) {
	// A touched event may join any raw number of its array, and so change where
	// the jobs of other arrays that had this raw number begin and end.
	refolded, err = follow(ctx, runner.Here(), merged, merged.Touched, toRawNumbers, toJobNumbers)
	if err != nil {
		return nil, nil, err
	}
	// Those jobs are made of all events of their raw numbers, under whatever id.
	// They share the submission of each array named there, which is in turn made of
	// all events of that array's own raw number.
	needed, err = follow(ctx, runner.Here(), merged, refolded, toRawNumbers, toJobNumbers, toJobNumbers)
	return refolded, needed, err
}

// follow adds to a set the numbers that it is linked to, once for each direction.
func follow(ctx context.Context, runner task.Runner, merged *merge.Output, set keys.Set, directions ...direction) (keys.Set, error) {
	for _, way := range directions {
		rowGroups, err := layout.OldRowGroups(schemas.Events.Table, merged.Unmerged, set)
		if err != nil {
			return nil, err
		}
		var sources []linkSource
		for _, rowGroup := range rowGroups {
			sources = append(sources, linkSource{Stored: rowGroup})
		}
		for _, links := range merged.Links {
			sources = append(sources, linkSource{Merged: links})
		}
		results, err := linkKind.Wave(ctx, runner, &linkSettings{From: set, Direction: way}, sources)
		if err != nil {
			return nil, err
		}
		sets, hasLinks := []keys.Set{set}, false
		for _, result := range results {
			sets = append(sets, result.Found)
			hasLinks = hasLinks || result.HasLinks
		}
		if !hasLinks {
			break
		}
		set = keys.Union(sets...)
	}
	return set, nil
}

type linkSettings struct {
	From      keys.Set
	Direction direction
}

// linkSource is a spill file of links or, if that is empty, a row group of events.
type linkSource struct {
	Merged spill.Name
	Stored layout.OldRows
}

type linkResult struct {
	Found keys.Set
	// HasLinks says that a link meets the set, in either direction.
	HasLinks bool
}

var linkKind = task.Define("resolve", "link", (*linkSettings).follow)

func (s *linkSettings) follow(ctx context.Context, worker *task.Worker, source linkSource) (result linkResult, err error) {
	var found keys.Builder
	err = s.eachLink(ctx, worker, source, func(group transform.Group, rawNumber int64) {
		own, raw := keys.Number(group, group.Number), keys.Number(group, rawNumber)
		hasOwn, hasRaw := s.From.Holds(own.From), s.From.Holds(raw.From)
		result.HasLinks = result.HasLinks || hasOwn || hasRaw
		switch {
		case s.Direction == toRawNumbers && hasOwn && !hasRaw:
			found.Add(raw)
		case s.Direction == toJobNumbers && hasRaw && !hasOwn:
			found.Add(own)
		}
	})
	result.Found = found.Set()
	return result, err
}

var linkColumns = []string{"scheduler", "job_id", "job_number", "raw_job_number"}

func (s *linkSettings) eachLink(ctx context.Context, worker *task.Worker, source linkSource, visit func(transform.Group, int64)) error {
	if source.Merged != "" {
		links, err := worker.Spills.Open(source.Merged)
		if err != nil {
			return err
		}
		return worker.Loader.Scan(links, spill.Everything, func(link spill.Entry) { visit(keys.Group(link.Key), int64(link.Number)) })
	}
	var event schemas.Event
	return source.Stored.Scan(ctx, load.Query{Columns: linkColumns, JobRanges: s.From.JobRanges()}, func(row schemas.Row) error {
		schemas.Events.Unpack(row, &event)
		rawNumber, isLinked := transform.Link(&event)
		if !isLinked {
			return nil
		}
		group, err := transform.GroupOf(event.Scheduler, event.JobID, event.JobNumber)
		if err == nil {
			visit(group, rawNumber)
		}
		return err
	})
}
