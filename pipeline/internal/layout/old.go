package layout

import (
	"context"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// OldRowGroup names one row group of a file in the lake, for a task to read.
type OldRowGroup struct {
	File     load.File
	Position int
	// First and Last are the days of its file.
	First, Last calendar.Day
}

// OldRowGroups returns the row groups in the given files of table that may hold
// the job numbers, which are nil for all.
func OldRowGroups(table *schemas.Table, ranges []*FileRange, jobRanges [][2]int64) ([]OldRowGroup, error) {
	var groups []OldRowGroup
	for _, days := range ranges {
		for _, file := range days.Old {
			positions, err := file.RowGroups(table, load.Query{JobRanges: jobRanges})
			if err != nil {
				return nil, err
			}
			for _, position := range positions {
				groups = append(groups, OldRowGroup{File: file, Position: position, First: days.First, Last: days.Last})
			}
		}
	}
	return groups, nil
}

// Scan visits the rows that query chooses, until visit fails.
func (g OldRowGroup) Scan(ctx context.Context, table *schemas.Table, query load.Query, visit func(schemas.Row) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	query.RowGroups = []int{g.Position}
	return load.ScanPacked(table, g.File, query, visit)
}
