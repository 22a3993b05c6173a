// Package foldtest checks the rows that events in [notation] fold into.
package foldtest

import (
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
	"github.com/joblake/joblake/transform/internal/fold"
	"github.com/joblake/joblake/transform/internal/notation"
)

// Case is events and all the rows that they fold into: a line for each job
// in the order of their keys, each followed by a line for each of its attempts.
type Case = struct{ Name, Events, Rows string }

// Check folds each case, and compares the columns that its rows name.
func Check(t *testing.T, cases []Case) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			var wantWords [][]string
			var want, got []string
			for line := range strings.Lines(strings.TrimSpace(c.Rows)) {
				words := notation.Words(line)
				wantWords, want = append(wantWords, words), append(want, strings.Join(words, " "))
			}
			show := func(kind string, table *schemas.Table, row any) {
				words := []string{kind}
				if n := len(got); n < len(want) && strings.HasPrefix(want[n], kind) {
					for _, word := range wantWords[n][1:] {
						column, _, _ := strings.Cut(word, "=")
						words = append(words, column+"="+notation.Column(table, row, column))
					}
				}
				got = append(got, strings.Join(words, " "))
			}
			for _, result := range Fold(Events(c.Events)) {
				CheckSound(t, &result)
				show("job", schemas.Jobs.Table, &result.Job)
				for _, attempt := range result.Attempts {
					show("attempt", schemas.Attempts.Table, &attempt)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			CheckErasable(t, Events(c.Events))
		})
	}
}

// CheckSound checks what holds of every job, whatever its events.
func CheckSound(t *testing.T, result *transform.Result) {
	t.Helper()
	job := &result.Job
	must := func(holds bool, rule string) {
		t.Helper()
		if !holds {
			t.Errorf("job %s: %s", job.JobKey, rule)
		}
	}
	must(job.AttemptCount.Value() == int64(len(result.Attempts)), "attempt_count counts the attempts")
	must(job.State != "" && job.Findings != nil, "state and findings are never NULL")
	must(!job.EndTime.Valid() || !fold.IsWaiting(job.State) && !fold.IsExecuting(job.State), "an open job has no end")
	must(!fold.LaterBy(job.StartTime, job.EndTime, 0), "the job does not end before it starts")
	must(!job.ExitCode.Valid() || fold.Exited(job.State) && !job.ExitSignal.Valid(), "only a job that exited has an exit code")
	durations := []schemas.Float{job.WaitSeconds, job.EligibleWaitSeconds, job.HeldSeconds, job.WallSeconds, job.CoreSeconds}
	var wallSeconds float64
	for i, attempt := range result.Attempts {
		durations = append(durations, attempt.WallSeconds, attempt.SuspendedSeconds, attempt.CoreSeconds)
		wallSeconds += attempt.WallSeconds.Value()
		must(attempt.JobKey == job.JobKey && attempt.Attempt.Value() == int64(i+1), "attempts are keyed and numbered")
		must(attempt.StartTime.Valid() && !fold.LaterBy(attempt.StartTime, attempt.EndTime, 0), "an attempt starts, then ends")
		if attempt.Outcome == schemas.Running {
			must(i == len(result.Attempts)-1 && !attempt.EndTime.Valid(), "only the last attempt runs, and has no end")
			must(!schemas.IsOver(job.State) && !fold.IsWaiting(job.State), "a running attempt has a running job")
		}
	}
	must(job.WallSeconds.Value() >= wallSeconds, "the job's wall time covers its attempts")
	must(!slices.ContainsFunc(durations, func(f schemas.Float) bool { return f.Value() < 0 }), "no duration is negative")
}
