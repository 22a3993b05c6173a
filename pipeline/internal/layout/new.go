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
	Keys spill.Range
	// Days is the file range that it helps to replace, and FileDay names its file.
	Days    *FileRange
	FileDay calendar.Day
}

// NewRowGroups plans the files that take the place of ranges, given all the
// rows that they will hold. A file is filled with whole days up to
// rowGroupBytes. A larger day is a file of its own, with several row groups.
func NewRowGroups(ranges []*FileRange, rows spill.Set, rowGroupBytes int64) (groups []NewRowGroup) {
	addFile := func(days *FileRange, first, last calendar.Day) {
		for _, part := range rows.Divide(keys.Days(first, last), rowGroupBytes) {
			groups = append(groups, NewRowGroup{Keys: part, Days: days, FileDay: first})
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

// Rewrite is encoded files that are to take the place of old files of a table.
type Rewrite struct {
	Table *schemas.Table
	Old   []load.File
	New   []NewFile
}

// NewFile is the encoded row groups of the file that is named for Day.
type NewFile struct {
	Day       calendar.Day
	RowGroups []spill.Name
}

// Add adds a row group, in the order of [NewRowGroups]. encoded is empty if it has no rows.
func (r *Rewrite) Add(group NewRowGroup, encoded spill.Name) {
	if old := group.Days.Old; len(old) > 0 && (len(r.Old) == 0 || r.Old[len(r.Old)-1].Path != old[len(old)-1].Path) {
		r.Old = append(r.Old, old...)
	}
	if encoded == "" {
		return
	}
	if len(r.New) == 0 || r.New[len(r.New)-1].Day != group.FileDay {
		r.New = append(r.New, NewFile{Day: group.FileDay})
	}
	file := &r.New[len(r.New)-1]
	file.RowGroups = append(file.RowGroups, encoded)
}
