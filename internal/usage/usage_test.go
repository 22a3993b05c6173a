package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

var at = laketest.At

// centre is a lake with the cluster hpc, and the texts of its site files.
type centre struct {
	*testing.T
	lake  string
	files map[string]string
}

func newCentre(t *testing.T, jobs ...*laketest.Job) *centre {
	c := &centre{T: t, lake: t.TempDir(), files: map[string]string{}}
	laketest.Write(t, c.lake, "hpc", load.Inventory{}, jobs...)
	return c
}

func (c *centre) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// result is a summary of one grouping, by some number of fields.
type result struct {
	*Summary
	fields int
}

// summarize asks about all time, as of the first moment of 2026.
func (c *centre) summarize(by string, where ...query.Condition) result {
	c.Helper()
	dir := c.TempDir()
	for name, text := range c.files {
		c.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	files, err := site.Open(dir)
	c.must(err)
	source, err := query.Open(c.lake, "")
	c.must(err)
	defer source.Close()
	q := query.Question{Source: source, Period: query.NewPeriod(calendar.AllDays, time.UTC), Where: where, Labels: files.Labels()}
	plan, err := NewPlan(q, files, strings.Fields(by))
	c.must(err)
	summary, err := plan.Run(c.Context(), at("2026-01-01T00:00").Value())
	c.must(err)
	return result{summary, len(plan.By())}
}

// want checks each row's values, followed by some of its figures.
func (c *centre) want(summary result, figures func(*Sum) []any, want ...string) {
	c.Helper()
	var got []string
	for _, group := range summary.Groupings[0] {
		var values string
		for i := range summary.fields {
			values += group.Text(i) + " "
		}
		got = append(got, strings.TrimSpace(values+fmt.Sprintln(figures(group.Sum)...)))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.Errorf("(-want +got):\n%s", diff)
	}
}

func coreHoursAndJobs(row *Sum) []any { return []any{hours(row.Usage().CoreSeconds), row.Jobs()} }

func is(name string, values ...string) query.Condition {
	return query.Condition{Name: name, Values: values}
}

// withUnseenHours is a job whose record states 10 hours on 4 cores and 2 nodes, of which
// the logs show only the last 3.
func withUnseenHours() *laketest.Job {
	return laketest.Submitted("7", "ada", at("2025-02-26T00:00")).
		With(func(j *laketest.Job) { j.Account = "phys" }).
		Ran(at("2025-03-02T00:00"), 3, 4, schemas.Completed).
		With(func(j *laketest.Job) {
			j.StartTime = at("2025-02-27T12:00")
			j.WallSeconds, j.CoreSeconds = schemas.FloatOf(10*3600), schemas.FloatOf(40*3600)
			j.NodeSeconds, j.Attempts[0].NodeSeconds = schemas.FloatOf(20*3600), schemas.FloatOf(6*3600)
			j.Billing = schemas.FloatOf(5)
		})
}

func TestAttemptsThatNoLogShowsAreBilledAtTheJobsStart(t *testing.T) {
	c := newCentre(t, withUnseenHours())
	c.files["groups.csv"] = "account,department\nphys,Physics\n"
	c.files["rates.csv"] = "user_name,queue,core_hour\nada,batch,0.5\n"
	all := func(row *Sum) []any {
		used := row.Usage()
		return []any{hours(used.WallSeconds), hours(used.CoreSeconds), hours(used.NodeSeconds), hours(used.BillingSeconds), row.Charge()}
	}
	c.want(c.summarize("day department outcome"), all,
		"2025-02-27 Physics  7 28 14 35 14",
		"2025-03-02 Physics completed 3 12 6 NULL 6")
	c.want(c.summarize("user_name job_id"), coreHoursAndJobs, "ada 7 40 1")
	c.want(c.summarize("month", is("outcome", "")), coreHoursAndJobs, "2025-02 28 1")
	c.want(c.summarize("month", is("state", "failed")), coreHoursAndJobs)
}

func TestAJobWithHoursAndNoAttemptIsBilled(t *testing.T) {
	c := newCentre(t,
		laketest.Submitted("1", "ada", at("2025-03-01T00:00")).With(func(j *laketest.Job) {
			j.WallSeconds, j.CoreSeconds = schemas.FloatOf(3600), schemas.FloatOf(7200)
		}),
		laketest.Submitted("2", "ben", at("2025-03-01T00:00")))
	c.want(c.summarize("day user_name"), coreHoursAndJobs, "2025-03-01 ada 2 1")
}

func requeuedToGPUs() *laketest.Job {
	return laketest.Submitted("3", "ben", at("2025-03-01T00:00")).
		Ran(at("2025-03-01T22:00"), 4, 1, schemas.Requeued).
		With(func(j *laketest.Job) { j.Queue = "gpu" }).
		Ran(at("2025-03-20T00:00"), 5, 2, schemas.Failed).
		Ran(at("2025-05-01T00:00"), 6, 2, schemas.Completed)
}

func TestAJobCountsOnceInEachGroupWhereverItsAttemptsLie(t *testing.T) {
	c := newCentre(t, requeuedToGPUs(), withUnseenHours())
	c.want(c.summarize("year"), coreHoursAndJobs, "2025 66 2")
	c.want(c.summarize("month"), coreHoursAndJobs, "2025-02 28 1", "2025-03 26 2", "2025-05 12 1")
}

func TestAConditionHoldsForEachAttemptUnlessOnlyJobsHaveItsColumn(t *testing.T) {
	c := newCentre(t, requeuedToGPUs())
	c.want(c.summarize("day", is("queue", "batch")), coreHoursAndJobs, "2025-03-01 2 1", "2025-03-02 2 1")
	c.want(c.summarize("queue", is("state", "completed")), coreHoursAndJobs, "batch 4 1", "gpu 22 1")
}

func TestARunningAttemptCountsUpToTheLastEventAndARunawayUpToItsLimit(t *testing.T) {
	running := func(id, lastEvent string) *laketest.Job {
		return laketest.Submitted(id, "ada", at("2025-03-01T00:00")).Ran(at("2025-03-01T12:00"), 24, 1, schemas.Running).
			With(func(j *laketest.Job) {
				j.EndTime, j.Attempts[0].EndTime = schemas.Time{}, schemas.Time{}
				j.LastEventTime = at(lastEvent)
			})
	}
	c := newCentre(t, running("1", "2025-03-02T12:00"), running("2", "2025-03-09T00:00"))
	c.want(c.summarize("day"), coreHoursAndJobs, "2025-03-01 24 2", "2025-03-02 24 2")
}

func TestUtilizationLeavesOutClustersWithoutCapacity(t *testing.T) {
	job := laketest.Submitted("1", "ada", at("2025-04-01T00:00")).Ran(at("2025-04-01T00:00"), 72, 5, schemas.Completed)
	c := newCentre(t, job)
	laketest.Write(t, c.lake, "cloud", load.Inventory{}, job)
	c.files["capacity.csv"] = "cluster,cores,from\nhpc,10,\nhpc,-10,2025-04-16\nsold,99,\n"
	summary := c.summarize("month")
	c.want(summary, func(row *Sum) []any { return []any{hours(row.Usage().CoreSeconds), row.CoreUtilization()} }, "2025-04 720 0.1")
	if got := fmt.Sprint(summary.Cautions(true)); !strings.Contains(got, "no size is known of cloud (2025-04-01 to 2025-04-03)") || !strings.Contains(got, "no cluster sold") {
		t.Errorf("got the cautions %s", got)
	}
	if c.summarize("user_name").Groupings[0][0].Sum.Capacity().CoreSeconds.Valid() {
		t.Error("a user has a share of the capacity")
	}
}

func TestUsageWithoutAPriceIsCountedByJob(t *testing.T) {
	c := newCentre(t, requeuedToGPUs(), withUnseenHours())
	c.files["rates.csv"] = "queue,gpu_hour\ngpu,2\n"
	got := strings.Join(c.summarize("year").Cautions(true), "\n")
	for _, want := range []string{
		"no row of rates.csv matches usage of 2 jobs, such as 7 in hpc",
		"the logs do not state for 1 job, such as 3 in hpc (gpu_hour)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}
