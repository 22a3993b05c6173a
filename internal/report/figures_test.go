package report

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

func at(t *testing.T, text string) schemas.Time {
	t.Helper()
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return schemas.TimeOf(moment)
}

func figuresOf2024(t *testing.T) *figures {
	t.Helper()
	return newFigures(query.NewPeriod(at(t, "2024-01-01T00:00:00Z").Value(), at(t, "2024-12-01T00:00:00Z").Value(), time.UTC))
}

func TestMissingAttemptsAreBookedAtTheStartOfTheJob(t *testing.T) {
	f, sums := figuresOf2024(t), new(query.AttemptSums)
	first, start, end := at(t, "2024-03-01T12:00:00Z"), at(t, "2024-03-05T01:00:00Z"), at(t, "2024-03-05T02:00:00Z")
	// The job is read before its attempt is collected, as workers may do.
	attempts, jobs := newPart("a", f.period), newPart("a", f.period)
	jobs.addJob(&schemas.Job{StartTime: first, WallSeconds: schemas.FloatOf(4 * 3600), CoreSeconds: schemas.FloatOf(8 * 3600)}, sums)
	attempts.addAttempt(&schemas.Attempt{StartTime: start, EndTime: end,
		WallSeconds: schemas.FloatOf(3600), CoreSeconds: schemas.FloatOf(7200), LostSeconds: schemas.FloatOf(0)}, sums)
	f.addPart(attempts)
	f.addPart(jobs)

	var got []string
	for _, row := range f.dayTable().Rows {
		got = append(got, fmt.Sprint(row[0].Text, " core ", row[1].Exact, " GPU ", row[2].Exact, " lost ", row[5].Exact))
	}
	want := []string{"2024-03-01 core 6 GPU NULL lost NULL", "2024-03-05 core 2 GPU NULL lost 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRankingKeepsTheHighestInAnyOrder(t *testing.T) {
	var r ranking
	for i := range 101 {
		score := i * 37 % 101
		r.offer("a", &schemas.Job{JobKey: fmt.Sprint(score)}, float64(score))
	}
	var keys []string
	for _, job := range r.top {
		keys = append(keys, job.JobKey)
	}
	if got, want := strings.Join(keys, " "), "100 99 98 97 96 95 94 93 92 91"; got != want || r.offered != 101 {
		t.Errorf("kept %s of %d, want %s of 101", got, r.offered, want)
	}
}

func TestAJobThatNeverRanGetsSentencesInPlaceOfEmptyCharts(t *testing.T) {
	f := figuresOf2024(t)
	jobs := newPart("a", f.period)
	jobs.addJob(&schemas.Job{State: schemas.Pending, WallSeconds: schemas.FloatOf(0)}, nil)
	f.addPart(jobs)
	page, err := render(f, Options{Zone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	if charts := strings.Count(string(page), "<svg"); charts != 1 {
		t.Errorf("%d charts, want only that of outcomes", charts)
	}
	if !strings.Contains(string(page), "No job ran in this period.") {
		t.Error("the page does not say that no job ran")
	}
}

// randomJobs returns jobs of 2024 that each ran once, with times that are not whole seconds.
func randomJobs(t *testing.T, count int) (jobs []schemas.Job, attempts []schemas.Attempt) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for i := range count {
		start, seconds := at(t, "2024-03-01T00:00:00Z").AddSeconds(random.Float64()*1e6), random.Float64()*2e5
		job := schemas.Job{
			JobKey: fmt.Sprint(i), JobID: fmt.Sprint(i), UserName: pick("ada", "bo", "cy"), Queue: pick("short", "long"),
			State:     pick(schemas.Completed, schemas.Failed, schemas.NodeFail, schemas.Running),
			StartTime: start, EndTime: start.AddSeconds(seconds), WaitSeconds: schemas.FloatOf(random.Float64() * 1e4),
			WallSeconds: schemas.FloatOf(seconds), CoreSeconds: schemas.FloatOf(3 * seconds), LostWallSeconds: schemas.FloatOf(seconds),
			CPUEfficiency: schemas.FloatOf(random.Float64()), MemoryEfficiency: schemas.FloatOf(random.Float64()),
			AllocMemoryBytes: schemas.IntOf(1 << 36), PeakMemoryBytes: schemas.IntOf(1 << 30),
			Doubts: []string{pick(schemas.DoubtAmbiguousTime, schemas.DoubtZoneConflict)}, FailedStartCount: schemas.IntOf(2), FailedStartHosts: []string{pick("n1", "n4")},
			Findings: []string{pick(schemas.FindingLowCPUUse, schemas.FindingRestartLoop, schemas.FindingMemoryOverrequest, schemas.FindingAttemptsMissing)},
		}
		jobs = append(jobs, job)
		attempts = append(attempts, schemas.Attempt{
			UserName: job.UserName, StartTime: start, EndTime: job.EndTime, WallSeconds: job.WallSeconds, CoreSeconds: job.CoreSeconds,
			Hosts: []string{pick("n1", "n2", "n3")}, Outcome: job.State,
		})
	}
	return jobs, attempts
}

func TestThePageIsTheSameHoweverTheRowsAreDivided(t *testing.T) {
	jobs, attempts := randomJobs(t, 300)
	var pages [][]byte
	for _, rowsPerPart := range []int{300, 47} {
		f := figuresOf2024(t)
		for first := 0; first < len(jobs); first += rowsPerPart {
			p := newPart("a", f.period)
			for i := first; i < min(first+rowsPerPart, len(jobs)); i++ {
				p.addAttempt(&attempts[i], nil)
				p.addJob(&jobs[i], nil)
			}
			f.addPart(p)
		}
		page, err := render(f, Options{Zone: time.UTC})
		if err != nil || f.jobCount != 300 {
			t.Fatalf("%d jobs, %v", f.jobCount, err)
		}
		pages = append(pages, page)
	}
	if !bytes.Equal(pages[0], pages[1]) {
		t.Error("the pages differ")
	}
}
