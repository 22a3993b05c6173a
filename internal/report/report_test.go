package report

import (
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

var at = laketest.At

var tags = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)

// lake is some jobs and site files.
type lake struct {
	// jobs are those of the cluster pool, and others those of the cluster other.
	jobs, others []*laketest.Job
	files        map[string]string
	where        []query.Condition
	request      Request
}

func (l lake) report(t *testing.T, from, to string) *Report {
	t.Helper()
	dir, siteDir := t.TempDir(), t.TempDir()
	laketest.Write(t, dir, "pool", load.Inventory{}, l.jobs...)
	if l.others != nil {
		laketest.Write(t, dir, "other", load.Inventory{}, l.others...)
	}
	for name, text := range l.files {
		must(t, os.WriteFile(filepath.Join(siteDir, name), []byte(text), 0o600))
	}
	files, err := site.Open(siteDir)
	must(t, err)
	source, err := query.Open(dir, "")
	must(t, err)
	t.Cleanup(source.Close)
	q := query.Question{Source: source, Period: query.NewPeriod(daysOf(t, from, to), time.UTC), Where: l.where, Labels: files.Labels()}
	l.request.Question, l.request.Site, l.request.Now = q, files, at("2026-01-01T00:00").Value()
	built, err := Build(t.Context(), l.request)
	must(t, err)
	return built
}

func daysOf(t *testing.T, from, to string) calendar.Days {
	t.Helper()
	first, firstErr := calendar.ParseDays(from, 0)
	last, lastErr := calendar.ParseDays(to, 0)
	must(t, errors.Join(firstErr, lastErr))
	return calendar.Days{First: first.First, Last: last.Last}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantText checks the text of a page, which has | between its parts. A phrase behind ! must not be there.
func wantText(t *testing.T, r *Report, phrases ...string) {
	t.Helper()
	wantTextOf(t, r, "", phrases...)
}

func wantTextOf(t *testing.T, r *Report, group string, phrases ...string) {
	t.Helper()
	page, err := r.pageOf(group)
	must(t, err)
	_, body, _ := strings.Cut(string(page), "</style>")
	body = html.UnescapeString(tags.ReplaceAllString(body, "|"))
	for _, phrase := range phrases {
		if text, isBanned := strings.CutPrefix(phrase, "!"); strings.Contains(body, text) == isBanned {
			t.Errorf("want %q in:\n%s", phrase, body)
		}
	}
}

func wantInMarch(t *testing.T, jobs []*laketest.Job, where []query.Condition, phrases ...string) {
	t.Helper()
	wantText(t, lake{jobs: jobs, where: where}.report(t, "2025-03", "2025-03"), phrases...)
}

// ran is a job that started when it was submitted, at midnight.
func ran(day, user string, hours float64, cpus int64, outcome string) *laketest.Job {
	start := at(day + "T00:00")
	return laketest.Submitted(fmt.Sprint(start.Unix()/86400+1000*cpus), user, start).Ran(start, hours, cpus, outcome)
}

// ranOn is a job that ran for an hour on two cores, on a day of March 2025.
func ranOn(day, id, user string) *laketest.Job {
	start := at("2025-03-" + day + "T00:00")
	return laketest.Submitted(id, user, start).Ran(start, 1, 2, schemas.Completed)
}

func TestHoldsAreAddedUpByTheirLastCode(t *testing.T) {
	held := func(code, times int64, minutes float64) func(*laketest.Job) {
		return func(j *laketest.Job) {
			j.HoldCode, j.HoldCount = schemas.IntOf(code), schemas.IntOf(times)
			j.HeldSeconds = schemas.FloatOf(60 * minutes)
		}
	}
	wantInMarch(t, []*laketest.Job{
		ranOn("03", "1.0", "ada").With(held(34, 1, 10)),
		ranOn("04", "2.0", "ada").With(held(34, 3, 110)),
		ranOn("04", "3.0", "ben").With(held(1, 1, 5)),
		ranOn("05", "4.0", "ben"),
	}, nil, "|34|2|4|2h|", "|1|1|1|5m|")
}

func TestFailedStartsCountAgainstTheirHosts(t *testing.T) {
	failedOn := func(count int64, hosts ...string) func(*laketest.Job) {
		return func(j *laketest.Job) {
			j.FailedStartCount, j.FailedStartHosts = schemas.IntOf(count), hosts
			j.Attempts[0].Hosts = []string{"sound"}
		}
	}
	wantInMarch(t, []*laketest.Job{
		ranOn("03", "1.0", "ada").With(failedOn(2, "flaky", "flaky")),
		ranOn("04", "2.0", "ben").With(failedOn(3, "flaky")),
	}, nil, "|flaky|3|2|no|", "The logs name no host for 2 failed starts.")
}

func TestCPUUseLeavesOutAttemptsThatWereNotMeasured(t *testing.T) {
	restarted := ranOn("03", "1.0", "ada").Ran(at("2025-03-09T00:00"), 3, 2, schemas.Completed).With(func(j *laketest.Job) {
		j.Attempts[1].CPUSeconds = schemas.FloatOf(0.6 * 3600)
		j.CPUEfficiency, j.Findings = schemas.FloatOf(0.1), []string{schemas.FindingLowCPUUse}
	})
	busy := ranOn("04", "2.0", "ben").With(func(j *laketest.Job) { j.CPUEfficiency = schemas.FloatOf(0.9) })
	// 0.6 of 6 core hours, and 1.8 of 2.
	wantInMarch(t, []*laketest.Job{restarted, busy}, nil, "|CPU efficiency|30%|", "|ada|5.4|1.0|")
}

func TestHoursFollowEachAttemptsQueueAndJobsTheirLast(t *testing.T) {
	moved := ranOn("03", "1.0", "ada").With(func(j *laketest.Job) { j.Queue = "gpu" }).Ran(at("2025-03-09T00:00"), 5, 2, schemas.Completed)
	inBatch := []query.Condition{{Name: "queue", Values: []string{"batch"}}}
	wantInMarch(t, []*laketest.Job{moved, ranOn("04", "2.0", "ben")}, inBatch, "|Jobs|1|", "|Core hours|4.0|")
}

func TestAHostOnWhichJobsMerelyFailedIsNotListed(t *testing.T) {
	failed := ran("2025-03-03", "ada", 1, 2, schemas.Failed).With(func(j *laketest.Job) { j.Attempts[0].Hosts = []string{"sound"} })
	wantInMarch(t, []*laketest.Job{failed}, nil, "Why jobs went wrong", "!sound")
}

func TestFindingsComeLargestFirstAndCountOnlyThePeriod(t *testing.T) {
	idle := ran("2025-03-10", "cyd", 10, 5, schemas.Completed).With(func(j *laketest.Job) {
		j.CPUEfficiency, j.Findings = schemas.FloatOf(0.2), []string{schemas.FindingLowCPUUse}
	})
	lost := ran("2025-03-12", "dov", 5, 2, schemas.Completed).With(func(j *laketest.Job) {
		j.Attempts[0].LostSeconds, j.LostWallSeconds = j.WallSeconds, j.WallSeconds
	})
	jobs := []*laketest.Job{
		ran("2024-03-01", "ada", 100, 1, schemas.Completed), ran("2025-03-01", "ada", 68, 1, schemas.Completed), idle, lost,
		ran("2025-03-31", "ben", 48, 3, schemas.Timeout), // 72 of its 144 core hours are in March.
	}
	// The logs end on 2 April. The capacity is 744 core hours, and 200 are allocated.
	l := lake{jobs: jobs, files: map[string]string{"capacity.csv": "cluster,cores\npool,1\n"}}
	var got []string
	for _, f := range l.report(t, "2025-03", "2025-03").newPage("").findings() {
		got = append(got, f.Figure+": "+f.Says)
	}
	want := []string{
		"544: 73% of the capacity was not allocated.",
		"100: Usage was 100% higher than in March 2024.",
		"72.0: 1 of 4 jobs went wrong, with 36% of the core hours.",
		"40.0: 20% of the core hours were held but idle.",
		"10.0: 5.0% of the core hours were lost to interruptions.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWhatAPeriodIsComparedWith(t *testing.T) {
	var l lake
	for month := range 17 {
		day := time.Date(2024, time.Month(2+month), 2, 0, 0, 0, 0, time.UTC)
		l.jobs = append(l.jobs, ran(day.Format(time.DateOnly), "ada", 1, int64(1+month), schemas.Completed))
	}
	// The logs run from 2 February 2024 to 2 June 2025.
	for _, c := range []struct{ from, to, want string }{
		{"2025-02", "2025-05", "Compared with February to May 2024."},
		{"2025-01", "2025-01", "Compared with December 2024."},
		{"2025-06", "2025-06", "Compared with 1 to 2 June 2024 up to 01:00."},
		{"2024-02", "2024-06", "!Compared with"},
		{"2024-03", "2025-05", "!year before"},
	} {
		wantText(t, l.report(t, c.from, c.to), c.want)
	}
	wantText(t, l.report(t, "2025-01", "2025-05"), "|February 2025\nada: 13.0\nA year before: 1.0|")
}

func TestCapacityCountsOnlyUpToTheEndOfTheLogs(t *testing.T) {
	l := lake{
		jobs:  []*laketest.Job{ran("2025-03-01", "ada", 60, 5, schemas.Completed)},
		files: map[string]string{"capacity.csv": "cluster,cores\npool,10\n"},
	}
	wantText(t, l.report(t, "2025-03", "2025-03"), "|CPUs allocated|50%|", "|Mon 3 Mar 2025\nRunning: 5.0\nCapacity: 10.0|")
}

func TestWaitsCountFromEligibility(t *testing.T) {
	submit, eligible, start := at("2025-03-01T00:00"), at("2025-03-03T12:00"), at("2025-03-04T06:00")
	job := laketest.Submitted("1", "ada", submit).Ran(start, 18, 8, schemas.Completed).With(func(j *laketest.Job) {
		j.EligibleTime, j.RequestCPUs = eligible, schemas.IntOf(4)
		j.WaitSeconds, j.EligibleWaitSeconds = start.SecondsSince(submit), start.SecondsSince(eligible)
	})
	wantInMarch(t, []*laketest.Job{job}, nil,
		"|Median wait|18h|", "!2 Mar 2025", "|Mon 3 Mar 2025\nWaiting: 2.0|", "|Tue 4 Mar 2025\nRunning: 6.0\nWaiting: 1.0|")
}

func TestHoursAreStackedByTheLargestNames(t *testing.T) {
	var jobs []*laketest.Job
	for cpus, user := range strings.Fields("ada ben cyd dov eli fay") {
		jobs = append(jobs, ran("2025-03-03", user, 1, int64(1+cpus), schemas.Completed))
	}
	wantInMarch(t, jobs, nil, "|Mon 3 Mar 2025\nfay: 6.0\neli: 5.0\ndov: 4.0\ncyd: 3.0\n2 others: 3.0|", "User fay had 29% of the core hours.")
}

func TestADayOnWhichAJobOnlyEndedHasAnEvent(t *testing.T) {
	jobs := []*laketest.Job{ran("2025-03-01", "ada", 50, 1, schemas.Completed), ran("2025-03-06", "ada", 1, 1, schemas.Completed)}
	wantInMarch(t, jobs, nil, "|Days without events|pool|6 Mar 2025 01:00|3|")
}
