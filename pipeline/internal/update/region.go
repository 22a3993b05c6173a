package update

import (
	"fmt"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
)

// region is a run of days of one month, and the file that holds them, if any.
// A file is named for its first day and reaches to the next file.
type region struct {
	first, last calendar.Day
	old         []load.File

	selected bool
	changed  atomic.Bool
	written  []*load.Writer
}

// layout is a table's regions in order. It has none for days without a file
// until they are asked for.
type layout []*region

func layoutOf(files []load.File) (layout, error) {
	var regions layout
	for _, file := range files {
		first, err := calendar.ParseDay(file.Name)
		if err != nil || first.Month().String() != file.Month {
			return nil, fmt.Errorf("%s is not a file that etl writes; move it out of the lake", file.Path)
		}
		if count := len(regions); count > 0 {
			regions[count-1].last = min(regions[count-1].last, first-1)
		}
		regions = append(regions, &region{first: first, last: first.Month().LastDay(), old: []load.File{file}})
	}
	return regions, nil
}

// selectDay selects the region that holds day, making it if need be.
func (l *layout) selectDay(day calendar.Day) {
	at := sort.Search(len(*l), func(i int) bool { return (*l)[i].last >= day })
	if at == len(*l) || (*l)[at].first > day {
		added := &region{first: day.Month().FirstDay(), last: day.Month().LastDay()}
		if at < len(*l) {
			added.last = min(added.last, (*l)[at].first-1)
		}
		*l = slices.Insert(*l, at, added)
	}
	(*l)[at].selected = true
}

// selectFiles selects the regions that meet the days from first to last.
func (l layout) selectFiles(first, last calendar.Day) {
	at := sort.Search(len(l), func(i int) bool { return l[i].last >= first })
	for ; at < len(l) && l[at].first <= last; at++ {
		l[at].selected = true
	}
}

func (l layout) split() (selected layout, otherFiles []load.File) {
	for _, r := range l {
		if r.selected {
			selected = append(selected, r)
		} else {
			otherFiles = append(otherFiles, r.old...)
		}
	}
	return selected, otherFiles
}
