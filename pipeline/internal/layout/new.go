package layout

import (
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/schemas"
)

// NewRowGroup is a row group that a task is to encode.
type NewRowGroup struct {
	Table string
	Keys  spill.Range
	// IsFirst says that its days have had no file.
	IsFirst bool

	// days is the file range that it helps to replace, and fileDay names its file.
	days    *FileRange
	fileDay calendar.Day
}

// NewRowGroups plans the files that take the place of ranges, given all the
// rows that they will hold. A file is filled with whole days up to
// rowGroupBytes. A larger day is a file of its own, with several row groups.
func NewRowGroups(table *schemas.Table, ranges []*FileRange, rows spill.Set, rowGroupBytes int64) (groups []NewRowGroup) {
	addFile := func(days *FileRange, first, last calendar.Day) {
		for _, part := range rows.Divide(keys.Days(first, last), rowGroupBytes) {
			groups = append(groups, NewRowGroup{Table: table.Name, Keys: part, IsFirst: len(days.Old) == 0, days: days, fileDay: first})
		}
	}
	dayBytes := rows.BucketBytes()
	for _, days := range ranges {
		first, filledBytes := days.First, int64(0)
		for day := days.First; day <= days.Last; day++ {
			addedBytes := dayBytes[uint64(day)]
			if filledBytes > 0 && addedBytes > 0 && filledBytes+addedBytes > rowGroupBytes {
				addFile(days, first, day-1)
				first, filledBytes = day, 0
			}
			filledBytes += addedBytes
		}
		addFile(days, first, days.Last)
	}
	return groups
}

// Encoded is what a task has made of a [NewRowGroup].
type Encoded struct {
	// RowGroup is empty if there are no rows.
	RowGroup spill.Name
	// IsChanged says that the rows differ from the old ones with those keys.
	IsChanged bool
}

// Rewrite is encoded files that are to take the place of old files.
type Rewrite struct {
	Old []load.File
	New []NewFile
}

// NewFile is the encoded row groups of a table's file that is named for Day.
type NewFile struct {
	Table     string
	Day       calendar.Day
	RowGroups []spill.Name
}

// RewriteOf joins row groups into files. It drops those of the file ranges in which
// nothing has changed, so that their old files stay.
func RewriteOf(spills *spill.Store, groups []NewRowGroup, encoded []Encoded) (r Rewrite) {
	for i, group := range groups {
		group.days.IsChanged = group.days.IsChanged || encoded[i].IsChanged
	}
	for i, group := range groups {
		if !group.days.IsChanged {
			spills.Remove(encoded[i].RowGroup)
			continue
		}
		if i == 0 || groups[i-1].days != group.days {
			r.Old = append(r.Old, group.days.Old...)
		}
		if encoded[i].RowGroup != "" {
			r.add(group, encoded[i].RowGroup)
		}
	}
	return r
}

func (r *Rewrite) add(group NewRowGroup, rowGroup spill.Name) {
	if last := len(r.New) - 1; last < 0 || r.New[last].Table != group.Table || r.New[last].Day != group.fileDay {
		r.New = append(r.New, NewFile{Table: group.Table, Day: group.fileDay})
	}
	file := &r.New[len(r.New)-1]
	file.RowGroups = append(file.RowGroups, rowGroup)
}

// Spilled returns the spill files of the new row groups.
func (r *Rewrite) Spilled() (names []spill.Name) {
	for _, file := range r.New {
		names = append(names, file.RowGroups...)
	}
	return names
}
