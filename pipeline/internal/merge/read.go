package merge

import (
	"context"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

type readSettings struct {
	Withdrawal   *catalog.Withdrawal
	PrunedBefore schemas.Time
	// Upgrade is nil unless an earlier release may have stored the events.
	Upgrade *upgrade
}

type readResult struct {
	Events spill.Name
	// Change has the digest of the events that are gone or upgraded, as they were stored.
	Change change
	// IsChanged says that an event has lost a source.
	IsChanged bool
}

var readKind = task.Define("merge", "read-events", (*readSettings).read)

// readStored copies the events of the selected files to spill files, without those that are withdrawn.
func readStored(ctx context.Context, c *work.Cluster, selected []*layout.FileRange, withdrawal *catalog.Withdrawal,
	changes changes,
) (stored []spill.Name, _ error) {
	rowGroups, err := layout.OldRowGroups(schemas.Events.Table, selected, keys.All)
	if err != nil {
		return nil, err
	}
	shared := &readSettings{Withdrawal: withdrawal, PrunedBefore: c.Rules.PrunedBefore}
	if c.NeedsRewrite {
		shared.Upgrade = &upgrade{Logs: c.Catalog.Index()}
	}
	results, err := readKind.Wave(ctx, c.Runner, shared, rowGroups)
	if err != nil {
		return nil, err
	}
	isChanged := map[calendar.Day]bool{}
	for i, result := range results {
		first := rowGroups[i].First
		stored = append(stored, result.Events)
		changes.add(first, result.Change)
		isChanged[first] = isChanged[first] || result.IsChanged
	}
	for _, days := range selected {
		days.IsChanged = days.IsChanged || isChanged[days.First]
	}
	return stored, nil
}

func (s *readSettings) read(ctx context.Context, worker *task.Worker, rowGroup layout.OldRows) (result readResult, err error) {
	var touched keys.Builder
	var event schemas.Event
	var packed []byte
	result.Events, err = worker.Spills.Write(func(out *spill.Writer) error {
		return rowGroup.Scan(ctx, load.Query{}, func(row schemas.Row) error {
			content := transform.Content(row, schemas.Events.UnpackBefore(attrsColumn, row, &event))
			key, err := keys.OfEvent(&event)
			if err != nil {
				return err
			}
			if s.Upgrade == nil && !s.Withdrawal.MayConcern(row[len(content):]) {
				out.Add(spill.Entry{Key: key, Kind: spill.Stored, Row: row})
				return nil
			}
			result.Change.Digest -= spill.DigestOf(content)
			schemas.Events.Unpack(row, &event)
			if s.Upgrade != nil {
				s.Upgrade.apply(&event)
			}
			wasWithdrawn := s.Withdrawal.RemoveFrom(&event, s.PrunedBefore)
			result.IsChanged = result.IsChanged || wasWithdrawn
			if wasWithdrawn && event.SourceID == "" {
				touch(&touched, keys.Group(key), &event)
				result.Change.countRemoved(&event)
				return nil
			}
			packed = schemas.Events.Pack(packed[:0], &event)
			result.Change.Digest += digestOfContent(schemas.Borrow(packed))
			out.Add(spill.Entry{Key: key, Kind: spill.Stored, Row: schemas.Borrow(packed)})
			return nil
		})
	})
	result.Change.Touched = touched.Set()
	return result, err
}

func (c *Counts) countRemoved(event *schemas.Event) {
	c.Removed++
	if event.SourceProvisional.Value() {
		c.Provisional++
	}
}

// digestOfContent stands for what an event says, wherever it was read.
func digestOfContent(row schemas.Row) spill.Digest {
	var event schemas.Event
	return spill.DigestOf(transform.Content(row, schemas.Events.UnpackBefore(attrsColumn, row, &event)))
}

// touch adds the jobs that an event may have been part of.
func touch(touched *keys.Builder, group transform.Group, event *schemas.Event) {
	touched.Add(keys.Family(group))
	if raw, isLinked := transform.Link(event); isLinked {
		touched.AddLink(group, raw)
	}
}
