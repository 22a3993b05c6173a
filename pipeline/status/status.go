// Package status says how fresh and how complete a cluster of a lake is.
package status

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline"
	"github.com/joblake/joblake/pipeline/internal/repair"
	"github.com/joblake/joblake/schemas"
)

// Summary says how fresh and how complete a cluster is.
type Summary struct {
	Cluster string `json:"cluster"`
	// LastRun is nil if no run is on record.
	LastRun *pipeline.LastRun `json:"last_run"`
	// Interrupted says that a commit waits for the next run to finish it.
	Interrupted bool `json:"interrupted"`
	// Outdated says that an earlier release wrote the cluster, so that its doubts
	// are not known until a run upgrades it.
	Outdated bool `json:"outdated"`
	// NewestEvent leaves out events in the future, and is nil if there is no other.
	NewestEvent *time.Time `json:"newest_event"`
	// Months runs from the first month with rows to the last, with no gaps.
	Months []Month `json:"months"`

	FailedFiles []pipeline.Failure `json:"failed_files"`
	Rejects     int64              `json:"rejects"`
	OpenJobs    int64              `json:"open_jobs"`
	JobsInDoubt int64              `json:"jobs_in_doubt"`
	// Doubts has an entry for each doubt that a job has, by name.
	Doubts []DoubtCount `json:"doubts"`
	// RefusedJobs has a sentence for each job that is too large to load.
	RefusedJobs []string `json:"refused_jobs"`
	// GuessedYears names the logs whose year came from their modification time.
	GuessedYears []string `json:"guessed_years"`
}

// DoubtCount counts the jobs that have one value in their doubts.
type DoubtCount struct {
	Doubt        string `json:"doubt"`
	Jobs         int64  `json:"jobs"`
	ExampleJobID string `json:"example_job_id"`
}

// Month counts a month's events, and the jobs that are filed under it.
type Month struct {
	Month       string `json:"month"`
	Events      int64  `json:"events"`
	Jobs        int64  `json:"jobs"`
	Attempts    int64  `json:"attempts"`
	OpenJobs    int64  `json:"open_jobs"`
	JobsInDoubt int64  `json:"jobs_in_doubt"`
	// The longest time between two events that begins in the month. Both are nil if
	// there is none. Events in the future do not count.
	LongestSilenceSeconds *float64   `json:"longest_silence_seconds"`
	LongestSilenceFrom    *time.Time `json:"longest_silence_from"`
	// DaysWithoutEvents lists days of the month, from 1, up to today in UTC.
	DaysWithoutEvents []int `json:"days_without_events"`
	// LogsPending counts the logs that have records of this month which no run
	// has loaded, because it chose other months or was stopped.
	LogsPending int `json:"logs_pending"`
	// Caveats is for the caller to fill.
	Caveats []string `json:"caveats"`
}

// Of describes a cluster.
func Of(ctx context.Context, c *load.Cluster) (Summary, error) {
	now := schemas.TimeOf(time.Now())
	counts, err := countFiles(ctx, c, now)
	if err != nil {
		return Summary{}, err
	}
	count := counter{months: map[calendar.Month]*Month{}, days: map[calendar.Day]bool{}}
	count.status = Summary{
		Cluster: c.Name(), LastRun: pipeline.LastRunOf(c), Interrupted: c.IsInterrupted(), Outdated: c.IsOutdated(), Doubts: sumDoubts(counts),
		Months: []Month{}, FailedFiles: []pipeline.Failure{}, RefusedJobs: []string{}, GuessedYears: []string{},
	}
	count.addRows(counts)
	count.addSilences(counts)
	count.addCatalog(ctx, c)
	count.listMonths(calendar.DayOf(now))
	err = count.addSources(c)
	return count.status, err
}

type counter struct {
	status Summary
	months map[calendar.Month]*Month
	days   map[calendar.Day]bool
}

func (c *counter) month(month calendar.Month) *Month {
	if c.months[month] == nil {
		c.months[month] = &Month{Month: month.String(), DaysWithoutEvents: []int{}, Caveats: []string{}}
	}
	return c.months[month]
}

func (c *counter) addRows(counts []*fileCount) {
	for _, count := range counts {
		month := c.month(count.month)
		month.Events += count.events
		month.Jobs += count.jobs
		month.Attempts += count.attempts
		month.OpenJobs += count.openJobs
		month.JobsInDoubt += count.jobsInDoubt
		c.status.OpenJobs += count.openJobs
		c.status.JobsInDoubt += count.jobsInDoubt
		maps.Copy(c.days, count.days)
	}
}

// addSilences relies on each file of events holding later days than the one before.
func (c *counter) addSilences(counts []*fileCount) {
	months, latest := map[calendar.Month]*activity{}, new(activity)
	for _, count := range counts {
		if !count.past.first.Valid() {
			continue
		}
		if months[count.month] == nil {
			latest.endSilence(count.past.first)
			latest = new(activity)
			months[count.month] = latest
		}
		latest.extend(count.past)
	}
	for month, events := range months {
		if longest := events.longest; longest.seconds > 0 {
			status := c.month(month)
			status.LongestSilenceSeconds, status.LongestSilenceFrom = &longest.seconds, new(longest.from.Value())
		}
	}
	if latest.last.Valid() {
		c.status.NewestEvent = new(latest.last.Value())
	}
}

// addCatalog adds nothing if the catalog cannot be had, which is for etl verify to say.
func (c *counter) addCatalog(ctx context.Context, cluster *load.Cluster) {
	logs, err := repair.CatalogOf(ctx, cluster)
	if err != nil {
		return
	}
	for _, job := range logs.Refused() {
		c.status.RefusedJobs = append(c.status.RefusedJobs, job.Detail)
	}
	for _, log := range logs.Logs {
		for _, month := range log.Months {
			if month.Pending {
				c.month(month.Month).LogsPending++
			}
		}
	}
}

func (c *counter) addSources(cluster *load.Cluster) error {
	columns := load.Query{Columns: []string{"path", "status", "reason", "rejected", "year_source"}}
	for _, file := range cluster.Files(schemas.Sources.Table) {
		err := load.Scan(schemas.Sources, file, columns, func(source *schemas.Source) error {
			c.status.Rejects += source.Rejected.Value()
			if source.Status == schemas.SourceFailed {
				c.status.FailedFiles = append(c.status.FailedFiles, pipeline.Failure{Path: source.Path, Reason: source.Reason})
			}
			if source.YearSource == schemas.FromMtime {
				c.status.GuessedYears = append(c.status.GuessedYears, source.Path)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *counter) listMonths(today calendar.Day) {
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
