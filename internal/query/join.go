package query

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Month is the jobs that one cluster has filed under one month, with their attempts.
type Month struct {
	Cluster        string
	Jobs, Attempts []File

	hasJobsInPeriod bool
	// Most jobs ran once and need no join. sums holds only the others, by key, so
	// that memory does not grow with the rest.
	sums map[string]*AttemptSums
}

// SumsOf returns where to add up the attempts of a job of the period, or nil if
// its one attempt has the job's own figures. Workers may call it.
func (m *Month) SumsOf(jobKey string) *AttemptSums { return m.sums[jobKey] }

// JobColumns are those that [Period.Covers] and [Source.Months] need.
var JobColumns = []string{
	"job_key", "submit_time", "start_time", "end_time", "first_event_time", "last_event_time",
	"attempt_count", "wall_seconds", "last_wall_seconds", "state",
}

// Months returns those with a job that period covers, by cluster and in order of
// time. It looks at every month, since a job is filed under its submission and
// may run long after.
func (s Source) Months(ctx context.Context, period Period) ([]*Month, error) {
	months, err := s.listMonths()
	if err != nil {
		return nil, err
	}
	scans := make([]AnyScan, len(months))
	for i, month := range months {
		scans[i] = month.findJobs(period)
	}
	if err := s.Execute(ctx, scans...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(months, func(month *Month) bool { return !month.hasJobsInPeriod }), nil
}

func (s Source) listMonths() ([]*Month, error) {
	jobs, err := s.Files(schemas.Jobs.Table)
	if err != nil {
		return nil, err
	}
	attempts, err := s.Files(schemas.Attempts.Table)
	if err != nil {
		return nil, err
	}
	type folder struct{ cluster, month string }
	var months []*Month
	byFolder := map[folder]*Month{}
	for _, file := range jobs {
		month := byFolder[folder{file.Cluster, file.Month}]
		if month == nil {
			month = &Month{Cluster: file.Cluster, sums: map[string]*AttemptSums{}}
			byFolder[folder{file.Cluster, file.Month}] = month
			months = append(months, month)
		}
		month.Jobs = append(month.Jobs, file)
	}
	for _, file := range attempts {
		if month := byFolder[folder{file.Cluster, file.Month}]; month != nil {
			month.Attempts = append(month.Attempts, file)
		}
	}
	return months, nil
}

func (m *Month) findJobs(period Period) AnyScan {
	type found struct {
		hasJobsInPeriod bool
		sums            map[string]*AttemptSums
	}
	return Scan[schemas.Job, found]{
		Table: schemas.Jobs, Files: m.Jobs, Query: load.Query{Columns: JobColumns},
		Read: func(_ string, jobs iter.Seq[*schemas.Job]) found {
			part := found{sums: map[string]*AttemptSums{}}
			for job := range jobs {
				if !period.Covers(job) {
					continue
				}
				part.hasJobsInPeriod = true
				if needsJoin(job) {
					part.sums[strings.Clone(job.JobKey)] = &AttemptSums{lastEventTime: job.LastEventTime}
				}
			}
			return part
		},
		Collect: func(part found) {
			m.hasJobsInPeriod = m.hasJobsInPeriod || part.hasJobsInPeriod
			maps.Copy(m.sums, part.sums)
		},
	}
}

// needsJoin is false for a job that never ran, or ran once and is over.
func needsJoin(job *schemas.Job) bool {
	if job.AttemptCount.Value() == 0 {
		return job.WallSeconds.Value() != 0
	}
	return job.AttemptCount.Value() > 1 || job.WallSeconds != job.LastWallSeconds || !schemas.IsOver(job.State)
}

// AttemptSums is what the attempts of one job add up to. A job's attempts can lie
// in several parts, so its methods belong in a scan's Collect.
type AttemptSums struct {
	lastEventTime schemas.Time
	used          Usage
	// MeasuredCoreSeconds is that of the attempts whose CPU time is known.
	MeasuredCoreSeconds schemas.Float
}

// Add adds one attempt. hasCPUTime says whether its cpu_seconds is known.
func (s *AttemptSums) Add(used Usage, hasCPUTime bool) {
	s.used.Add(used)
	if hasCPUTime {
		s.MeasuredCoreSeconds = s.MeasuredCoreSeconds.Add(used.CoreSeconds)
	}
}

// MissingColumns are those that [AttemptSums.Missing] needs beside [JobColumns].
var MissingColumns = []string{"core_seconds", "gpu_seconds", "node_seconds", "billing_seconds", "alloc_nodes", "billing"}

// Missing returns what the job used beyond its attempts, if anything. The logs do
// not say when, so it falls on the job's start.
func (s *AttemptSums) Missing(job *schemas.Job) (_ Span, ok bool) {
	// A smaller gap between a job and its attempts is rounding.
	const roundingSeconds = 0.001
	wall := less(job.WallSeconds, s.used.WallSeconds)
	rest := Usage{
		WallSeconds: wall,
		CoreSeconds: less(job.CoreSeconds, s.used.CoreSeconds),
		GPUSeconds:  less(job.GPUSeconds, s.used.GPUSeconds),
		// The jobs of the first release have neither of these sums.
		NodeSeconds:    cmp.Or(less(job.NodeSeconds, s.used.NodeSeconds), product(wall, floatOf(job.AllocNodes))),
		BillingSeconds: cmp.Or(less(job.BillingSeconds, s.used.BillingSeconds), product(wall, job.Billing)),
	}
	start := cmp.Or(job.StartTime, job.FirstEventTime)
	largest := max(math.Abs(wall.Value()), math.Abs(rest.CoreSeconds.Value()), math.Abs(rest.GPUSeconds.Value()))
	return Span{rest, start, start}, largest > roundingSeconds
}

// less subtracts what is known of an amount, and leaves an unknown value unknown.
func less(value, amount schemas.Float) schemas.Float {
	if !value.Valid() {
		return value
	}
	return schemas.FloatOf(value.Value() - amount.Value())
}
