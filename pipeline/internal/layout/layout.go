// Package layout says which file of a table holds which days, and divides the
// reading and writing of those files into row groups.
package layout

import (
	"fmt"
	"slices"
	"sort"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
)

// FileRange is consecutive days of one month, and the file that holds them. A
// file is named for its first day and reaches to the next file.
type FileRange struct {
	First, Last calendar.Day
	// Old has that file, or is empty for days that have none yet. It has several only
	// where files of different commits have come together, as by a restore.
	Old []load.File
	// IsChanged says that Old must be replaced, even if no task finds a row that differs.
	IsChanged bool
}

// Layout is a table's file ranges, of which some are selected to be written again.
type Layout struct {
	ranges   []*FileRange
	selected map[*FileRange]bool
}

// Of returns the layout of a table's files, which are in order of time.
func Of(files []load.File) (*Layout, error) {
	l := &Layout{selected: map[*FileRange]bool{}}
	for _, file := range files {
		first, err := calendar.ParseDay(file.Name)
		if err != nil || first.Month().String() != file.Month {
			return nil, fmt.Errorf("%s is not a file that etl writes; move it out of the lake", file.Path)
		}
		if count := len(l.ranges); count > 0 {
			last := l.ranges[count-1]
			if last.First == first {
				last.Old = append(last.Old, file)
				continue
			}
			last.Last = min(last.Last, first-1)
		}
		l.ranges = append(l.ranges, &FileRange{First: first, Last: first.Month().LastDay(), Old: []load.File{file}})
	}
	return l, nil
}

// Ranges returns the file ranges in order.
func (l *Layout) Ranges() []*FileRange { return l.ranges }

// RangeOf returns the file range that holds day, making it if need be.
func (l *Layout) RangeOf(day calendar.Day) *FileRange {
	at := l.firstReaching(day)
	if at == len(l.ranges) || l.ranges[at].First > day {
		added := &FileRange{First: day.Month().FirstDay(), Last: day.Month().LastDay()}
		if at < len(l.ranges) {
			added.Last = min(added.Last, l.ranges[at].First-1)
		}
		l.ranges = slices.Insert(l.ranges, at, added)
	}
	return l.ranges[at]
}

func (l *Layout) firstReaching(day calendar.Day) int {
	return sort.Search(len(l.ranges), func(i int) bool { return l.ranges[i].Last >= day })
}

// Select selects a file range.
func (l *Layout) Select(days *FileRange) { l.selected[days] = true }

// SelectExisting selects the file ranges that meet the days from first to last.
func (l *Layout) SelectExisting(first, last calendar.Day) {
	for at := l.firstReaching(first); at < len(l.ranges) && l.ranges[at].First <= last; at++ {
		l.Select(l.ranges[at])
	}
}

// ChangeAll selects every file range, and has its file written again.
func (l *Layout) ChangeAll() {
	for _, days := range l.ranges {
		l.Select(days)
		days.IsChanged = true
	}
}

// Split returns the selected file ranges and the others, each in order.
func (l *Layout) Split() (selected, others []*FileRange) {
	for _, days := range l.ranges {
		if l.selected[days] {
			selected = append(selected, days)
		} else {
			others = append(others, days)
		}
	}
	return selected, others
}
