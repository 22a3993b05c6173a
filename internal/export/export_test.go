package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/query/laketest"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// aboutAll returns the question about all jobs of a new lake with the given clusters.
func aboutAll(t *testing.T, clusters map[string][]*laketest.Job) query.Question {
	t.Helper()
	dir := t.TempDir()
	for name, jobs := range clusters {
		laketest.Write(t, dir, name, load.Inventory{}, jobs...)
	}
	source, err := query.Open(dir, "")
	must(t, err)
	return query.Question{Source: source, Period: query.NewPeriod(calendar.AllDays, time.UTC)}
}

var march = laketest.At("2025-03-03T08:00")

func twoJobs(t *testing.T) query.Question {
	t.Helper()
	ran := laketest.Submitted("7", "ada", march).Ran(march, 0.5, 4, schemas.Completed).With(func(j *laketest.Job) {
		j.Account, j.WorkDir = "ada", "/home/ada"
		j.Hosts, j.Attempts[0].Hosts = []string{"n1", "ada"}, []string{"n1"}
		j.InSacct, j.ExitCode = schemas.BoolOf(true), schemas.IntOf(0)
	})
	return aboutAll(t, map[string][]*laketest.Job{"east": {ran}, "west": {laketest.Submitted("8", "ben", march)}})
}

func exported(t *testing.T, r Request, name string) []byte {
	t.Helper()
	r.Dir = t.TempDir()
	_, err := Write(t.Context(), r)
	must(t, err)
	content, err := os.ReadFile(filepath.Join(r.Dir, name))
	must(t, err)
	return content
}

type exportedJob struct {
	Cluster string   `parquet:"cluster,optional"`
	User    string   `parquet:"user_name,optional"`
	Account string   `parquet:"account,optional"`
	WorkDir string   `parquet:"work_dir,optional"`
	Hosts   []string `parquet:"hosts,list,optional"`
	Exit    *int64   `parquet:"exit_code,optional"`
	Submit  int64    `parquet:"submit_time,optional,timestamp(microsecond)"`
	Wall    float64  `parquet:"wall_seconds,optional"`
	InSacct *bool    `parquet:"in_sacct,optional"`
}

// readJobs reads with parquet-go, which did not write the file.
func readJobs(t *testing.T, content []byte) (jobs []exportedJob, columns []string) {
	t.Helper()
	file, err := parquet.OpenFile(bytes.NewReader(content), int64(len(content)))
	must(t, err)
	for _, field := range file.Schema().Fields() {
		columns = append(columns, field.Name())
	}
	jobs, err = parquet.Read[exportedJob](bytes.NewReader(content), int64(len(content)))
	must(t, err)
	return jobs, columns
}

func TestParquetHasTheClusterAndThenEveryColumn(t *testing.T) {
	jobs, columns := readJobs(t, exported(t, Request{Question: twoJobs(t), Format: tabular.Parquet}, "jobs.parquet"))
	want := []exportedJob{
		{"east", "ada", "ada", "/home/ada", []string{"n1", "ada"}, new(int64(0)), march.UnixMicro(), 1800, new(true)},
		{Cluster: "west", User: "ben", Submit: march.UnixMicro()},
	}
	if diff := cmp.Diff(want, jobs); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantColumns := []string{"cluster"}
	for _, column := range schemas.Jobs.Columns {
		wantColumns = append(wantColumns, column.Name)
	}
	if !slices.Equal(columns, wantColumns) {
		t.Errorf("the columns are %v", columns)
	}
}

func TestAKeyReplacesNamesAndLeavesOutPaths(t *testing.T) {
	request := Request{Question: twoJobs(t), Format: tabular.Parquet, Key: Key("secret")}
	jobs, columns := readJobs(t, exported(t, request, "jobs.parquet"))
	// From: printf ada | openssl dgst -sha256 -hmac secret -binary | head -c 10 | base32
	const ada, ben, n1 = "hqyeqyka4j7w7cyj", "5cw77o3uaj75wftp", "ov7m5b7ymxruc4th"
	want := []exportedJob{
		{"east", ada, ada, "", []string{n1, ada}, new(int64(0)), march.UnixMicro(), 1800, new(true)},
		{Cluster: "west", User: ben, Submit: march.UnixMicro()},
	}
	if diff := cmp.Diff(want, jobs); diff != "" || slices.Contains(columns, "work_dir") {
		t.Errorf("columns %v (-want +got):\n%s", columns, diff)
	}
}

func TestCSVHasEveryTypeOfValue(t *testing.T) {
	got := string(exported(t, Request{Question: twoJobs(t), Format: tabular.CSV}, "jobs.csv"))
	for _, want := range []string{"cluster,job_key,", "\neast,7:1740988800,", `,"n1,ada",completed,`, ",2025-03-03T08:30:00Z,", ",1800,", ",true,"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestAFailedExportLeavesTheFolderAsItWas(t *testing.T) {
	lacksAttempt := laketest.Submitted("9", "ada", march).With(func(j *laketest.Job) { j.AttemptCount = schemas.IntOf(1) })
	damaged := aboutAll(t, map[string][]*laketest.Job{"east": {lacksAttempt}})
	request := Request{Question: twoJobs(t), Dir: t.TempDir(), Format: tabular.Parquet}
	_, err := Write(t.Context(), request)
	must(t, err)
	before := contents(t, request.Dir)

	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Write(stopped, request); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped export gives %v", err)
	}
	request.Question = damaged
	if _, err := Write(t.Context(), request); err == nil || !strings.Contains(err.Error(), "attempt_count of 1, but the table attempts has 0") {
		t.Errorf("a lost attempt gives %v", err)
	}
	if after := contents(t, request.Dir); !cmp.Equal(before, after) || len(after) != 3 {
		t.Errorf("%d files became %d, or changed", len(before), len(after))
	}
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestPseudonymsRemoveOnlyUnchangedExportsWithNames(t *testing.T) {
	question, dir := twoJobs(t), t.TempDir()
	for _, format := range []string{tabular.CSV, SWF} {
		_, err := Write(t.Context(), Request{Question: question, Dir: dir, Format: format})
		must(t, err)
	}
	must(t, os.WriteFile(filepath.Join(dir, "attempts.csv"), []byte("edited"), 0o600))
	got, err := Write(t.Context(), Request{Question: question, Dir: dir, Format: tabular.Parquet, Key: Key("secret")})
	want := Result{
		Files: []string{"jobs.parquet", "attempts.parquet"}, Jobs: 2, Attempts: 1,
		Removed: []string{"jobs.csv"}, OtherFiles: []string{"attempts.csv", "jobs.swf"},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestATraceIsInOrderHoweverManyPassesItTakes(t *testing.T) {
	defer func(lines int) { linesPerPass = lines }(linesPerPass)
	// Each job is known by its CPUs. A third are submitted at one moment, and some run for days.
	random, clusters := rand.New(rand.NewPCG(1, 1)), map[string][]*laketest.Job{}
	var all []*laketest.Job
	for cpus := range int64(90) {
		submit := march.AddSeconds(3600 * float64([]int{50, random.IntN(24), random.IntN(800)}[random.IntN(3)]))
		job := laketest.Submitted(fmt.Sprint(cpus), "ada", submit).Ran(submit, float64(random.IntN(100)), cpus, schemas.Completed)
		cluster := []string{"east", "west"}[cpus/45]
		clusters[cluster], all = append(clusters[cluster], job), append(all, job)
	}
	slices.SortStableFunc(all, func(a, b *laketest.Job) int { return a.SubmitTime.Compare(b.SubmitTime) })
	var want []string
	for i, job := range all {
		want = append(want, fmt.Sprint(i+1, job.SubmitTime.Unix()-all[0].SubmitTime.Unix(), job.AllocCPUs.Value()))
	}
	question := aboutAll(t, clusters)
	for _, linesPerPass = range []int{1, 4, 25, 1000} {
		var got []string
		for line := range strings.Lines(string(exported(t, Request{Question: question, Format: SWF}, "jobs.swf"))) {
			if fields := strings.Fields(line); fields[0] != ";" {
				got = append(got, fields[0]+" "+fields[1]+" "+fields[4])
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%d lines a pass (-want +got):\n%s", linesPerPass, diff)
		}
	}
}
