// Package gather brings the events of each job together. The lake and the parse step keep
// events by day, but overruling, judging and folding are decided job by job.
package gather

import (
	"context"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Events is spill files that are keyed by group alone, with no day.
type Events struct {
	Files []spill.Name
	// Groups holds the groups of parsed events. Linked holds both numbers of each
	// [transform.Link] among stored ones.
	Groups, Linked keys.Set
}

type settings struct {
	// Columns are those to keep.
	Columns []string
	// Groups chooses among stored events, and Sources among parsed ones.
	Groups  keys.Set
	Sources parse.Sources
}

// source is a spill file of parsed events or, if that is empty, a row group of stored ones.
type source struct {
	Parsed spill.Name
	Stored layout.OldRows
}

var gatherKind = task.Define("resolve", "gather", (*settings).gather)

// Stored gathers some columns of the groups' events from files of the lake.
func Stored(ctx context.Context, runner task.Runner, files []*layout.FileRange, groups keys.Set, columns []string) (Events, error) {
	rowGroups, err := layout.OldRowGroups(schemas.Events.Table, files, groups)
	if err != nil {
		return Events{}, err
	}
	sources := make([]source, len(rowGroups))
	for i, rowGroup := range rowGroups {
		sources[i].Stored = rowGroup
	}
	return run(ctx, runner, &settings{Columns: columns, Groups: groups}, sources)
}

// Parsed gathers some columns of all events that a run has parsed.
func Parsed(ctx context.Context, runner task.Runner, parsed *parse.Output, columns []string) (Events, error) {
	var sources []source
	for _, name := range parsed.Events {
		if name != "" {
			sources = append(sources, source{Parsed: name})
		}
	}
	return run(ctx, runner, &settings{Columns: columns, Sources: parsed.Sources}, sources)
}

func run(ctx context.Context, runner task.Runner, shared *settings, sources []source) (all Events, _ error) {
	results, err := gatherKind.Wave(ctx, runner, shared, sources)
	var groups, linked []keys.Set
	for _, result := range results {
		all.Files = append(all.Files, result.Files...)
		groups = append(groups, result.Groups)
		linked = append(linked, result.Linked)
	}
	all.Groups, all.Linked = keys.Union(groups...), keys.Union(linked...)
	return all, err
}

func (s *settings) gather(ctx context.Context, worker *task.Worker, from source) (Events, error) {
	var groups, linked keys.Builder
	name, err := worker.Spills.Write(func(out *spill.Writer) error {
		if from.Parsed != "" {
			return s.copyParsed(worker, from.Parsed, out, &groups)
		}
		return s.copyStored(ctx, from.Stored, out, &linked)
	})
	return Events{Files: []spill.Name{name}, Groups: groups.Set(), Linked: linked.Set()}, err
}

func (s *settings) copyStored(ctx context.Context, from layout.OldRows, out *spill.Writer, linked *keys.Builder) error {
	wanted := s.Groups.Cursor()
	var event schemas.Event
	return from.Scan(ctx, load.Query{Columns: s.Columns, JobRanges: s.Groups.JobRanges()}, func(row schemas.Row) error {
		schemas.Events.Unpack(row, &event)
		group, err := transform.GroupOf(event.Scheduler, event.JobID, event.JobNumber)
		if err != nil || !wanted.Holds(keys.Of(group)) {
			return err
		}
		out.Add(spill.Entry{Key: keys.Of(group), Kind: spill.Stored, Row: row})
		if raw, isLinked := transform.Link(&event); isLinked {
			linked.AddLink(group, raw)
		}
		return nil
	})
}

func (s *settings) copyParsed(worker *task.Worker, from spill.Name, out *spill.Writer, groups *keys.Builder) error {
	events, err := worker.Spills.Open(from)
	if err != nil {
		return err
	}
	isKept := make([]bool, len(schemas.Events.Columns))
	for _, name := range s.Columns {
		isKept[schemas.Events.Index(name)] = true
	}
	var cells []byte
	return worker.Loader.Scan(events, spill.Everything, func(entry spill.Entry) {
		if s.Sources.Of(parse.Pass(entry.Number)).ID == "" {
			return
		}
		cells = appendCells(cells[:0], entry.Row, isKept)
		entry.Key, entry.Row = entry.Key.WithoutBucket(), schemas.Borrow(cells)
		out.Add(entry)
		groups.Add(spill.Range{From: entry.Key, Until: entry.Key.Next()})
	})
}

// appendCells appends those cells of a row whose columns are kept.
func appendCells(cells []byte, row schemas.Row, isKept []bool) []byte {
	for at, next := 0, 0; at < len(row); at = next {
		if row.IsNumber(at) {
			_, next = row.Number(at)
		} else {
			_, next = row.Text(at)
		}
		if isKept[row.Column(at)] {
			cells = append(cells, row[at:next]...)
		}
	}
	return cells
}
