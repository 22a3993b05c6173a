package interop

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
)

func hourly(columns, where string) string {
	return "SELECT " + clock("hour") + ", " + columns + " FROM timeline WHERE " + where + " ORDER BY hour"
}

// waitingLake has a queue for each kind of wait. Its dump was made at 12:00, and a poll at 09:30.
func waitingLake(t *testing.T) string {
	const header = "JobID|Partition|State|Submit|Eligible|Start|End|Elapsed|ReqTRES"
	// @08:00 is that time on one day.
	dump := func(rows ...string) string {
		text := header + "\n" + strings.Join(rows, "|cpu=4,gres/gpu=1\n") + "|cpu=4,gres/gpu=1"
		return logFile(t, regexp.MustCompile(`@(\d\d:\d\d)`).ReplaceAllString(text, "2025-03-03T$1:00"))
	}
	earlier := dump("20_[1-9%2]|range|PENDING|@08:00|@08:00|Unknown|Unknown|00:00:00")
	atNoon := dump(
		"1|clock|RUNNING|@08:00|@08:00|@08:00|Unknown|04:00:00",
		"2|eligible|COMPLETED|@08:00|@09:30|@10:30|@11:00|00:30:00",
		"3|gave-up|CANCELLED|@08:00|Unknown|None|@09:30|00:00:00",
		"4|pending|PENDING|@08:00|@08:00|Unknown|Unknown|00:00:00",
		"5|requeued|REQUEUED|@08:00|@08:00|@08:30|@09:00|00:30:00",
		"5|requeued|COMPLETED|@09:00|@09:00|@11:00|@11:30|00:30:00",
		"10_[1-9:2,20%2]|cancelled-range|CANCELLED|@08:00|@08:00|None|@09:00|00:00:00",
		"20_1|range|COMPLETED|@08:00|@08:00|@09:00|@10:00|01:00:00",
		"20_[2-4%2]|range|PENDING|@08:00|@08:00|Unknown|Unknown|00:00:00")
	poll := logFile(t, "Mon Mar  3 09:30:00 UTC 2025",
		"JobId=6 JobName=x",
		"   JobState=PENDING Reason=JobHeldUser",
		"   SubmitTime=2025-03-03T08:00:00 EligibleTime=Unknown",
		"   Partition=held NumCPUs=2", "")
	startless := logFile(t, "JobID|Partition|State|Submit|End", "7|startless|COMPLETED|2025-03-03T08:00:00|2025-03-03T11:00:00")
	// Task 2 has left the range since the dump.
	later := dump("20_2|range|COMPLETED|@08:00|@08:00|@13:00|@13:30|00:30:00")
	return newLake(t, earlier, atNoon, poll, startless, later)
}

func TestEachKindOfWait(t *testing.T) {
	db := open(t, waitingLake(t))
	for queue, want := range map[string][]string{
		"eligible":        {"09:00|0.5|2", "10:00|0.5|2"},
		"gave-up":         {"08:00|1|4", "09:00|0.5|2"},
		"pending":         {"08:00|1|4", "09:00|1|4", "10:00|1|4", "11:00|1|4"},
		"held":            {"08:00|1|2", "09:00|0.5|1"},
		"requeued":        {"08:00|0.5|2", "11:00|0|0"},
		"startless":       nil,
		"cancelled-range": {"08:00|6|24"},
		"range":           {"08:00|4|16", "09:00|3|12", "10:00|3|12", "11:00|3|12", "12:00|1|4", "13:00|0|0"},
	} {
		db.want(hourly("waiting_jobs, waiting_cpus", "queue = '"+queue+"'"), want...)
	}
	db.want(hourly("waiting_gpus, running_jobs, running_cpus", "queue = 'cancelled-range'"), "08:00|6|0|0")
}

func TestTheTasksOfARange(t *testing.T) {
	db := open(t, testLake())
	for id, want := range map[string]string{
		"123": "[]", "123_7": "[7]", "123_[2-4,9-11:2%5]": "[2 3 4 9 11]", "123_[1,3,5-1...": "[1 3]",
		"123_*": "[]", "123_[1-99999999999]": "[]", "123_[1-3:0]": "[]", "123_[3-1]": "[]", "18[]": "[]",
	} {
		db.want("SELECT array_tasks('"+id+"')", want)
	}
}

func TestEachKindOfRun(t *testing.T) {
	dump := logFile(t, "JobID|Partition|State|Submit|Start|End|Elapsed|Suspended|Timelimit|NodeList|AllocTRES",
		"1|paused|COMPLETED|2025-03-03T08:00:00|2025-03-03T08:00:00|2025-03-03T10:00:00|01:00:00|01:00:00||a[1-2],a1|cpu=8,gres/gpu=2",
		"2|open|RUNNING|2025-03-03T08:00:00|2025-03-03T08:00:00|Unknown|01:30:00|00:00:00||b1|cpu=2",
		"3|runaway|RUNNING|2025-03-03T23:00:00|2025-03-03T23:00:00|Unknown|9-00:00:00|00:00:00|01:30:00|c1|cpu=4",
		"4|instant|FAILED|2025-03-03T08:00:00|2025-03-03T08:00:00|2025-03-03T08:00:00|00:00:00|00:00:00||d1|cpu=1")
	bare := logFile(t, "JobID|Partition|State|Submit|Start|End", "5|bare|COMPLETED|2025-03-03T07:30:00|2025-03-03T08:00:00|2025-03-03T08:30:00")
	db := open(t, newLake(t, dump, bare))
	for queue, want := range map[string][]string{
		"paused":  {"08:00|0.5|4|1|0", "09:00|0.5|4|1|0"},
		"open":    {"08:00|1|2|0|0", "09:00|0.5|1|0|0"},
		"runaway": {"23:00|1|4|0|0", "00:00|0.5|2|0|0"},
		"instant": {"08:00|0|0|0|0"},
		"bare":    {"07:00|0|0|0|NULL", "08:00|0.5|NULL|NULL|0"},
	} {
		db.want(hourly("running_jobs, running_cpus, running_gpus, waiting_cpus", "queue = '"+queue+"'"), want...)
	}
	db.want("SELECT day(day), host, core_hours, gpu_hours, attempts FROM host_usage ORDER BY ALL",
		"3|a1|4|1|1", "3|a2|4|1|1", "3|b1|3|0|1", "3|c1|4|0|1", "3|d1|0|0|1", "3|NULL|NULL|NULL|1", "4|c1|2|0|1")
}

// The history shows 2 of a job's 20 core hours as an attempt.
func TestHoursThatNoLogDatesAreInNoHourAndOnNoHost(t *testing.T) {
	db := open(t, newLake(t, "testdata/htcondor/history"))
	db.want(`SELECT (SELECT sum(core_hours) FROM usage_daily), (SELECT sum(running_cpus) FROM timeline),
		(SELECT sum(core_hours) FROM host_usage)`, "20|2|2")
}

func everyScheduler(t *testing.T) string {
	const readers = "../extract/internal/"
	return newLake(t, "../testdata/tiny/archive", readers+"pbs/testdata/openpbs", readers+"lsf/testdata/volclava", readers+"gridenginetext/testdata/sge8")
}

func TestHoursAndHostsAddUpToAttempts(t *testing.T) {
	const attempts = "SELECT cluster, fsum(core_seconds) / 3600, coalesce(fsum(gpu_seconds), 0) / 3600 FROM attempts WHERE core_seconds > 0"
	for _, lake := range []string{anyLake(), newLake(t, "testdata/amounts"), everyScheduler(t)} {
		db := open(t, lake, "--timezone", "Asia/Kathmandu")
		for _, query := range []string{
			"SELECT cluster, fsum(running_cpus), coalesce(fsum(running_gpus), 0) FROM timeline WHERE running_cpus > 0",
			"SELECT cluster, fsum(core_hours), coalesce(fsum(gpu_hours), 0) FROM host_usage WHERE core_hours > 0",
		} {
			db.wantRows(query+" GROUP BY 1 ORDER BY 1", db.rows(attempts+" GROUP BY 1 ORDER BY 1"))
		}
	}
}

func TestTheWaitsOfEverySchedulerAddUp(t *testing.T) {
	db := open(t, everyScheduler(t))
	db.want("SELECT count(DISTINCT scheduler) FROM jobs WHERE wait_seconds > 0", "5")
	db.wantRows("SELECT fsum(waiting_jobs) * 3600 FROM timeline", db.rows(`SELECT fsum(greatest(0,
		epoch(coalesce(start_time, end_time, last_event_time)) - epoch(coalesce(eligible_time, submit_time)))) FROM jobs`))
}

// randomJob has its times in Unix seconds.
type randomJob struct{ submit, start, end, suspended, cpus, hosts int64 }

const randomHeader = "JobID|Partition|User|State|Submit|Start|End|Suspended|NodeList|ReqTRES|AllocTRES"

func newRandomJob(random *rand.Rand, submit int64) randomJob {
	// Seconds, minutes, hours and days are all common, and so is no time at all.
	seconds := func() int64 { return random.Int64N(1 << random.IntN(19)) }
	job := randomJob{submit: submit, cpus: 1 + random.Int64N(64), hosts: 1 + random.Int64N(3)}
	job.start = job.submit + seconds()
	job.end = job.start + seconds()
	if random.IntN(10) == 0 {
		job.suspended = min((job.end-job.start)/2, 59)
	}
	return job
}

func (j randomJob) record(id int) string {
	return fmt.Sprintf("%d|q%d|u%d|COMPLETED|%d|%d|%d|00:00:%02d|n[1-%d]|cpu=%d|cpu=%[9]d",
		id, id%4, id%100, j.submit, j.start, j.end, j.suspended, j.hosts, j.cpus)
}

// cpuHours returns what the job ran and waited for between two moments.
func (j randomJob) cpuHours(from, to int64) (running, waiting float64) {
	overlap := func(start, end int64) float64 { return float64(j.cpus*max(0, min(end, to)-max(start, from))) / 3600 }
	if j.end > j.start {
		running = overlap(j.start, j.end) * (1 - float64(j.suspended)/float64(j.end-j.start))
	}
	return running, overlap(j.submit, j.start)
}

func TestRandomJobsHaveTheirHoursInEveryZone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var jobs []randomJob
	records := []string{randomHeader}
	// Each of the zones that has summer time changes its clocks twice in these weeks.
	for _, day := range []string{"2025-03-07", "2025-03-28", "2025-04-04", "2025-10-03", "2025-10-24", "2025-10-31"} {
		friday, _ := time.Parse(time.DateOnly, day)
		for range 60 {
			jobs = append(jobs, newRandomJob(random, friday.Unix()+random.Int64N(3*96)*900))
			records = append(records, jobs[len(jobs)-1].record(len(jobs)))
		}
	}
	lake := newLake(t, logFile(t, records...))
	for _, name := range append([]string{"America/St_Johns", "Australia/Lord_Howe"}, zones...) {
		zone, err := time.LoadLocation(name)
		if err != nil {
			t.Fatal(err)
		}
		var hours [][]string
		for from := time.Date(2025, 1, 1, 0, 0, 0, 0, zone); from.Year() == 2025; from = from.Add(time.Hour) {
			var running, waiting float64
			for _, job := range jobs {
				ran, waited := job.cpuHours(from.Unix(), from.Unix()+3600)
				running, waiting = running+ran, waiting+waited
			}
			if running+waiting > 0 {
				hours = append(hours, []string{fmt.Sprint(from.Unix()), fmt.Sprint(running), fmt.Sprint(waiting)})
			}
		}
		db := open(t, lake, "--timezone", name)
		db.wantRows(`SELECT epoch(hour)::BIGINT, sum(running_cpus), sum(waiting_cpus) FROM timeline
			WHERE running_cpus + waiting_cpus > 0 GROUP BY hour ORDER BY hour`, hours)
		db.want("FROM timeline WHERE hour <> local_hour(hour + INTERVAL 59 MINUTE)")

		days := db.rows("SELECT day, sum(core_hours) FROM usage_daily WHERE core_hours > 0 GROUP BY 1 ORDER BY 1")
		db.wantRows("SELECT day, sum(core_hours) FROM host_usage WHERE core_hours > 0 GROUP BY 1 ORDER BY 1", days)
		// Lord Howe moves its clocks by half an hour, so in winter its midnight cuts an hour in two.
		if name != "Australia/Lord_Howe" {
			db.wantRows("SELECT local_day(hour), sum(running_cpus) FROM timeline WHERE running_cpus > 0 GROUP BY 1 ORDER BY 1", days)
		}
	}

	var onHost [3]float64
	for _, job := range jobs {
		for host := range job.hosts {
			onHost[host] += float64((job.end-job.start-job.suspended)*job.cpus) / 3600 / float64(job.hosts)
		}
	}
	open(t, lake).want("SELECT sum(core_hours) FROM host_usage GROUP BY host ORDER BY host",
		fmt.Sprint(onHost[0]), fmt.Sprint(onHost[1]), fmt.Sprint(onHost[2]))
}
