package merge

import (
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Most new jobs begin and end within the days of one task. That task folds such a
// whole group itself, which spares its events another trip through spill files.
// This is a shortcut: package resolve would make the same rows.

// wholeSettings tells a task which groups are whole.
type wholeSettings struct {
	parse.GroupIndex
	// No stored event has a job number or raw number above HighestStored.
	HighestStored int64
}

func wholeSettingsOf(c *work.Cluster, parsed *parse.Output) wholeSettings {
	if c.NeedsRewrite {
		return wholeSettings{} // The bounds of the stored job numbers may be lost.
	}
	return wholeSettings{GroupIndex: parsed.Groups, HighestStored: load.HighestJobNumber(c.Files(schemas.Events.Table))}
}

// find reports which of a task's groups, given in order, have no events outside the task's keys.
func (s *wholeSettings) find(worker *task.Worker, taskKeys spill.Range, groups []spill.Key) (isWhole []bool, _ error) {
	isWhole = make([]bool, len(groups))
	if len(groups) == 0 || len(s.Days) == 0 {
		return isWhole, nil
	}
	days, err := worker.Spills.Open(s.Days...)
	if err != nil {
		return nil, err
	}
	span := spill.Range{From: groups[0], Until: groups[len(groups)-1].Next()}
	// Where ids do not rise with time, each task would go through the days of all groups.
	if days.SizeBytes(span) > worker.Sizes.RowGroupBytes/2 {
		return isWhole, nil
	}
	related := s.Related.Cursor()
	for i, key := range groups {
		isWhole[i] = keys.Group(key).Number > s.HighestStored && !related.Holds(key)
	}
	at := 0
	var loader spill.Loader // The worker's holds the events.
	err = loader.Scan(days, span, func(day spill.Entry) {
		// Most keys are of other tasks, and lie in the same gap as the one before.
		if groups[at].Less(day.Key) || at > 0 && !groups[at-1].Less(day.Key) {
			at, _ = slices.BinarySearchFunc(groups, day.Key, spill.Key.Compare)
		}
		if groups[at] == day.Key && !taskKeys.Holds(keys.OnDay(calendar.Day(day.Number), day.Key)) {
			isWhole[at] = false
		}
	})
	return isWhole, err
}

// foldWhole leaves a group that is too large for package resolve to refuse.
func (m *merging) foldWhole(group transform.Group, merged []*transform.Merged) (isFolded bool) {
	var sizeBytes int64
	m.events = m.events[:0]
	for _, event := range merged {
		m.events = append(m.events, &event.Event)
		sizeBytes += int64(len(event.ForFold))
	}
	if int64(len(merged)) > m.limit.Rows || sizeBytes > m.limit.SizeBytes {
		return false
	}
	m.folder.AddGroup(group, m.events, nil)
	m.folder.EndFamily()
	return true
}
