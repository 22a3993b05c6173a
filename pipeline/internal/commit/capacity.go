package commit

import (
	"context"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/policy"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// capacityMerge joins the parsed rows of capacity with the stored ones. Only those of one
// node are in memory together, since a cluster that powers its nodes down has millions.
type capacityMerge struct {
	rules   *policy.Rules
	eraser  *policy.Eraser
	sources parse.Sources
	// withdrawn holds the logs that were parsed again or unloaded, whose stored rows make way.
	withdrawn map[string]bool
	rivals    *rivalJudge
}

// changesCapacity reports whether any changed log has or had rows of capacity.
func changesCapacity(changes catalog.Changes) bool {
	return slices.ContainsFunc(changes, func(change catalog.Change) bool {
		return change.Log.Capacity.Records > 0 || change.Before != nil && change.Before.Capacity.Records > 0
	})
}

func writeCapacity(ctx context.Context, c *work.Cluster, commit *load.Commit, in Input) error {
	m := newCapacityMerge(c, in)
	stored, err := spillStoredCapacity(ctx, c)
	if err != nil {
		return err
	}
	defer c.Runner.Spills.Remove(stored)
	err = writeTable(c, commit, schemas.Capacities, func(add func(*schemas.Capacity) error) error {
		return eachGroup(c.Runner, append(slices.Clip(in.Parsed.Capacity), stored), func(entries []spill.Entry) error {
			for _, row := range m.merge(entries) {
				if err := add(row); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	})
	if len(m.rivals.winners) > 0 {
		c.Catalog.Overrule(m.rivals.winners)
	}
	if m.rivals.warning != "" {
		in.Warn(m.rivals.warning)
	}
	return err
}

func newCapacityMerge(c *work.Cluster, in Input) *capacityMerge {
	m := &capacityMerge{
		rules: &c.Rules, eraser: c.Rules.NewEraser(), sources: in.Parsed.Sources,
		withdrawn: map[string]bool{},
	}
	m.rivals = &rivalJudge{logs: c.Catalog.Index(), isReplacing: in.Request.Replace, isGiven: m.withdrawn, winners: map[string][]string{}}
	for _, change := range in.Parsed.Changes {
		m.withdrawn[change.Log.ID] = change.WasRead || change.Unloads
	}
	return m
}

func spillStoredCapacity(ctx context.Context, c *work.Cluster) (spill.Name, error) {
	files := c.Files(schemas.Capacities.Table)
	if len(files) == 0 {
		return "", nil
	}
	return c.Runner.Spills.Write(func(writer *spill.Writer) error {
		for _, file := range files {
			err := load.Scan(schemas.Capacities, file, load.Query{}, func(row *schemas.Capacity) error {
				spill.Pack(writer, spill.Entry{Key: parse.CapacityKey(row), Kind: spill.Stored}, schemas.Capacities, row)
				return ctx.Err()
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

type capacityIdentity struct {
	name  string
	start schemas.Time
}

// merge returns the rows that the entries of one key give.
func (m *capacityMerge) merge(entries []spill.Entry) []*schemas.Capacity {
	var stored, parsed []*schemas.Capacity
	// An old dump may show as open what has since ended and been pruned. So a row from the
	// pruned months needs a sign that it outlasted them, or that the last prune kept it.
	outlasts := map[capacityIdentity]bool{}
	for _, entry := range entries {
		row := new(schemas.Capacity)
		schemas.Capacities.Unpack(entry.Row, row)
		m.eraser.Capacity(row)
		identity := capacityIdentity{row.Name, row.StartTime}
		if entry.Kind == spill.Stored {
			outlasts[identity] = true
			if ids := slices.DeleteFunc(transform.CapacitySources(row), m.isWithdrawn); len(ids) > 0 {
				transform.SetCapacitySources(row, ids)
				stored = append(stored, row)
			}
		} else if source := m.sources.Of(parse.Pass(entry.Number)); source.ID != "" {
			outlasts[identity] = outlasts[identity] || !m.rules.IsPruned(source.CapacityUntil)
			row.SourceID = source.ID
			parsed = append(parsed, row)
		}
	}
	m.rivals.correct(stored, parsed)
	rows := transform.MergeCapacity(append(stored, parsed...), transform.ZoneChoice{IsOverruled: m.rivals.isOverruled, Lost: m.rivals.noteShift})

	var kept []*schemas.Capacity
	for i, row := range rows {
		isUnproven := m.rules.IsPruned(row.StartTime) && !outlasts[capacityIdentity{row.Name, row.StartTime}]
		if !m.rules.IsPruned(latestEnd(rows[i:])) && (!isUnproven || row.Kind == schemas.CapacitySize) {
			kept = append(kept, row)
		}
	}
	return kept
}

func (m *capacityMerge) isWithdrawn(id string) bool { return m.withdrawn[id] }

// latestEnd returns by when the first of some rows was over, or NULL. Without a final end,
// it was still there when it was last seen, and gone when the next of its name began.
func latestEnd(rows []*schemas.Capacity) schemas.Time {
	row := rows[0]
	end := row.EndTime
	if row.EndIsFinal.Value() {
		return end
	}
	if end.Valid() {
		end = end.Max(row.SeenTime)
	}
	if len(rows) > 1 && rows[1].Name == row.Name {
		end = end.Min(rows[1].StartTime)
	}
	return end
}
