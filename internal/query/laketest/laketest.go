// Package laketest makes lakes of given rows, for the tests of the packages that read one.
package laketest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Job is a row of jobs with its attempts.
type Job struct {
	schemas.Job
	Attempts []schemas.Attempt
}

// At reads a time such as 2025-03-31T18:00, in UTC.
func At(text string) schemas.Time {
	moment, err := time.Parse("2006-01-02T15:04", text)
	if err != nil {
		panic(err)
	}
	return schemas.TimeOf(moment)
}

// Submitted returns a job that waits in the queue batch.
func Submitted(id, user string, at schemas.Time) *Job {
	return &Job{Job: schemas.Job{
		JobKey: fmt.Sprint(id, ":", at.Unix()), JobID: id, JobNumber: schemas.LeadingNumber(id),
		UserName: user, Queue: "batch", State: schemas.Pending,
		SubmitTime: at, FirstEventTime: at, LastEventTime: at,
		AttemptCount: schemas.IntOf(0), WallSeconds: schemas.FloatOf(0),
	}}
}

// Ran adds an attempt in the job's present queue, and takes its outcome for the job's state.
func (j *Job) Ran(start schemas.Time, hours float64, cpus int64, outcome string) *Job {
	wall := schemas.FloatOf(3600 * hours)
	core := schemas.FloatOf(wall.Value() * float64(cpus))
	end := start.AddSeconds(wall.Value())
	j.AttemptCount = j.AttemptCount.Add(schemas.IntOf(1))
	j.Attempts = append(j.Attempts, schemas.Attempt{
		JobKey: j.JobKey, JobID: j.JobID, JobNumber: j.JobNumber, Attempt: j.AttemptCount,
		UserName: j.UserName, Account: j.Account, Queue: j.Queue, Outcome: outcome,
		StartTime: start, EndTime: end, WallSeconds: wall, CoreSeconds: core, AllocCPUs: schemas.IntOf(cpus),
	})
	j.State = outcome
	j.AllocCPUs = schemas.IntOf(cpus)
	j.StartTime = j.StartTime.Min(start)
	j.EndTime, j.LastEventTime = end, end
	j.WallSeconds, j.LastWallSeconds = j.WallSeconds.Add(wall), wall
	j.CoreSeconds = j.CoreSeconds.Add(core)
	return j
}

// With returns the job after a change.
func (j *Job) With(change func(*Job)) *Job {
	change(j)
	return j
}

// Write commits jobs as all that a cluster of the lake in dir holds. It files them as a run
// does on a busy cluster, with a file for each day of each table. Each job gets its last event.
func Write(t testing.TB, dir, name string, inventory load.Inventory, jobs ...*Job) {
	t.Helper()
	jobRows, attemptRows, eventRows := days{}, days{}, days{}
	for _, job := range jobs {
		submitted := calendar.DayOf(cmp.Or(job.SubmitTime, job.FirstEventTime))
		jobRows.add(submitted, schemas.Jobs.Pack(nil, &job.Job))
		last := schemas.Event{JobID: job.JobID, JobNumber: job.JobNumber, EventTime: job.LastEventTime}
		eventRows.add(calendar.DayOf(last.EventTime), schemas.Events.Pack(nil, &last))
		for _, attempt := range job.Attempts {
			started := min(max(calendar.DayOf(attempt.StartTime), submitted), submitted.Month().LastDay())
			attemptRows.add(started, schemas.Attempts.Pack(nil, &attempt))
		}
	}
	lake, err := load.Prepare(dir, 1, load.ScratchDisk{})
	must(t, err)
	cluster, err := lake.Lock(name)
	must(t, err)
	defer cluster.Close()
	_, _, err = cluster.ReadPolicy()
	must(t, err)
	commit := cluster.Begin()
	tables := map[*schemas.Table]days{schemas.Jobs.Table: jobRows, schemas.Attempts.Table: attemptRows, schemas.Events.Table: eventRows}
	for table, rows := range tables {
		commit.Replace(cluster.Files(table), rows.stage(t, commit, table)...)
	}
	must(t, commit.Finish(nil, inventory))
}

// days holds the rows of each file of a table.
type days map[calendar.Day][]schemas.Row

func (d days) add(day calendar.Day, packed []byte) { d[day] = append(d[day], schemas.Row(packed)) }

func (d days) stage(t testing.TB, commit *load.Commit, table *schemas.Table) (files []load.StagedFile) {
	t.Helper()
	encoder := load.NewEncoder(table)
	for _, day := range slices.Sorted(maps.Keys(d)) {
		for _, row := range d[day] {
			encoder.Append(row)
		}
		writer, err := commit.Create(table, day.Month().String(), day.String())
		must(t, err)
		encoded, err := encoder.Marshal()
		must(t, errors.Join(err, writer.Write(encoded), writer.Close()))
		files = append(files, writer.Staged())
	}
	return files
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
