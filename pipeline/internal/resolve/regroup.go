package resolve

import (
	"cmp"
	"context"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/gather"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/transform"
)

// A Slurm record may name its job as 123_4, as the raw id 130, or both. Each round of
// [transform.Folder.Regroup] moves such records: first to their raw id, and then to the job
// that they turn out to be.

type regroupSettings struct {
	Round  int
	Events []spill.Name
	// Only the groups that are in both sets are regrouped.
	Needed, Linked keys.Set
	Policy         policy.Round
}

type regroupResult struct {
	Events    []spill.Name
	Refusals  []catalog.Refusal
	Disguises bool
}

var regroupKind = task.Define("resolve", "regroup", (*regroupSettings).regroup)

// regroup returns the events of the linked numbers as the last round leaves them.
func regroup(ctx context.Context, runner task.Runner, shared regroupSettings) (all regroupResult, _ error) {
	for shared.Round = 0; shared.Round < transform.RegroupRounds; shared.Round++ {
		parts, err := partsMeeting(runner, shared.Events, shared.Needed, shared.Linked)
		if err != nil {
			return all, err
		}
		results, err := regroupKind.Wave(ctx, runner, &shared, parts)
		if err != nil {
			return all, err
		}
		runner.Spills.Remove(all.Events...)
		all.Events = nil
		for _, result := range results {
			all.Events = append(all.Events, result.Events...)
			all.Refusals = append(all.Refusals, result.Refusals...)
			all.Disguises = all.Disguises || result.Disguises
		}
		shared.Events = all.Events
	}
	return all, nil
}

func (s *regroupSettings) regroup(ctx context.Context, worker *task.Worker, part spill.Range) (result regroupResult, _ error) {
	needed, linked := s.Needed.Cursor(), s.Linked.Cursor()
	selection := spill.Selection{Keys: part, Skip: func(entry spill.Entry) bool {
		return !linked.Holds(entry.Key) || !needed.Holds(entry.Key)
	}}
	eraser := s.Policy.NewEraser()
	var folder transform.Folder
	var group unpacked
	name, err := worker.Spills.Write(func(moved *spill.Writer) (err error) {
		result.Refusals, err = gather.EachGroup(ctx, worker, s.Events, selection, func(entries []spill.Entry) {
			group.fill(entries)
			for i := 0; s.Policy.Judges && i < len(entries); i++ {
				result.Disguises = eraser.Disguise(group.events[i]) || result.Disguises
			}
			folder.Regroup(s.Round, keys.Group(entries[0].Key), group.events, func(index int, to transform.Group, label uint64) {
				moved.Add(spill.Entry{Key: keys.Of(to), Kind: spill.Regrouped, Number: label, Row: entries[index].Row})
			})
		})
		return err
	})
	result.Events = []spill.Name{name}
	return result, cmp.Or(err, folder.Err())
}
