package layout

import (
	"context"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/keys"
	"github.com/joblake/joblake/schemas"
)

// OldRows names some row groups of a file in the lake, for a task to read.
type OldRows struct {
	Table     string
	File      load.File
	RowGroups []int
	// First and Last are the days of the file.
	First, Last calendar.Day
}

// OldFiles returns, for each file of the ranges, the row groups that may hold the given
// jobs. It leaves out the files that have none.
func OldFiles(table *schemas.Table, ranges []*FileRange, jobs keys.Set) (files []OldRows, _ error) {
	query := load.Query{JobRanges: jobs.JobRanges()}
	for _, days := range ranges {
		for _, file := range days.Old {
			rowGroups, err := file.RowGroups(table, query)
			if err != nil {
				return nil, err
			}
			if len(rowGroups) > 0 {
				files = append(files, OldRows{Table: table.Name, File: file, RowGroups: rowGroups, First: days.First, Last: days.Last})
			}
		}
	}
	return files, nil
}

// OldRowGroups is [OldFiles] with each row group apart, which is as much as a task should read.
func OldRowGroups(table *schemas.Table, ranges []*FileRange, jobs keys.Set) (rowGroups []OldRows, _ error) {
	files, err := OldFiles(table, ranges, jobs)
	for _, file := range files {
		for _, position := range file.RowGroups {
			one := file
			one.RowGroups = []int{position}
			rowGroups = append(rowGroups, one)
		}
	}
	return rowGroups, err
}

// Scan visits the rows that query chooses, until visit fails.
func (o OldRows) Scan(ctx context.Context, query load.Query, visit func(schemas.Row) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	query.RowGroups = o.RowGroups
	return load.ScanPacked(TableNamed(o.Table), o.File, query, visit)
}

// TableNamed returns a table of the lake. Tasks are given names, since a table is known by its address.
func TableNamed(name string) *schemas.Table {
	tables := schemas.Tables()
	return tables[slices.IndexFunc(tables, func(table *schemas.Table) bool { return table.Name == name })]
}
