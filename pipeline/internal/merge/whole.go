package merge

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/jobrows"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/parse"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/pipeline/internal/task"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// Most new jobs begin and end within the days of one task. That task folds such a
// whole group itself, which spares its events another trip through spill files.
// This is a shortcut: the fold stage would make the same rows.

// wholeSettings tells a task which groups are whole.
type wholeSettings struct {
	parse.GroupIndex
	// No stored event has a job number or raw number above HighestStored.
	HighestStored int64
	Cluster       string
}

// wholeSettingsOf turns the shortcut off where the fold stage must see every job.
func wholeSettingsOf(in Input) wholeSettings {
	if in.RewriteAll || !in.Policy.Rules.IsEmpty() {
		return wholeSettings{}
	}
	return wholeSettings{GroupIndex: in.Groups, HighestStored: load.HighestJobNumber(in.Files), Cluster: in.Cluster}
}

// findWhole reports which of a task's groups, given in order, have no events but the task's.
func (t mergeTask) findWhole(spills *spill.Store, groups []spill.Key) (isWhole []bool, err error) {
	isWhole = make([]bool, len(groups))
	shared := &t.Settings.Whole
	if len(groups) == 0 || len(shared.Days) == 0 {
		return isWhole, nil
	}
	days, err := spills.Open(shared.Days...)
	if err != nil {
		return nil, err
	}
	span := spill.Range{From: groups[0], Until: groups[len(groups)-1].Next()}
	// Where ids do not rise with time, each task would go through the days of all groups.
	if days.SizeBytes(span) > t.Settings.Sizes.RowGroupBytes/2 {
		return isWhole, nil
	}
	related := shared.Related.Cursor()
	for i, key := range groups {
		isWhole[i] = keys.Group(key).Number > shared.HighestStored && !related.Holds(key)
	}
	at := 0
	var loader spill.Loader // The worker's holds the events.
	err = loader.Scan(days, span, func(day spill.Entry) {
		// Most keys are of other tasks, and lie in the same gap as the one before.
		if groups[at].Less(day.Key) || at > 0 && !groups[at-1].Less(day.Key) {
			at, _ = slices.BinarySearchFunc(groups, day.Key, spill.Key.Compare)
		}
		if groups[at] == day.Key && !t.Keys.Holds(keys.OnDay(calendar.Day(day.Tag), day.Key)) {
			isWhole[at] = false
		}
	})
	return isWhole, err
}

// wholeFolder folds the whole groups of one task.
type wholeFolder struct {
	folder transform.Folder
	rows   *jobrows.Writer
	limit  spill.Limit
	events []*schemas.Event
}

func newWholeFolder(worker *task.Worker, shared *settings) *wholeFolder {
	return &wholeFolder{folder: transform.Folder{Cluster: shared.Whole.Cluster}, rows: jobrows.NewWriter(worker.Spills, keys.All), limit: shared.Sizes.Job}
}

// fold leaves a group that is too large for the fold stage to refuse.
func (f *wholeFolder) fold(group transform.Group, merged []*transform.Merged) (isFolded bool) {
	var sizeBytes int64
	f.events = f.events[:0]
	for _, event := range merged {
		f.events, sizeBytes = append(f.events, &event.Event), sizeBytes+int64(len(event.ForFold))
	}
	if int64(len(merged)) > f.limit.Rows || sizeBytes > f.limit.SizeBytes {
		return false
	}
	f.folder.AddGroup(group, f.events, nil, f.rows.Add)
	f.folder.EndFamily(f.rows.Add)
	return true
}

func (f *wholeFolder) close() (jobrows.Tables, error) {
	tables, err := f.rows.Close()
	return tables, cmp.Or(f.folder.Err(), err)
}
