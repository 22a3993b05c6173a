package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/schemas"
)

func TestMissingAttemptsAreBookedAtTheStartOfTheJob(t *testing.T) {
	f, sums := newFigures(calendarOf2024(t, "UTC")), new(attemptSums)
	first, start, end := at(t, "2024-03-01T12:00:00Z"), at(t, "2024-03-05T01:00:00Z"), at(t, "2024-03-05T02:00:00Z")
	f.addAttempt("a", &schemas.Attempt{StartTime: start, EndTime: end,
		WallSeconds: schemas.FloatOf(3600), CoreSeconds: schemas.FloatOf(7200)}, sums)
	f.addJob("a", &schemas.Job{StartTime: first, WallSeconds: schemas.FloatOf(4 * 3600), CoreSeconds: schemas.FloatOf(8 * 3600)}, sums)

	var got []string
	for _, row := range f.dayTable().Rows {
		got = append(got, fmt.Sprint(row[0].Text, " core ", row[1].Exact, " GPU ", row[2].Exact, " lost ", row[4].Exact))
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
	f := newFigures(calendarOf2024(t, "UTC"))
	f.addJob("a", &schemas.Job{State: schemas.Pending, WallSeconds: schemas.FloatOf(0)}, nil)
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
