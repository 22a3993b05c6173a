package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// recipe returns the code under the cookbook's heading that has these words.
func recipe(t *testing.T, words string) string {
	t.Helper()
	cookbook, err := os.ReadFile("../docs/cookbook.md")
	if err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile("(?ms)^## [^\n]*" + words + ".*?^```\\w+\n(.*?);?\n```").FindSubmatch(cookbook)
	if found == nil {
		t.Fatalf("the cookbook has no recipe for %q", words)
	}
	return string(found[1])
}

func TestTheCookbooksLastMonthIsOver(t *testing.T) {
	now := time.Now().UTC()
	thisMonth := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	dump := []string{"JobID|Account|State|Submit|Start|End|NCPUS"}
	for i, start := range []time.Time{thisMonth.Add(-time.Hour), thisMonth, thisMonth.AddDate(100, 0, 0)} {
		dump = append(dump, fmt.Sprintf("%d|physics|COMPLETED|%d|%[2]d|%d|%[1]d", i+1, start.Unix(), start.Add(time.Hour).Unix()))
	}
	open(t, newLake(t, logFile(t, dump...))).want("SELECT month, core_hours FROM ("+recipe(t, "last month")+")",
		thisMonth.AddDate(0, -1, 0).Format("2006-01")+"|1")
}

var busyMorning = []string{
	"JobID|User|Partition|State|Submit|Start|End|Timelimit|ReqTRES|AllocTRES",
	"1|ada|cpu|COMPLETED|2025-03-03T08:00:00|2025-03-03T08:00:00|2025-03-03T10:00:00|02:00:00|cpu=256|cpu=256",
	"2|bo|cpu|COMPLETED|2025-03-03T08:30:00|2025-03-03T10:00:00|2025-03-03T10:30:00|01:00:00|cpu=512|cpu=512",
	"3|bo|gpu|COMPLETED|2025-03-03T09:15:00|2025-03-03T09:30:00|2025-03-03T10:00:00|00:30:00|cpu=128|cpu=128",
	"4|cy|cpu|CANCELLED|2025-03-03T09:30:00|None|2025-03-03T10:00:00|00:10:00|cpu=2|",
}

func TestTheCookbooksBacklog(t *testing.T) {
	open(t, newLake(t, logFile(t, busyMorning...))).want(
		"SELECT "+clock("hour")+", occupancy, waiting_jobs, waiting_cpus FROM ("+recipe(t, "backlog")+")",
		"08:00|0.5|0.5|256", "09:00|0.625|1.75|545", "10:00|0.5|0|0")
}

func TestTheCookbooksFeaturesWereKnownAtSubmission(t *testing.T) {
	// Job 3 asked for either partition and two hours, and was cut to 30 minutes later.
	poll := logFile(t, "Mon Mar  3 09:16:00 UTC 2025",
		"JobId=3 JobName=x",
		"   JobState=PENDING Reason=Priority",
		"   TimeLimit=02:00:00 SubmitTime=2025-03-03T09:15:00",
		"   Partition=cpu,gpu NumCPUs=128", "")
	db, features := open(t, newLake(t, logFile(t, busyMorning...), poll)), recipe(t, "model of waits")
	db.want("SELECT user_name, queue, request_cpus, time_limit_seconds, running_cpus, waiting_cpus, wait_seconds FROM ("+features+")",
		"ada|cpu|256|7200|0|0|0", "bo|cpu|512|3600|0|0|5400", "bo|cpu,gpu|128|7200|0|0|900", "cy|cpu|2|600|256|256|NULL")
	db.want("SELECT string_agg(column_name, ' ' ORDER BY column_name) FROM (DESCRIBE "+features+")",
		"cluster job_key qos queue request_cpus request_disk_bytes request_gpus request_memory_bytes request_nodes "+
			"running_cpus submit_time time_limit_seconds user_name wait_seconds waiting_cpus")
}

func TestTheCookbooksFileForABITool(t *testing.T) {
	command, lake := strings.Fields(recipe(t, "BI tool")), newLake(t, "../testdata/tiny/archive/sacct-2025-03.txt")
	if err := os.CopyFS(filepath.Join(lake, "site"), os.DirFS("../testdata/tiny/site")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(lake))
	etl(t, command[1:]...)
	// A core hour costs 0.05, or 0.02 in the queue gpu, where a GPU hour costs 1.5.
	open(t, lake).want("SELECT day::VARCHAR, department, payer, queue, core_hours, gpu_hours, charge FROM 'usage.parquet' ORDER BY ALL",
		"2025-03-04|Biology|P-200|batch|20|0|1", "2025-03-04|Physics|P-100|gpu|16|4|6.32",
		"2025-03-05|Biology|P-200|batch|128|0|6.4", "2025-03-05|Physics|P-100|gpu|32|8|12.64")
}

func TestTheCookbooksReloadKeepsACopyEqual(t *testing.T) {
	dump := func(jobs ...string) string {
		return logFile(t, append([]string{"JobID|State|Submit|Start|End"}, jobs...)...)
	}
	ran := func(id, state, day string) string {
		return fmt.Sprintf("%s|%s|%sT08:00:00|%[3]sT09:00:00|%[3]sT10:00:00", id, state, day)
	}
	lake := newLake(t, dump(ran("1", "COMPLETED", "2025-01-10"), ran("2", "COMPLETED", "2025-02-10"), ran("3", "COMPLETED", "2025-04-01")))
	change := func(args ...string) { etl(t, append(args, "--lake", lake)...) }
	db := open(t, lake)
	reload := func(want string) {
		t.Helper()
		db.rows(recipe(t, "reload"))
		db.wantRows("FROM my_jobs ORDER BY ALL", db.rows("FROM jobs ORDER BY ALL"))
		db.want("SELECT string_agg(job_id || '@' || submit_month[6:], ' ' ORDER BY job_id) FROM my_jobs", want)
	}
	reload("1@01 2@02 3@04")
	reload("1@01 2@02 3@04")

	night := dump(ran("4", "COMPLETED", "2025-04-02"))
	change("run", night)
	// The reload would fail if it opened February, which has not changed.
	february, _ := filepath.Glob(lake + "/jobs/cluster=default/submit_month=2025-02/*.parquet")
	whole, err := os.ReadFile(february[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range [][]byte{[]byte("not Parquet"), whole} {
		if err := os.WriteFile(february[0], content, 0o600); err != nil {
			t.Fatal(err)
		}
		db.rows(recipe(t, "reload"))
	}
	reload("1@01 2@02 3@04 4@04")

	// An earlier attempt gives job 3 another key and another month.
	change("run", dump(ran("3", "REQUEUED", "2025-03-31")))
	reload("1@01 2@02 3@03 4@04")
	change("prune", "--before", "2025-02", "--yes", "--force")
	reload("2@02 3@03 4@04")
	change("unload", night, "--yes")
	reload("2@02 3@03")

	change("run", dump(ran("5", "COMPLETED", "2025-05-01")), "--cluster", "new", "--timezone", "UTC")
	reload("2@02 3@03 5@05")
	change("unload", "--cluster", "new", "--yes")
	change("run", dump(ran("6", "COMPLETED", "2025-06-01")), "--cluster", "new", "--timezone", "UTC")
	reload("2@02 3@03 6@06")
	change("unload", "--cluster", "default", "--yes")
	reload("6@06")
}

func TestTheCookbooksReloadFindsAllOfAnUpgradedLake(t *testing.T) {
	for _, release := range []string{"v1", "v2", "v2-books", "v3-books"} {
		lake := copyOf(t, "../testdata/lakes/"+release, "lake")
		etl(t, "run", logFile(t, "JobID|State|Start|End", "1|COMPLETED|1764547200|1764550800"), "--lake", lake)
		db := open(t, lake)
		db.rows(recipe(t, "reload"))
		db.wantRows("FROM my_jobs ORDER BY ALL", db.rows("FROM jobs ORDER BY ALL"))
	}
}
