// Package fold is the stage that folds again the jobs whose events have changed.
//
// It finds out which job numbers those are, fetches their events from the files
// that were not merged, regroups the events that name one Slurm job in several
// ways, and folds. No task holds more than a row group's worth of events, or one
// job id's if that is more.
package fold

import (
	"context"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/transform"
)

// Input says what to fold.
type Input struct {
	// Merged is the last stage's output. Run removes its ForFold and Links.
	Merged *merge.Output
	// All folds every job, and not only the touched ones.
	All     bool
	Cluster string
	Sizes   task.Sizes
}

// Output is the jobs that were folded, here or by the merge.
type Output struct {
	// Refolded holds their groups. Old rows of these groups are out of date.
	Refolded keys.Set
	jobrows.Tables
	Refusals []catalog.Refusal
}

// Run folds the jobs.
func Run(ctx context.Context, runner task.Runner, in Input) (*Output, error) {
	defer runner.Spills.Remove(slices.Concat(in.Merged.ForFold, in.Merged.Links)...)
	gathered, err := gather(ctx, runner, in, new(policy.Rules))
	if err != nil {
		return nil, err
	}
	defer runner.Spills.Remove(gathered.spilled...)
	out := &Output{Refolded: gathered.refolded, Refusals: gathered.refusals}
	results, err := task.Wave(ctx, runner, gathered.tasks)
	out.Add(in.Merged.Folded)
	for _, result := range results {
		out.Add(result.Folded)
		out.Refusals = append(out.Refusals, result.Refusals...)
	}
	slices.Sort(out.Warnings) // Their order must not depend on where a job was folded.
	out.Warnings = slices.Compact(out.Warnings)
	return out, err
}

// gathering is the events of the jobs to fold, shared between tasks.
type gathering struct {
	tasks    []foldTask
	refolded keys.Set
	// spilled holds the files that were written for the tasks.
	spilled  []spill.Name
	refusals []catalog.Refusal
}

// gather fetches and regroups the events. Meanwhile, the users whom disguised forgets have their pseudonyms.
func gather(ctx context.Context, runner task.Runner, in Input, disguised *policy.Rules) (*gathering, error) {
	if len(in.Merged.Touched) == 0 && !in.All {
		return new(gathering), nil
	}
	refolded, needed, err := findScope(ctx, runner, in)
	if err != nil {
		return nil, err
	}
	fetched, linked, err := fetch(ctx, runner, in.Merged.Unmerged, needed)
	if err != nil {
		return nil, err
	}
	events, linked := slices.Concat(in.Merged.ForFold, fetched), keys.Union(linked, in.Merged.Linked)

	g := &gathering{refolded: refolded}
	regrouped, err := g.regroup(ctx, runner, regroupTask{Events: events, Sizes: in.Sizes, Needed: needed, Linked: linked, Disguised: disguised})
	if err != nil {
		return nil, err
	}
	g.spilled = slices.Concat(fetched, regrouped)
	shared := &foldSettings{Events: slices.Concat(events, regrouped), Cluster: in.Cluster, Sizes: in.Sizes, Refolded: refolded}
	parts, err := divide(runner.Spills, shared.Events, shared.Sizes)
	for _, part := range parts {
		if next := (foldTask{Settings: shared, Keys: part, Needed: needed.Within(part), Linked: linked.Within(part)}); len(next.Needed) > 0 {
			g.tasks = append(g.tasks, next)
		}
	}
	return g, err
}

// regroup takes the events of linked numbers through each round of regrouping. whole describes all keys of the first.
func (g *gathering) regroup(ctx context.Context, runner task.Runner, whole regroupTask) ([]spill.Name, error) {
	for round := range transform.RegroupRounds {
		parts, err := divide(runner.Spills, whole.Events, whole.Sizes)
		if err != nil {
			return nil, err
		}
		var tasks []regroupTask
		for _, part := range parts {
			next := whole
			next.Round, next.Keys, next.Needed, next.Linked = round, part, whole.Needed.Within(part), whole.Linked.Within(part)
			if len(next.Needed) > 0 && len(next.Linked) > 0 {
				tasks = append(tasks, next)
			}
		}
		results, err := task.Wave(ctx, runner, tasks)
		if err != nil {
			return nil, err
		}
		if round > 0 {
			runner.Spills.Remove(whole.Events...)
		}
		whole.Events = nil
		for _, result := range results {
			whole.Events, g.refusals = append(whole.Events, result.Events), append(g.refusals, result.Refusals...)
		}
	}
	return whole.Events, nil
}

// divide cuts the events into ranges of keys for one task each. It never cuts a
// family, so a task may have more than it can hold at a time.
func divide(spills *spill.Store, events []spill.Name, sizes task.Sizes) ([]spill.Range, error) {
	set, err := spills.Open(events...)
	if err != nil || len(set) == 0 {
		return nil, err
	}
	parts := []spill.Range{spill.Everything}
	for _, next := range set.Divide(spill.Everything, loadBytes(sizes))[1:] {
		if last, cut := &parts[len(parts)-1], keys.Family(keys.Group(next.From)).From; last.From.Less(cut) {
			last.Until = cut
			parts = append(parts, spill.Range{From: cut, Until: spill.Everything.Until})
		}
	}
	return parts, nil
}

// loadBytes is how many bytes of events a task holds at a time. With no row
// group to fill, smaller is better for the CPU's cache and for sharing the work.
func loadBytes(sizes task.Sizes) int64 { return sizes.RowGroupBytes / 2 }
