package status

import (
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/machine"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// fileCount is what the rows of a file add to the status of its month.
type fileCount struct {
	month calendar.Month

	events, jobs, attempts, openJobs, jobsInDoubt int64

	days   map[calendar.Day]bool
	past   activity // of the events that are not in the future
	doubts map[string]*DoubtCount
}

// countFiles returns a count for each file of events, jobs and attempts, each
// table's in order of time.
func countFiles(ctx context.Context, cluster *load.Cluster, now schemas.Time) ([]*fileCount, error) {
	var counts []*fileCount
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(machine.Workers())
	start := func(table *schemas.Table, read func(*fileCount, load.File) error) {
		for _, file := range cluster.Files(table) {
			count := new(fileCount)
			counts = append(counts, count)
			group.Go(func() (err error) {
				if err := ctx.Err(); err != nil {
					return err
				}
				count.month, err = calendar.ParseMonth(file.Month)
				if err != nil {
					return err
				}
				return read(count, file)
			})
		}
	}
	start(schemas.Events.Table, func(count *fileCount, file load.File) error { return count.readEvents(file, now) })
	start(schemas.Jobs.Table, (*fileCount).readJobs)
	start(schemas.Attempts.Table, (*fileCount).readAttempts)
	return counts, group.Wait()
}

func (c *fileCount) readEvents(file load.File, now schemas.Time) error {
	c.days = map[calendar.Day]bool{}
	times := eventTimes{}
	err := load.ScanPacked(schemas.Events.Table, file, load.Query{Columns: []string{"event_time"}}, func(row schemas.Row) error {
		c.events++
		if row == "" {
			return nil
		}
		micros, _ := row.Number(0)
		moment := schemas.UnixMicro(micros.Int())
		c.days[calendar.DayOf(moment)] = true
		if !now.Before(moment) {
			times.add(moment)
		}
		return nil
	})
	c.past = times.activity()
	return err
}

func (c *fileCount) readJobs(file load.File) error {
	err := load.Scan(schemas.Jobs, file, load.Query{Columns: []string{"state", "end_time", "doubts"}}, func(job *schemas.Job) error {
		c.jobs++
		if !schemas.IsOver(job.State) && !job.EndTime.Valid() {
			c.openJobs++
		}
		if len(job.Doubts) > 0 {
			c.jobsInDoubt++
		}
		return nil
	})
	if err != nil || c.jobsInDoubt == 0 {
		return err
	}
	// Ids are slow to read, and few files need them.
	c.doubts = map[string]*DoubtCount{}
	return load.Scan(schemas.Jobs, file, load.Query{Columns: []string{"job_id", "doubts"}}, func(job *schemas.Job) error {
		for _, doubt := range job.Doubts {
			addDoubt(c.doubts, DoubtCount{Doubt: doubt, Jobs: 1, ExampleJobID: job.JobID})
		}
		return nil
	})
}

// addDoubt keeps the first example. It copies text, which would otherwise keep
// its row group in memory.
func addDoubt(doubts map[string]*DoubtCount, more DoubtCount) {
	if doubts[more.Doubt] == nil {
		first := &DoubtCount{Doubt: strings.Clone(more.Doubt), ExampleJobID: strings.Clone(more.ExampleJobID)}
		doubts[first.Doubt] = first
	}
	doubts[more.Doubt].Jobs += more.Jobs
}

// sumDoubts returns the doubts of all files, by name.
func sumDoubts(counts []*fileCount) []DoubtCount {
	doubts := map[string]*DoubtCount{}
	for _, count := range counts {
		for _, doubt := range count.doubts {
			addDoubt(doubts, *doubt)
		}
	}
	sums := []DoubtCount{}
	for _, name := range slices.Sorted(maps.Keys(doubts)) {
		sums = append(sums, *doubts[name])
	}
	return sums
}

func (c *fileCount) readAttempts(file load.File) error {
	return load.ScanPacked(schemas.Attempts.Table, file, load.Query{Columns: []string{}}, func(schemas.Row) error {
		c.attempts++
		return nil
	})
}
