package repair

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/layout"
	"github.com/joblake/joblake/pipeline/internal/work"
	"github.com/joblake/joblake/schemas"
)

// LostFiles is the files of events that are gone from the lake. The next commit must put their events back.
type LostFiles []lostFile

type lostFile struct {
	path        string
	first, last calendar.Day
	// rows is unknownRows if the manifest is gone too.
	rows int64
}

const unknownRows = math.MaxInt64

// findLostFiles returns the files of events that the manifest names and that are gone.
// Without a manifest, it finds the days of which the jobs show more than the events do.
func findLostFiles(ctx context.Context, c *work.Cluster, eventsByDay map[calendar.Day]int64) (lost LostFiles, err error) {
	if c.LacksManifest() {
		return findLostDays(ctx, c, eventsByDay)
	}
	missing := c.MissingFiles(schemas.Events.Table)
	files := slices.Concat(c.Files(schemas.Events.Table), missing)
	slices.SortFunc(files, func(a, b load.File) int { return strings.Compare(a.Name, b.Name) })
	ranges, err := layout.Of(files)
	if err != nil {
		return nil, err
	}
	for _, file := range missing {
		first, _ := calendar.ParseDay(file.Name) // The layout has checked it.
		days := ranges.RangeOf(first)
		lost = append(lost, lostFile{path: file.Path, first: days.First, last: days.Last, rows: file.Rows()})
	}
	return lost, nil
}

func findLostDays(ctx context.Context, c *work.Cluster, eventsByDay map[calendar.Day]int64) (lost LostFiles, _ error) {
	var eventsOfJobs, events int64
	// A day is false if its jobs were read in a wrong zone, since events keep their times as read.
	daysOfJobs := map[calendar.Day]bool{}
	columns := load.Query{Columns: []string{"first_event_time", "last_event_time", "event_count", "doubts"}}
	for _, file := range c.Files(schemas.Jobs.Table) {
		// A damaged file of jobs shows nothing, and the rebuild replaces it.
		_ = load.Scan(schemas.Jobs, file, columns, func(job *schemas.Job) error {
			for _, day := range [...]calendar.Day{calendar.DayOf(job.FirstEventTime), calendar.DayOf(job.LastEventTime)} {
				daysOfJobs[day] = daysOfJobs[day] || !slices.Contains(job.Doubts, schemas.DoubtZoneConflict)
			}
			eventsOfJobs += job.EventCount.Value()
			return ctx.Err()
		})
	}
	days := slices.Sorted(maps.Keys(daysOfJobs))
	for _, day := range days {
		if eventsByDay[day] == 0 && daysOfJobs[day] && !mayBeInOtherYear(day, c.Catalog, eventsByDay) {
			lost = append(lost, lostFile{path: "the file with the events of " + day.String(), first: day, last: day, rows: unknownRows})
		}
	}
	for _, count := range eventsByDay {
		events += count
	}
	// In the midst of a commit, some jobs may be in two files.
	if len(lost) == 0 && events < eventsOfJobs && !c.IsHalfCommitted() {
		lost = append(lost, lostFile{path: "a file of events", first: days[0], last: days[len(days)-1], rows: eventsOfJobs})
	}
	return lost, ctx.Err()
}

// mayBeInOtherYear reports whether a log that gives no year has events on a day's date.
// The fold may have moved them to that day.
func mayBeInOtherYear(day calendar.Day, known *catalog.Catalog, eventsByDay map[calendar.Day]int64) bool {
	_, month, dayOfMonth := day.Start().Value().Date()
	return slices.ContainsFunc(known.Logs, func(log *catalog.Log) bool {
		first, last := log.Days()
		for year := log.Year - 1; log.AssumesYear() && calendar.Date(year, month, dayOfMonth) <= last; year++ {
			if other := calendar.Date(year, month, dayOfMonth); first <= other && eventsByDay[other] > 0 {
				return true
			}
		}
		return false
	})
}

// Check returns an error unless the run has put back all events of the lost files.
func (l LostFiles) Check(c *work.Cluster, changes catalog.Changes, eventsByDay map[calendar.Day]int64) error {
	if len(l) == 0 {
		return nil
	}
	parsed := map[*catalog.Log]catalog.Change{}
	isGiven := map[string]bool{}
	for _, change := range changes {
		parsed[change.Log], isGiven[change.Log.Path] = change, true
	}
	for _, file := range l {
		var absent []string
		hasNewRecords := false
		for _, log := range c.Catalog.Logs {
			first, last := log.Days()
			if log.Records == 0 || last < file.first || first > file.last {
				continue
			}
			change, wasParsed := parsed[log]
			switch {
			case !wasParsed && isGiven[log.Path]:
				absent = append(absent, "what "+log.Path+" held before")
			case !wasParsed || !change.Window.Holds(file.first.Month()):
				absent = append(absent, log.Path)
			case change.Before == nil || change.Before.Content != log.Content:
				hasNewRecords = true
			}
		}
		// Other logs may hold copies of all that the absent ones held. A count shows
		// that, unless new records could make up the number.
		var events int64
		for day := file.first; day <= file.last; day++ {
			events += eventsByDay[day]
		}
		if events < file.rows && c.Rules.IsPruned(file.first.Start()) {
			return fmt.Errorf("nothing was changed, because %s is lost and records of pruned months are no longer loaded; "+
				"restore the file from a backup, or add --force to accept the loss of what it held of later jobs", file.path)
		}
		if len(absent) == 0 && events == 0 {
			absent = []string{"the lake no longer knows their names"}
		}
		if len(absent) > 0 && (events < file.rows || hasNewRecords) {
			return fmt.Errorf("nothing was changed, because %s is lost and this run does not load all its logs (%s); "+
				"restore the file from a backup, or give those logs for all months, or add --force to accept the loss of their jobs", file.path, words.Some(slices.Compact(absent)))
		}
	}
	return nil
}
