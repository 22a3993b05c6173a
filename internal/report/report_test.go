package report

import (
	"html"
	"regexp"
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

// wantInMarch checks the text of the report on March 2025, which has | between its parts.
func wantInMarch(t *testing.T, jobs []*laketest.Job, where []query.Condition, phrases ...string) {
	t.Helper()
	lake := t.TempDir()
	laketest.Write(t, lake, "pool", load.Inventory{}, jobs...)
	source, err := query.Open(lake, "")
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	march := calendar.Date(2025, time.March, 1).Month()
	q := query.Question{Source: source, Period: query.NewPeriod(march.Days(), time.UTC), Where: where}
	page, err := Build(t.Context(), Request{Question: q, Site: new(site.Site), By: "account", Now: at("2026-01-01T00:00").Value()})
	if err != nil {
		t.Fatal(err)
	}
	_, body, _ := strings.Cut(string(page.HTML), "</style>")
	body = html.UnescapeString(tags.ReplaceAllString(body, "|"))
	for _, phrase := range phrases {
		if !strings.Contains(body, phrase) {
			t.Errorf("want %q in:\n%s", phrase, body)
		}
	}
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
	}, nil, "|flaky|0|3|0|0|–|2|no|", "The logs name no host for 2 failed starts.")
}

func TestCPUUseLeavesOutAttemptsThatWereNotMeasured(t *testing.T) {
	restarted := ranOn("03", "1.0", "ada").Ran(at("2025-03-09T00:00"), 3, 2, schemas.Completed).With(func(j *laketest.Job) {
		j.Attempts[1].CPUSeconds = schemas.FloatOf(0.6 * 3600)
		j.CPUEfficiency, j.Findings = schemas.FloatOf(0.1), []string{schemas.FindingLowCPUUse}
	})
	busy := ranOn("04", "2.0", "ben").With(func(j *laketest.Job) { j.CPUEfficiency = schemas.FloatOf(0.9) })
	// 0.6 of 6 core hours, and 1.8 of 2.
	wantInMarch(t, []*laketest.Job{restarted, busy}, nil, "|CPU efficiency|30%|", "|1.0|ada|–|completed|2|10%|5.4|")
}

func TestHoursFollowEachAttemptsQueueAndJobsTheirLast(t *testing.T) {
	moved := ranOn("03", "1.0", "ada").With(func(j *laketest.Job) { j.Queue = "gpu" }).Ran(at("2025-03-09T00:00"), 5, 2, schemas.Completed)
	inBatch := []query.Condition{{Name: "queue", Values: []string{"batch"}}}
	wantInMarch(t, []*laketest.Job{moved, ranOn("04", "2.0", "ben")}, inBatch, "|Jobs|1|", "|Core hours|4.0|")
}
