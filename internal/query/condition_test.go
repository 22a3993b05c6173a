package query

import (
	"errors"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// keepsUsage tests a condition on a job's usage on 5 March 2025, asked in Berlin a day later.
func keepsUsage(t *testing.T, text string) (bool, error) {
	t.Helper()
	condition, err := ParseCondition(text)
	if err != nil {
		return false, err
	}
	q := Question{Period: periodOf2024(t, "Europe/Berlin"), Where: []Condition{condition}, Today: calendar.Date(2025, 3, 6)}
	usage, jobs, err := q.UsageFilters()
	if err != nil {
		return false, err
	}
	job := q.newJob("hpc", usage)
	job.Job = schemas.Job{
		State: schemas.OutOfMemory, JobName: "a<b, =c", Findings: []string{schemas.FindingOutOfMemory, schemas.FindingLowCPUUse},
		SubmitTime: at(t, "2025-03-04T23:30:00Z"), CPUEfficiency: schemas.FloatOf(0.07), RequestCPUs: schemas.IntOf(16),
		InSacct: schemas.BoolOf(true),
	}
	attempt := &schemas.Attempt{UserName: "ada", Queue: "gpu", WallSeconds: schemas.FloatOf(36 * 3600), PeakMemoryBytes: schemas.IntOf(4 << 30)}
	return jobs.KeepsJob(job) && usage.Keeps(job.row.set(attempt, calendar.Date(2025, 3, 5), Usage{})), nil
}

func TestConditions(t *testing.T) {
	for want, conditions := range map[bool][]string{
		true: {
			"user=ada", "Partition = batch, gpu", "user!=ben,cyd", "account=", "account!=phys", "job_name=a<b, =c",
			"user==ada", "user = 'ada'", `queue == "batch", "gpu"`, "job_name='a<b, =c'", "account=''", "submit_time>'2025-03-04'",
			"state=OUT_OF_MEMORY", "state=out of memory", "state!=completed", "findings=low_cpu_use", "doubts=", "size=9-32",
			"wall_seconds=129600", "wall_seconds=1.5d", "wall_seconds=1d 12h", "wall_seconds=1-12:00:00", "wall_seconds=36:00:00",
			"wall_seconds>2h", "wall_seconds>=36 hours", "wall_seconds<1w", "wall_seconds<=2160min",
			"peak_memory_bytes>=4GiB", "peak_memory_bytes=4g", "peak_memory_bytes=4096 MB", "peak_memory_bytes>3.5Gi", "peak_memory_bytes>9B",
			"cpu_efficiency=7%", "cpu_efficiency<0.25", "request_cpus=8,16", "exit_code=", "exit_code!=0", "exit_code=1,", "in_sacct=true",
			"submit_time=2025-03-05", "submit_time=yesterday", "submit_time<=2025-03-05", "submit_time>2025-03-04", "submit_time=2025-03",
			"submit_time=2025-03-05 00:30", "submit_time=2025-03-04T23:30:00Z", "submit_time<today", "submit_month=2025-3",
			"day=yesterday", "day>=2025-03-05", "week=2025-w10", "month=this-month", "quarter<2025-Q2", "year>2024",
		},
		false: {
			"user!=ada", "user!='ada'", "user=Ada", "account!=", "findings!=low_cpu_use", "findings=", "doubts=runaway", "size=1,2-8",
			"wall_seconds>36h", "wall_seconds<36h", "peak_memory_bytes>4GiB", "cpu_efficiency>7%", "request_cpus=", "in_sacct=false",
			"exit_code=0", "exit_code<1", "exit_code>=0", "exit_code!=0,",
			"submit_time=2025-03-04", "submit_time>2025-03-05", "submit_time<2025-03-05", "day<yesterday", "week!=2025-W10",
		},
	} {
		for _, condition := range conditions {
			if got, err := keepsUsage(t, condition); got != want || err != nil {
				t.Errorf("%s: got %v, %v; want %v", condition, got, err, want)
			}
		}
	}
}

func TestABadConditionSaysWhatWouldDo(t *testing.T) {
	for condition, want := range map[string]string{
		"wall_seconds":               "in quotes as 'wall_seconds>2h'",
		"colour=red":                 "there are day, week, ",
		"state=faild":                "timeout, out_of_memory",
		"outcome!=pending":           "lost_contact",
		"findings=slow":              "low_cpu_use",
		"size=16":                    "9-32",
		"state>failed":               "takes = or != and not >, with any of pending",
		"user<m":                     "takes = or !=",
		"hosts>=n1":                  "takes = or !=",
		"in_sacct>false":             "takes = or !=",
		"job_id>100":                 "use job_number",
		"size>8":                     "use alloc_cpus",
		"wall_seconds>4GiB":          "2h",
		"wall_seconds>2:00":          "2:00:00",
		"wall_seconds>NaN":           "2h",
		"wall_seconds=>2h":           "2h",
		"wall_seconds>":              "takes one value",
		"alloc_cpus>1,000":           "without commas",
		"alloc_cpus>2h":              "such as 127",
		"alloc_cpus>4k":              "such as 127",
		"billing>5%":                 "such as 0.5",
		"peak_memory_bytes>2h":       "4GiB",
		"peak_memory_bytes>99999PiB": "4GiB",
		"start_time>2025-02-30":      "such as 2025-03-31",
		"day=2025-02-30":             "such as 2025-03-06",
		"day=2025-03":                "such as 2025-03-06",
		"month=2025-03-01":           "such as 2025-03",
		"week=2025-W54":              "such as 2025-W10",
	} {
		if _, err := keepsUsage(t, condition); !errors.As(err, new(AskError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", condition, err, want)
		}
	}
}
