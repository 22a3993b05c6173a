package pipeline

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/schemas"
)

// lostFile is a file of events that is gone from the lake.
type lostFile struct {
	path        string
	first, last calendar.Day
	// rows is unknownRows if the manifest is gone too.
	rows int64
}

const unknownRows = math.MaxInt64

// findLostFiles returns the files of events that the manifest names and that are
// gone. Without a manifest, it finds the months of which only jobs are left.
func (c *cluster) findLostFiles(ctx context.Context) (lost []lostFile, err error) {
	files, missing := c.Files(schemas.Events.Table), c.MissingFiles(schemas.Events.Table)
	for path := range missing {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		files = append(files, load.File{Path: path, Month: name[:min(len(name), len("2006-01"))], Name: name})
	}
	slices.SortFunc(files, func(a, b load.File) int { return strings.Compare(a.Name, b.Name) })
	ranges, err := layout.Of(files)
	if err != nil {
		return nil, err
	}
	for _, days := range ranges.Ranges() {
		if rows, isMissing := missing[days.Old[0].Path]; isMissing {
			lost = append(lost, lostFile{days.Old[0].Path, days.First, days.Last, rows})
		}
	}

	uncovered := map[*layout.FileRange]bool{}
	for _, file := range c.Files(schemas.Jobs.Table) {
		// A damaged file of jobs shows nothing, and the rebuild replaces it.
		_ = load.Scan(schemas.Jobs, file, load.Query{Columns: []string{"first_event_time", "last_event_time"}}, func(job *schemas.Job) error {
			for _, moment := range [...]schemas.Time{job.FirstEventTime, job.LastEventTime} {
				if days := ranges.RangeOf(calendar.DayOf(moment)); len(days.Old) == 0 && !uncovered[days] {
					uncovered[days] = true
					lost = append(lost, lostFile{fmt.Sprintf("the file of events from %s", days.First), days.First, days.Last, unknownRows})
				}
			}
			return ctx.Err()
		})
	}
	return lost, ctx.Err()
}

// checkLostFiles returns an error unless the run has put back all events of the lost files.
func (c *cluster) checkLostFiles(changes catalog.Changes, eventsByDay map[calendar.Day]int64) error {
	parsed := map[*catalog.Log]catalog.Change{}
	for _, change := range changes {
		parsed[change.Log] = change
	}
	for _, file := range c.lostFiles {
		var absent []string
		hasNewRecords := false
		for _, log := range c.catalog.Logs {
			first, last := log.Days()
			if log.Records == 0 || last < file.first || first > file.last {
				continue
			}
			change, wasParsed := parsed[log]
			if !wasParsed || !change.Window.Holds(file.first.Month()) {
				absent = append(absent, log.Path)
			} else if change.Before == nil || change.Before.Content != log.Content {
				hasNewRecords = true
			}
		}
		// Other logs may hold copies of all that the absent ones held. A count shows
		// that, unless new records could make up the number.
		var events int64
		for day := file.first; day <= file.last; day++ {
			events += eventsByDay[day]
		}
		if events < file.rows && c.rules.IsPruned(file.first.Start()) {
			return fmt.Errorf("nothing was changed, because %s is lost and records of pruned months are no longer loaded; "+
				"restore the file from a backup, or add --force to accept the loss of what it held of later jobs", file.path)
		}
		if len(absent) > 0 && (events < file.rows || hasNewRecords) {
			return fmt.Errorf("nothing was changed, because %s is lost and this run does not load all its logs (%s); "+
				"restore the file from a backup, or give those logs for all months, or add --force to accept the loss of their jobs", file.path, listSome(absent))
		}
	}
	return nil
}
