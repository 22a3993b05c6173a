// Package resolve is the step that folds and judges every job whose events have changed,
// unless the merge had all of them and did so itself.
//
// It finds out which job numbers those are (scope.go), gathers their events from the files
// that were not merged, brings together those that name one Slurm job in several ways
// (regroup.go), and folds (fold.go).
package resolve

import (
	"context"
	"slices"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/fold"
	"github.com/joblake/joblake/pipeline/internal/gather"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/merge"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// Output is the jobs that were folded, here or by the merge.
type Output struct {
	fold.Output
	// Refolded holds their groups. Stored jobs and attempts of these groups are stale.
	Refolded keys.Set
	Refusals []catalog.Refusal
}

// Run folds the jobs. It removes the spill files that the merge has made for it.
func Run(ctx context.Context, c *work.Cluster, merged *merge.Output, round policy.Round) (*Output, error) {
	defer c.Runner.Spills.Remove(slices.Concat(merged.ForFold, merged.Links)...)
	switch {
	case c.NeedsRewrite || round.JudgesAll || len(c.Files(schemas.Events.Table)) == 0:
		return foldGroups(ctx, c, merged, round, keys.All, keys.All)
	case len(merged.Touched) == 0:
		return &Output{Output: merged.Folded}, nil
	}
	refolded, needed, err := findScope(ctx, c.Runner, merged)
	if err != nil {
		return nil, err
	}
	return foldGroups(ctx, c, merged, round, refolded, needed)
}

// All folds every job from the events that the cluster holds.
func All(ctx context.Context, c *work.Cluster) (*Output, error) {
	files, err := c.Layout(schemas.Events.Table)
	if err != nil {
		return nil, err
	}
	return foldGroups(ctx, c, &merge.Output{Unmerged: files.Ranges()}, policy.Round{}, keys.All, keys.All)
}

// foldGroups folds the groups in refolded, which takes the events of those in needed.
func foldGroups(ctx context.Context, c *work.Cluster, merged *merge.Output, round policy.Round, refolded, needed keys.Set) (*Output, error) {
	spills := c.Runner.Spills
	stored, err := gather.Stored(ctx, c.Runner, merged.Unmerged, needed, foldColumns())
	if err != nil {
		return nil, err
	}
	defer spills.Remove(stored.Files...)

	shared := foldSettings{
		Settings: fold.Settings{Cluster: c.Name(), Policy: round},
		Events:   slices.Concat(merged.ForFold, stored.Files),
		Refolded: refolded,
		Linked:   keys.Union(merged.Linked, stored.Linked),
	}
	regrouped, err := regroup(ctx, c.Runner, regroupSettings{Events: shared.Events, Needed: needed, Linked: shared.Linked, Policy: round})
	if err != nil {
		return nil, err
	}
	defer spills.Remove(regrouped.Events...)

	shared.Events = append(shared.Events, regrouped.Events...)
	folded, err := foldAll(ctx, c.Runner, &shared)
	out := &Output{Output: fold.Join(merged.Folded, folded.Output), Refolded: refolded, Refusals: append(regrouped.Refusals, folded.Refusals...)}
	out.Judgement.Add(policy.Judgement{Disguises: regrouped.Disguises})
	return out, err
}

// foldColumns returns the names of the columns that the fold reads.
func foldColumns() (names []string) {
	for _, column := range schemas.Events.Columns[:schemas.Events.Index("attrs")] {
		names = append(names, column.Name)
	}
	return names
}

// partsMeeting divides events between tasks, and leaves out the parts that miss any of the sets.
func partsMeeting(runner task.Runner, events []spill.Name, sets ...keys.Set) ([]spill.Range, error) {
	parts, err := gather.Divide(runner, events)
	return slices.DeleteFunc(parts, func(part spill.Range) bool {
		return slices.ContainsFunc(sets, func(set keys.Set) bool { return !set.Meets(part) })
	}), err
}

// unpacked holds the events of one group.
type unpacked struct {
	rows   []schemas.Event
	events []*schemas.Event
	labels []uint64
}

func (u *unpacked) fill(entries []spill.Entry) {
	u.rows = slices.Grow(u.rows[:0], len(entries))[:len(entries)]
	u.events, u.labels = u.events[:0], u.labels[:0]
	for i, entry := range entries {
		schemas.Events.Unpack(entry.Row, &u.rows[i])
		u.events = append(u.events, &u.rows[i])
		u.labels = append(u.labels, entry.Number)
	}
}
