package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// ClusterStatus says how fresh and how complete a cluster is.
type ClusterStatus struct {
	Cluster string `json:"cluster"`
	// LastRun is nil if no run is on record.
	LastRun *LastRun `json:"last_run"`
	// Interrupted says that a commit is under way, or waits for the next run.
	Interrupted bool `json:"interrupted"`
	// Months runs from the first month with rows to the last, with no gaps.
	Months []MonthStatus `json:"months"`

	FailedFiles []Failure `json:"failed_files"`
	Rejects     int64     `json:"rejects"`
	OpenJobs    int64     `json:"open_jobs"`
	// RefusedJobs has a sentence for each job that is too large to load.
	RefusedJobs []string `json:"refused_jobs"`
	// GuessedYears names the logs whose year came from their modification time.
	GuessedYears []string `json:"guessed_years"`
}

// MonthStatus counts a month's events, and the jobs that are filed under it.
type MonthStatus struct {
	Month    string `json:"month"`
	Events   int64  `json:"events"`
	Jobs     int64  `json:"jobs"`
	Attempts int64  `json:"attempts"`
	OpenJobs int64  `json:"open_jobs"`
	// DaysWithoutEvents lists days of the month, from 1, up to today in UTC.
	DaysWithoutEvents []int `json:"days_without_events"`
	// LogsPending counts the logs that have records of this month which no run
	// has loaded, because it chose other months or was stopped.
	LogsPending int `json:"logs_pending"`
}

// Status describes the named cluster of a lake, or each if cluster is empty.
// It takes no lock.
func Status(ctx context.Context, lakeDir, cluster string) ([]ClusterStatus, error) {
	return eachCluster(lakeDir, cluster, false, func(c *load.Cluster) (ClusterStatus, error) {
		count := statusCounter{cluster: c, months: map[calendar.Month]*MonthStatus{}, days: map[calendar.Day]bool{}}
		count.status = ClusterStatus{
			Cluster: c.Name(), LastRun: lastRunOf(c), Interrupted: c.Interrupted(),
			Months: []MonthStatus{}, FailedFiles: []Failure{}, RefusedJobs: []string{}, GuessedYears: []string{},
		}
		err := count.countAll(ctx)
		return count.status, err
	})
}

type statusCounter struct {
	cluster *load.Cluster
	status  ClusterStatus
	mutex   sync.Mutex
	months  map[calendar.Month]*MonthStatus
	days    map[calendar.Day]bool
}

func (c *statusCounter) countAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(defaultWorkers())
	for table, count := range map[*schemas.Table]func(load.File) error{
		schemas.Events.Table: c.countEvents, schemas.Jobs.Table: c.countJobs, schemas.Attempts.Table: c.countAttempts,
		schemas.Sources.Table: c.countSources,
	} {
		for _, file := range c.cluster.Files(table) {
			group.Go(func() error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return count(file)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if logs, err := catalog.Decode(c.cluster.State()); err == nil {
		for _, refusal := range logs.Refusals {
			c.status.RefusedJobs = append(c.status.RefusedJobs, refusal.Reason)
		}
		for _, log := range logs.Logs {
			for _, month := range log.Months {
				if month.Pending {
					c.month(month.Month).LogsPending++
				}
			}
		}
	}
	c.listMonths(calendar.DayOf(schemas.TimeOf(time.Now())))
	return nil
}

func (c *statusCounter) month(month calendar.Month) *MonthStatus {
	if c.months[month] == nil {
		c.months[month] = &MonthStatus{Month: month.String(), DaysWithoutEvents: []int{}}
	}
	return c.months[month]
}

// add counts a file's rows in its month.
func (c *statusCounter) add(file load.File, count func(*MonthStatus)) error {
	month, err := calendar.ParseMonth(file.Month)
	if err == nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		count(c.month(month))
	}
	return err
}

func (c *statusCounter) countEvents(file load.File) error {
	var rows int64
	days, timeColumn := map[calendar.Day]bool{}, load.Query{Columns: []string{"event_time"}}
	err := load.ScanPacked(schemas.Events.Table, file, timeColumn, func(row schemas.Row) error {
		rows++
		if row != "" {
			moment, _ := row.Number(0)
			days[calendar.DayOf(schemas.UnixMicro(moment.Int()))] = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.add(file, func(month *MonthStatus) {
		month.Events += rows
		maps.Copy(c.days, days)
	})
}

func (c *statusCounter) countJobs(file load.File) error {
	var rows, open int64
	err := load.Scan(schemas.Jobs, file, load.Query{Columns: []string{"state", "end_time"}}, func(job *schemas.Job) error {
		rows++
		if !schemas.IsOver(job.State) && !job.EndTime.Valid() {
			open++
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.add(file, func(month *MonthStatus) {
		month.Jobs, month.OpenJobs, c.status.OpenJobs = month.Jobs+rows, month.OpenJobs+open, c.status.OpenJobs+open
	})
}

func (c *statusCounter) countAttempts(file load.File) error {
	var rows int64
	err := load.ScanPacked(schemas.Attempts.Table, file, load.Query{Columns: []string{}}, func(schemas.Row) error {
		rows++
		return nil
	})
	if err != nil {
		return err
	}
	return c.add(file, func(month *MonthStatus) { month.Attempts += rows })
}

func (c *statusCounter) countSources(file load.File) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return load.Scan(schemas.Sources, file, load.Query{}, func(source *schemas.Source) error {
		c.status.Rejects += source.Rejected.Value()
		if source.Status == schemas.SourceFailed {
			c.status.FailedFiles = append(c.status.FailedFiles, Failure{source.Path, source.Reason})
		}
		if source.YearSource == schemas.FromMtime {
			c.status.GuessedYears = append(c.status.GuessedYears, source.Path)
		}
		return nil
	})
}

func (c *statusCounter) listMonths(today calendar.Day) {
	months := slices.Sorted(maps.Keys(c.months))
	if len(months) == 0 {
		return
	}
	for month := months[0]; month <= months[len(months)-1]; month++ {
		status, first := c.month(month), month.FirstDay()
		for day := first; day <= min(month.LastDay(), today); day++ {
			if !c.days[day] {
				status.DaysWithoutEvents = append(status.DaysWithoutEvents, int(day-first)+1)
			}
		}
		c.status.Months = append(c.status.Months, *status)
	}
}
