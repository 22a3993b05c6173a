package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Zones with no clock change, with one at night, and with one at midnight.
var zones = []string{"UTC", "Asia/Kathmandu", "Europe/Berlin", "America/Havana"}

func TestUsageAddsUpToJobs(t *testing.T) {
	for _, zone := range zones {
		db := open(t, anyLake(), "--timezone", zone)
		jobs := db.rows(`SELECT cluster, coalesce(fsum(wall_seconds), 0) / 3600, coalesce(fsum(core_seconds), 0) / 3600,
			coalesce(fsum(gpu_seconds), 0) / 3600 FROM jobs WHERE wall_seconds > 0 GROUP BY 1 ORDER BY 1`)
		for _, view := range []string{"usage_daily", "usage_monthly"} {
			db.wantRows(`SELECT cluster, fsum(wall_hours), coalesce(fsum(core_hours), 0), coalesce(fsum(gpu_hours), 0)
				FROM `+view+` WHERE wall_hours > 0 GROUP BY 1 ORDER BY 1`, jobs)
		}
		db.wantRows("SELECT fsum(lost_core_hours) FROM usage_daily WHERE lost_core_hours > 0",
			db.rows("SELECT fsum(lost_core_hours) FROM lost_work WHERE lost_core_hours > 0"))
	}
}

func TestUsageIsSplitAtMidnight(t *testing.T) {
	days := func(account string) string {
		return `SELECT day::VARCHAR, core_hours, gpu_hours, billing_hours, lost_core_hours FROM usage_daily
			WHERE cluster = 'hpc' AND account = '` + account + `' ORDER BY day`
	}
	db := open(t, testLake())
	db.want(days("dst"), "2024-10-26|6|0|6|0", "2024-10-27|48|0|48|0", "2024-10-28|6|0|6|0")
	db.want(days("paused"), "2024-10-31|20|10|200|0", "2024-11-01|60|30|600|0")
	db.want(days("moved"), "2024-11-05|28|0|28|16")
	db.want(days("instant"), "2024-11-06|0|0|0|0")
	db.want(days("open"), "2024-11-29|4|0|4|0", "2024-11-30|6|0|6|0")
	db.want("SELECT month, core_hours FROM usage_monthly WHERE account = 'paused' ORDER BY 1", "2024-10|20", "2024-11|60")
	db.want("SELECT day::VARCHAR, core_hours, lost_core_hours FROM usage_daily WHERE account = 'restarted' ORDER BY 1",
		"2024-11-10|18|NULL", "2024-11-12|2|0")

	db.load(testLake(), "--timezone", "Europe/Berlin")
	db.want(days("dst"), "2024-10-26|2|0|2|0", "2024-10-27|50|0|50|0", "2024-10-28|8|0|8|0")
	db.load(testLake(), "--timezone", "America/Havana")
	db.want(days("''; DROP"), "2024-11-02|16|0|16|0", "2024-11-03|48|0|48|0")
}

func TestWaitsLossesHostsAndWaste(t *testing.T) {
	db := open(t, testLake())
	db.want("SELECT jobs, p50_seconds, p90_seconds FROM wait_times WHERE cluster = 'hpc' AND month = '2024-11'", "7|1200|18000")
	db.want("SELECT p50_seconds, eligible_p50_seconds FROM wait_times WHERE cluster = 'hpc' AND queue = 'gpu'", "3600|1800")
	db.want("SELECT job_id, lost_attempts, lost_wall_hours, lost_core_hours FROM lost_work WHERE cluster <> 'sample' ORDER BY 1",
		"103|1|2|16", "7.0|3|36|NULL")
	db.want(`SELECT host, attempts, failures, host_faults, users_affected FROM host_failures
		WHERE cluster = 'hpc' AND month = '2024-11' ORDER BY 1`, "g01|1|0|0|0", "n01|3|2|1|2", "n02|3|1|1|1", "n03|2|0|0|0")

	// bo used 4 of 64, 6 of 12 and 59/60 of 1 core hours; 16 more have no CPU time on record.
	db.want("SELECT round(cpu_efficiency * 77 * 60), low_cpu_jobs, idle_core_hours, unused_gib_hours FROM waste_by_user() WHERE user_name = 'bo' AND cluster = 'hpc'",
		"659|1|60|240")
	db.want("SELECT idle_core_hours FROM waste_by_user(cpu_efficiency_below := 0.6) WHERE user_name = 'bo' AND cluster = 'hpc'", "66")
	db.want("SELECT user_name, jobs FROM waste_by_user(from_month := '2024-10', to_month := '2024-10') WHERE cluster = 'hpc'", "ada|1")
}

func TestEveryColumnHasAComment(t *testing.T) {
	for _, flags := range [][]string{nil, {"--copy"}} {
		open(t, testLake(), flags...).want(`SELECT count(DISTINCT table_name), count(*) - count(comment) FROM duckdb_columns()
			WHERE schema_name = 'main' AND table_name IN ('events', 'attempts', 'jobs', 'capacity', 'sources', 'rejects', 'commits',
				'steps', 'timeline', 'host_usage')`, "10|0")
	}
}

func TestCapacityIsAViewWithItsCommits(t *testing.T) {
	lake := newLake(t, logFile(t, "Cluster|Name|NodeName|TRES|TimeStart|TimeEnd",
		"hpc|course|n[1-2]|cpu=64|2025-03-01T08:00:00|2025-03-01T10:00:00"))
	for _, flags := range [][]string{nil, {"--copy"}} {
		db := open(t, lake, flags...)
		db.want("SELECT kind, name, hosts[2], cpus * epoch(end_time - start_time) / 3600 FROM capacity", "reservation|course|n2|128")
		db.want("SELECT count(*), count(month) FROM commits WHERE table_name = 'capacity'", "1|0")
	}
	open(t, copyOf(t, "../testdata/lakes/v2", "lake")).want("SELECT count(*) FROM capacity", "0")
}

func TestEveryViewHasAComment(t *testing.T) {
	open(t, testLake()).want("SELECT view_name FROM duckdb_views() WHERE NOT internal AND comment IS NULL")
}

// The lakes hold what their releases made of testdata/tiny/archive.
func TestEarlierLakesHaveTheStepsHoursAndHostsOfANewOne(t *testing.T) {
	fresh := open(t, newLake(t, "../testdata/tiny/archive"))
	for _, release := range []string{"v1", "v2"} {
		for _, flags := range [][]string{nil, {"--copy"}} {
			old := open(t, copyOf(t, "../testdata/lakes/"+release, "lake"), flags...)
			for _, view := range []string{"steps", "timeline", "host_usage"} {
				old.wantRows("FROM "+view+" ORDER BY ALL", fresh.rows("FROM "+view+" ORDER BY ALL"))
			}
			old.want("SELECT (SELECT count(*) FROM steps), sum(running_cpus) FROM timeline", "3|594")
		}
	}
}

func TestAFilterOnTheMonthSkipsFiles(t *testing.T) {
	lake := copyOf(t, testLake(), "lake")
	db := open(t, lake)
	wreckNovember(t, lake)
	db.want("SELECT count(job_id) FROM events WHERE month = '2024-10' AND cluster <> 'sample'", "2")
}

func TestAnyPathIsQuoted(t *testing.T) {
	const query = "SELECT cluster, year, count(*) FROM sources GROUP BY ALL ORDER BY ALL"
	want := open(t, testLake()).rows(query)
	for _, name := range []string{"o'clock; --", `"quoted" läke`, "a[1]", "a*", "a?", "{a,b}", "year=7/cluster=x", "two\nlines", "100%41"} {
		lake := copyOf(t, testLake(), name)
		// A pattern that is not escaped would match this neighbour.
		if err := os.CopyFS(strings.TrimSuffix(lake, name)+"a1", os.DirFS(lake)); err != nil {
			t.Fatal(err)
		}
		open(t, lake).wantRows(query, want)
	}
}

func TestOneDatabaseTakesViewsAndCopiesInTurn(t *testing.T) {
	const query = `SELECT (SELECT count(*) FROM job_events), (SELECT count(*) FROM steps), (SELECT sum(waiting_cpus) FROM timeline),
		(SELECT count(*) FROM host_usage), sum(core_hours) FROM usage_monthly`
	lake := copyOf(t, testLake(), "lake")
	db := open(t, lake)
	want := db.rows(query)
	for _, flags := range [][]string{{"--copy"}, nil, nil, {"--copy"}, {"--copy"}} {
		db.load(lake, flags...)
		db.wantRows(query, want)
	}
	if err := os.RemoveAll(lake); err != nil {
		t.Fatal(err)
	}
	db.wantRows(query, want)
}

// wreckNovember damages one month of a cluster that is not the first, since
// readers take the schema from the first file.
func wreckNovember(t *testing.T, lake string) {
	t.Helper()
	files, _ := filepath.Glob(lake + "/events/cluster=pool/month=2024-11/*.parquet")
	if err := os.WriteFile(files[0], []byte("not Parquet"), 0o600); err != nil {
		t.Fatal(err)
	}
}
