package query

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func openAll(t *testing.T, dir string) Question {
	t.Helper()
	source, err := Open(dir, "")
	must(t, err)
	t.Cleanup(source.Close)
	return Question{Source: source, Period: NewPeriod(calendar.AllDays, time.UTC)}
}

func describe(cluster string, job *schemas.Job, attempts []schemas.Attempt) string {
	text := cluster + " " + job.JobKey
	for _, attempt := range attempts {
		text += " " + attempt.StartTime.String()
	}
	return text
}

// readAll describes each job with its attempts.
func readAll(t *testing.T, q Question) (all []string, _ error) {
	err := JobScan[[]string]{
		Detail: WithAttempts, AttemptColumns: []string{"start_time"},
		Read: func(jobs iter.Seq[*Job]) (part []string) {
			for job := range jobs {
				part = append(part, describe(job.Cluster, &job.Job, job.Attempts))
			}
			return part
		},
		Collect: func(part []string) { all = append(all, part...) },
	}.Run(t.Context(), q)
	return all, err
}

// randomJobs are submitted over three months, and have up to three attempts, which may be weeks apart.
// Their numbers wrap, some are tasks of one array, and some have no number.
func randomJobs(random *rand.Rand) (jobs []*laketest.Job) {
	submitted := laketest.At("2025-01-25T00:00")
	for i := range 60 {
		submitted = submitted.AddSeconds(float64(1 + random.IntN(40*3600)))
		id := []string{fmt.Sprint(i % 25), fmt.Sprint(i % 25), fmt.Sprint("7_", i), "x"}[random.IntN(3)+i/57]
		job := laketest.Submitted(id, []string{"ada", "ben"}[random.IntN(2)], submitted)
		for range random.IntN(4) {
			job.Ran(job.LastEventTime.AddSeconds(float64(random.IntN(20*86400))), 1, 1, schemas.Requeued)
		}
		jobs = append(jobs, job)
	}
	return jobs
}

func TestEachJobComesOnceWithAllItsAttemptsHoweverTheWorkIsDivided(t *testing.T) {
	dir, jobs := t.TempDir(), randomJobs(rand.New(rand.NewPCG(3, 4)))
	march := NewPeriod(calendar.Date(2025, 3, 1).Month().Days(), time.UTC)
	var want, wantOfAdaInMarch []string
	for _, cluster := range []string{"copy", "hpc"} {
		laketest.Write(t, dir, cluster, load.Inventory{}, jobs...)
		for _, job := range jobs {
			want = append(want, describe(cluster, &job.Job, job.Attempts))
			if job.UserName == "ada" && job.SubmitTime.Before(march.Until()) && !job.LastEventTime.Before(march.From()) {
				wantOfAdaInMarch = append(wantOfAdaInMarch, want[len(want)-1])
			}
		}
	}
	all := openAll(t, dir)
	for workers, batchBytes := range map[int]int64{1: 0, 2: 1, 8: 2000} {
		all.Workers, all.maxBatchBytes = workers, batchBytes
		ofAda := Question{Source: all.Source, Period: march, Where: []Condition{{Name: "user", Values: []string{"ada"}}}}
		for q, want := range map[*Question][]string{&all: want, &ofAda: wantOfAdaInMarch} {
			got, err := readAll(t, *q)
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Errorf("%d workers: %v (-want +got):\n%s", workers, err, diff)
			}
		}
	}
}

func TestAFilterByDayReadsOnlyTheFilesThatItNeeds(t *testing.T) {
	dir := t.TempDir()
	var jobs []*laketest.Job
	for day := 1; day <= 28; day++ {
		noon := laketest.At(fmt.Sprintf("2025-03-%02dT12:00", day))
		jobs = append(jobs, laketest.Submitted(fmt.Sprint(day), "ada", noon).Ran(noon, 1, 1, schemas.Completed))
	}
	jobs[2].Ran(laketest.At("2025-03-20T00:00"), 1, 1, schemas.Completed)
	laketest.Write(t, dir, "hpc", load.Inventory{}, jobs...)

	q := openAll(t, dir)
	q.Period = NewPeriod(calendar.Days{First: calendar.Date(2025, 3, 10), Last: calendar.Date(2025, 3, 10)}, time.UTC)
	for table, needed := range map[*schemas.Table]string{schemas.Jobs.Table: "03 10", schemas.Attempts.Table: "03 10 20"} {
		for _, file := range q.Files(table) {
			if !slices.Contains(strings.Fields(needed), file.Name[len("2025-03-"):]) {
				must(t, os.Remove(file.Path))
			}
		}
	}
	got, err := readAll(t, q)
	want := []string{describe("hpc", &jobs[2].Job, jobs[2].Attempts), describe("hpc", &jobs[9].Job, jobs[9].Attempts)}
	if !slices.Equal(got, want) || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAJobThatLacksAnAttemptEndsTheScan(t *testing.T) {
	dir, start := t.TempDir(), laketest.At("2025-03-01T00:00")
	job := laketest.Submitted("7", "ada", start).Ran(start, 1, 1, schemas.Requeued).Ran(start.AddSeconds(9999), 1, 1, schemas.Completed)
	job.Attempts = job.Attempts[:1]
	laketest.Write(t, dir, "hpc", load.Inventory{}, job)
	if got, err := readAll(t, openAll(t, dir)); len(got) > 0 || err == nil || !strings.Contains(err.Error(), "etl verify") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAListIsTheSameWhereverItsRowsWait(t *testing.T) {
	dir, jobs := t.TempDir(), randomJobs(rand.New(rand.NewPCG(7, 8)))
	laketest.Write(t, dir, "hpc", load.Inventory{}, jobs...)
	slices.SortStableFunc(jobs, func(a, b *laketest.Job) int { return len(b.Attempts) - len(a.Attempts) })
	q := openAll(t, dir)
	fields, err := q.JobFields().Named("job_key", "attempt_count")
	must(t, err)
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	for _, list := range []JobList{{}, {Limit: 3}, {maxInMemory: 5}, {Limit: 20, maxInMemory: 5}} {
		list.Fields, list.SortBy = fields, fields[1]
		written := 0
		total, err := list.Run(t.Context(), q, func(values []any) error {
			if want := jobs[written].JobKey; values[0] != want {
				t.Errorf("%+v: row %d is %v, want %s", list, written, values, want)
			}
			written++
			return nil
		})
		if err != nil || total != int64(len(jobs)) || written != list.Limit && written != len(jobs) {
			t.Errorf("%+v: wrote %d of %d, %v", list, written, total, err)
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
