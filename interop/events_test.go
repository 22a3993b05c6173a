package interop

import (
	"fmt"
	"path/filepath"
	"testing"
)

const jobsWithOtherEvents = `SELECT job_key, event_count, joined FROM jobs
	LEFT JOIN (SELECT job_key, count(*) AS joined FROM job_events GROUP BY 1) USING (job_key)
	WHERE event_count IS DISTINCT FROM joined`

// clock returns the time of day of a column, in UTC.
func clock(column string) string {
	return fmt.Sprintf("strftime(timezone('UTC', %s), '%%H:%%M')", column)
}

func TestEveryEventFindsItsJob(t *testing.T) {
	for _, lake := range []string{anyLake(), misreadLake(t)} {
		db := open(t, lake)
		db.wantRows("SELECT count(*) FROM job_events", db.rows("SELECT count(*) FROM events"))
		db.want(jobsWithOtherEvents)
	}
}

func TestReusedIDsAndRanges(t *testing.T) {
	open(t, testLake()).want(`SELECT e.job_id, j.job_name, count(*) FROM job_events e LEFT JOIN jobs j USING (job_key)
		WHERE e.cluster = 'hpc' AND e.job_id IN ('100', '105_[3-9]', '106') GROUP BY ALL ORDER BY ALL`,
		"100|over-dst|2", "100|same-id|1", "105_[3-9]|NULL|1", "106|sweep|2")
}

func TestAnEventOfNoJobTakesNoOthersKey(t *testing.T) {
	log := logFile(t,
		"000 (570.000.000) 2025-03-03 08:00:00 Job submitted from host: <192.0.2.1:9618>", "...",
		"035 (500.-01.000) 2025-03-03 08:00:00 Cluster submitted from host: <192.0.2.1:9618>", "...")
	open(t, newLake(t, log)).want("SELECT job_id, job_key IS NULL FROM job_events ORDER BY 1", "500.-1|true", "570.0|false")
}

// misreadLake has a dump with exact times, and one from Berlin's summer that was read as UTC.
// Each id was used twice that day, and the misread records of ada's jobs fall within or near bo's:
//
//	7   only ada's job is in both dumps, and bo's follows it
//	8   both jobs are in both
//	9   only ada's job is in both, and bo's precedes it
//	10  is like 7, but ada's job never started
func misreadLake(t *testing.T) string {
	const header = "JobID|User|State|Submit|Start|End|NCPUS"
	run := func(id, user, submit, start, end, zone string) string {
		times := fmt.Sprintf("2025-06-03T%s:00%s|2025-06-03T%s:00%[2]s", start, zone, end)
		return fmt.Sprintf("%s|%s|COMPLETED|2025-06-03T%s:00%s|%s|1\n%[1]s.batch||COMPLETED||%[5]s|1", id, user, submit, zone, times)
	}
	exact := logFile(t, header,
		run("7", "ada", "08:00", "08:10", "09:00", "+0000"), run("7", "bo", "10:03", "10:07", "12:00", "+0000"),
		run("8", "ada", "08:00", "08:10", "09:00", "+0000"), run("8", "bo", "10:00", "10:25", "12:00", "+0000"),
		run("9", "bo", "05:03", "05:07", "06:00", "+0000"), run("9", "ada", "08:00", "08:10", "09:00", "+0000"),
		"10|ada|CANCELLED|2025-06-03T08:00:00+0000|None|2025-06-03T08:20:00+0000|1", run("10", "bo", "10:03", "10:07", "12:00", "+0000"))
	local := logFile(t, header,
		run("7", "ada", "10:00", "10:10", "11:00", ""),
		"7.0||FAILED||2025-06-03T10:20:00|2025-06-03T10:30:00|1",
		run("8", "ada", "10:00", "10:10", "11:00", ""), run("8", "bo", "12:00", "12:25", "14:00", ""),
		run("9", "ada", "10:00", "10:10", "11:00", ""),
		"10|ada|CANCELLED|2025-06-03T10:00:00|None|2025-06-03T10:20:00|1")
	return newLake(t, exact, local)
}

func TestAMisreadEventKeepsItsJobBesideAReusedID(t *testing.T) {
	open(t, misreadLake(t)).want(`SELECT j.job_id, j.user_name, len(doubts), list(clock ORDER BY clock)
		FROM (SELECT job_key, `+clock("event_time")+` AS clock FROM job_events WHERE step_id IS DISTINCT FROM 'batch')
		LEFT JOIN jobs j USING (job_key) GROUP BY ALL ORDER BY ALL`,
		"10|ada|1|[08:20 10:20]", "10|bo|0|[12:00]",
		"7|ada|1|[09:00 10:30 11:00]", "7|bo|0|[12:00]",
		"8|ada|1|[09:00 11:00]", "8|bo|1|[12:00 14:00]",
		"9|ada|1|[09:00 11:00]", "9|bo|0|[06:00]")
}

// The controller's log was rotated, so the file with the end shows no start.
func TestAMisreadEventFindsTheOneJobNearby(t *testing.T) {
	dump := logFile(t, "JobID|State|Submit|Start|End", "7|COMPLETED|2025-06-03T08:00:00+0000|2025-06-03T08:10:00+0000|2025-06-03T09:00:00+0000")
	begun := logFile(t,
		"[2025-06-03T10:00:00.100] _slurm_rpc_submit_batch_job: JobId=7 InitPrio=1 usec=100",
		"[2025-06-03T10:10:00.100] sched: Allocate JobId=7 NodeList=n1 #CPUs=1 Partition=cpu")
	ended := logFile(t, "[2025-06-03T11:00:00.100] _job_complete: JobId=7 WEXITSTATUS 0")
	open(t, newLake(t, dump, begun, ended)).want("SELECT job_key, count(*) FROM job_events GROUP BY 1", "default:slurm:7:1748937600|4")
}

func TestAMisreadStepCountsOnceAtItsTrueTime(t *testing.T) {
	open(t, misreadLake(t)).want("SELECT job_id, step_id, "+clock("start_time")+", "+clock("end_time")+" FROM steps ORDER BY ALL",
		"10|batch|10:07|12:00",
		"7|0|08:20|08:30", "7|batch|08:10|09:00", "7|batch|10:07|12:00",
		"8|batch|08:10|09:00", "8|batch|10:25|12:00",
		"9|batch|05:07|06:00", "9|batch|08:10|09:00")
}

func TestEachStepOfEachAttemptHasItsBestRecord(t *testing.T) {
	const header = "JobID|JobIDRaw|JobName|State|ExitCode|Submit|Start|End|Elapsed|Suspended|TotalCPU|MaxRSS"
	midRun := logFile(t, header,
		"5_1|6|fit|RUNNING|0:0|2025-03-03T08:00:00|2025-03-03T08:10:00|Unknown|00:20:00|00:00:00|00:00:00|",
		"5_1.batch|6.batch|batch|RUNNING|0:0||2025-03-03T08:10:00|Unknown|00:20:00|00:00:00|00:00:00|",
		"5_1.0|6.0|prepare|FAILED|3:0||2025-03-03T08:11:00|2025-03-03T08:15:00|00:04:00|00:00:00|00:03:00|2K",
		"9|9|open|RUNNING|0:0|2025-03-03T08:00:00|2025-03-03T08:00:00|Unknown|00:30:00|00:00:00|00:00:00|",
		"9.batch|9.batch|batch|RUNNING|0:0||2025-03-03T08:00:00|Unknown|00:30:00|00:00:00|00:00:00|")
	final := logFile(t, header,
		"5_1|6|fit|REQUEUED|0:0|2025-03-03T08:00:00|2025-03-03T08:10:00|2025-03-03T09:10:00|01:00:00|00:00:00|00:03:01|",
		"5_1.batch|6.batch|batch|CANCELLED|0:15||2025-03-03T08:10:00|2025-03-03T09:10:00|01:00:00|00:00:00|00:00:01|1K",
		"5_1|6|fit|COMPLETED|0:0|2025-03-03T09:10:00|2025-03-03T09:30:00|2025-03-03T11:30:00|01:30:00|00:30:00|01:00:02|",
		"5_1.batch|6.batch|batch|COMPLETED|0:0||2025-03-03T09:30:00|2025-03-03T11:30:00|01:30:00|00:30:00|00:00:02|1K",
		"5_1.0|6.0|prepare|COMPLETED|0:0||2025-03-03T09:31:00|2025-03-03T11:29:00|01:28:00|00:30:00|01:00:00|4K",
		"9|9|open|RUNNING|0:0|2025-03-03T08:00:00|2025-03-03T08:00:00|Unknown|04:00:00|00:00:00|00:00:00|",
		"9.batch|9.batch|batch|RUNNING|0:0||2025-03-03T08:00:00|Unknown|04:00:00|00:00:00|00:00:00|")
	byRawID := logFile(t, "JobIDRaw|State|Submit|Start|End",
		"6|COMPLETED|2025-03-03T09:10:00|2025-03-03T09:30:00|2025-03-03T11:30:00",
		"6.0|COMPLETED||2025-03-03T09:31:00|2025-03-03T11:29:00")
	query := "SELECT job_id, " + clock("start_time") + ", " + clock("end_time") +
		", step_id, step_name, state, exit_code, wall_seconds, cpu_seconds, max_rss_bytes FROM steps ORDER BY ALL"
	open(t, newLake(t, midRun, final, byRawID)).want(query,
		"5_1|08:10|09:10|batch|batch|cancelled|NULL|3600|1|1024",
		"5_1|08:11|08:15|0|prepare|failed|3|240|180|2048",
		"5_1|09:30|11:30|batch|batch|completed|0|5400|2|1024",
		"5_1|09:31|11:29|0|prepare|completed|0|5280|3600|4096",
		"9|08:00|NULL|batch|batch|running|NULL|14400|NULL|NULL")
}

// The files show one cluster's jobs, some while they ran. Only the JSON has exact times.
func TestOtherFormatsAddNoStep(t *testing.T) {
	const steps = "SELECT job_id, step_id, start_time, end_time, state, wall_seconds FROM steps ORDER BY ALL"
	load := func(logs, zone string) database {
		lake := filepath.Join(t.TempDir(), "lake")
		etl(t, "run", logs, "--lake", lake, "--timezone", zone)
		return open(t, lake)
	}
	final := load("testdata/slurm-26/final.txt.gz", "Pacific/Chatham")
	final.wantRows("SELECT count(*) FROM steps", final.rows(`SELECT count(*)
		FROM read_csv('testdata/slurm-26/final.txt.gz', delim = '|', quote = '', all_varchar = true, ignore_errors = true)
		WHERE contains(JobID, '.')`))
	for _, zone := range []string{"Pacific/Chatham", "UTC"} {
		load("testdata/slurm-26", zone).wantRows(steps, final.rows(steps))
	}
}
