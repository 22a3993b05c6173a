package resolve

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/gather"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
)

type foldSettings struct {
	fold.Settings
	Events []spill.Name
	// Refolded holds the groups to fold. Others may lack events. Of a Linked
	// group, only the events that were regrouped count.
	Refolded, Linked keys.Set
}

type foldResult struct {
	fold.Output
	Refusals []catalog.Refusal
}

var foldKind = task.Define("resolve", "fold", (*foldSettings).fold)

func foldAll(ctx context.Context, runner task.Runner, shared *foldSettings) (all foldResult, _ error) {
	parts, err := partsMeeting(runner, shared.Events, shared.Refolded)
	if err != nil {
		return all, err
	}
	results, err := foldKind.Wave(ctx, runner, shared, parts)
	outputs := make([]fold.Output, len(results))
	for i, result := range results {
		outputs[i] = result.Output
		all.Refusals = append(all.Refusals, result.Refusals...)
	}
	all.Output = fold.Join(outputs...)
	return all, err
}

func (s *foldSettings) fold(ctx context.Context, worker *task.Worker, part spill.Range) (foldResult, error) {
	refolded, linked := s.Refolded.Cursor(), s.Linked.Cursor()
	selection := spill.Selection{Keys: part, Skip: func(entry spill.Entry) bool {
		return !refolded.Holds(entry.Key) || entry.Kind != spill.Regrouped && linked.Holds(entry.Key)
	}}
	folder := fold.New(worker.Spills, &s.Settings)
	var family spill.Range
	// The first group of a family, such as an array's own records, is needed until its end.
	var first, later unpacked
	refusals, err := gather.EachGroup(ctx, worker, s.Events, selection, func(entries []spill.Entry) {
		group, events := keys.Group(entries[0].Key), &later
		if !family.Holds(entries[0].Key) {
			folder.EndFamily()
			family, events = keys.Family(group), &first
		}
		events.fill(entries)
		folder.AddGroup(group, events.events, events.labels)
	})
	folder.EndFamily()
	output, closeErr := folder.Close()
	return foldResult{Output: output, Refusals: refusals}, cmp.Or(err, closeErr)
}
