package pipeline_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
)

// autumnMixes lists logs that are loaded together. Some leave no doubt.
var autumnMixes = []struct {
	logs    string
	isExact bool
}{
	{"sacct", false}, {"sacct-twice", false}, {"jobcomp", false}, {"controller", false}, {"controller-twice", false}, {"jobcomp-twice", false}, {"sacct jobcomp", false}, {"sacct controller polls", false},
	{"jobcomp controller", false}, {"controller controller-rotated", false}, {"sacct sacct-reversed", false},
	{"sacct-unix sacct jobcomp controller", true},
	{"events", false}, {"events-twice", false}, {"events-rotated", false}, {"users", false}, {"events users", false}, {"events-utc users", true},
}

// Each job is right or says that it may not be, and none is lost or doubled.
func TestTheRepeatedHourGivesTrueRunsOrDoubts(t *testing.T) {
	for seed := range rounds(3) {
		night := newAutumnNight(t, uint64(seed))
		for _, mix := range autumnMixes {
			t.Run(fmt.Sprint(seed, " ", mix.logs), func(t *testing.T) {
				if doubted := night.check(t, mix.logs); mix.isExact && doubted > 0 {
					t.Errorf("%d jobs are in doubt, though a log has their exact times", doubted)
				}
			})
		}
	}
}

func TestRareNightsOfTheRepeatedHour(t *testing.T) {
	for name, c := range map[string]struct {
		seed uint64
		logs string
	}{
		"a rotation begins in the second hour":   {6, "events-rotated"},
		"a rotation seems to fit into the first": {15, "events-rotated"},
		"a wait of just under an hour":           {13, "users"},
		"two starts an hour and a second apart":  {51, "controller controller-rotated"},
	} {
		t.Run(name, func(t *testing.T) { newAutumnNight(t, c.seed).check(t, c.logs) })
	}
}

func TestTheRepeatedHourDoesNotDependOnHowLogsArrive(t *testing.T) {
	for seed := range rounds(3) {
		night := newAutumnNight(t, uint64(seed))
		options := night.options()
		whole := night.files("sacct sacct-reversed jobcomp controller controller-rotated polls events events-rotated")
		names := slices.Sorted(maps.Keys(whole))
		lake, archive, written := t.TempDir(), t.TempDir(), map[string]int{}
		for range 4 {
			for range 3 {
				name := names[night.random.IntN(len(names))]
				written[name] += night.random.IntN(len(whole[name]) - written[name] + 1)
				writeFiles(t, archive, map[string]string{name: whole[name][:written[name]]})
			}
			_, err := tryRun(t, lake, archive, options)
			must(t, err)
		}
		mustRun(t, lake, writeFiles(t, archive, whole), options)
		wantContent(t, lake, contentOf(t, newLake(t, whole, options)))
		wantSound(t, lake)
	}
}

// scrontab submits a job anew, under the same id, as each run ends.
func TestAScrontabJobRunsInBothOfTheRepeatedHours(t *testing.T) {
	night := newAutumnNight(t, 0)
	for _, everySeconds := range []int64{3600, 900} {
		job := autumnJob{id: 1, limitMinutes: 10}
		for start := night.change - 10200; start < night.change+9000; start += everySeconds {
			job.runs = append(job.runs, autumnRun{submit: start + 120 - everySeconds, start: start, end: start + 120, state: "REQUEUED"})
		}
		night.jobs = []autumnJob{job}
		for _, logs := range []string{"sacct", "sacct-twice", "jobcomp", "controller", "sacct jobcomp controller", "sacct-unix jobcomp"} {
			t.Run(fmt.Sprint(everySeconds, " ", logs), func(t *testing.T) { night.check(t, logs) })
		}
	}
}

// runsIn returns the start and length of each attempt, by job number.
func runsIn(t *testing.T, lake string) map[int64][]string {
	t.Helper()
	runs := map[int64][]string{}
	for _, a := range rows(t, lake, schemas.Attempts) {
		number := a.JobNumber.Value()
		runs[number] = append(runs[number], fmt.Sprintf("%d+%.0f", a.StartTime.Unix(), a.WallSeconds.Value()))
		slices.Sort(runs[number])
	}
	return runs
}

func (j *autumnJob) trueRuns() (runs []string) {
	for _, run := range j.runs {
		runs = append(runs, fmt.Sprintf("%d+%d", run.start, run.end-run.start))
	}
	return runs
}

// check loads the logs, compares the lake with the truth, and returns how many jobs are in doubt.
func (n *autumnNight) check(t *testing.T, logs string) (doubted int) {
	t.Helper()
	lake := newLake(t, n.files(logs), n.options())
	jobs, runs := rows(t, lake, schemas.Jobs), runsIn(t, lake)
	if len(jobs) != len(n.jobs) {
		t.Errorf("%d jobs became %d", len(n.jobs), len(jobs))
	}
	for _, job := range jobs {
		truth := n.jobs[job.JobNumber.Value()-1]
		got, want := runs[truth.id], truth.trueRuns()
		isRight := slices.Equal(got, want) && job.SubmitTime.Unix() == truth.runs[0].submit
		switch doubts := strings.Join(job.Doubts, " "); {
		case doubts == schemas.DoubtAmbiguousTime && len(got) == len(want):
			doubted++
		case doubts != "" || !isRight:
			t.Errorf("job %d has the submit time %d, runs %v and doubts %q, want %d and %v",
				truth.id, job.SubmitTime.Unix(), got, doubts, truth.runs[0].submit, want)
		}
	}
	return doubted
}

func (n *autumnNight) options() Options { return Options{Timezone: n.zone.String(), Cluster: "alpha"} }
