package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// The tests in interop compare these figures with the views'.

func TestUsageIsSplitAtMidnightInTheGivenZone(t *testing.T) {
	c := newCentre(t)
	const figures = "month cluster core_hours gpu_hours node_hours jobs"
	c.wantColumns("usage", figures, "2025-02 hpc 100 0 10 1", "2025-03 hpc 207 11 35 6", "2025-04 hpc 24 0 12 1")
	c.wantColumns("usage --user ada --timezone Europe/Berlin", "month core_hours", "2025-03 96", "2025-04 32")
	c.wantColumns("usage --by year", "year core_hours jobs", "2025 331 7")
	c.wantColumns("usage --by quarter --where outcome=FAILED,timeout", "quarter core_hours", "2025-Q1 87")
	c.wantColumns("usage --by gpu_type --from 2025-03 --to 2025-03", "gpu_type gpu_hours", "a100 8", "v100 3", "- 0")
	c.wantColumns("usage --by day --where job_name=sweep-2", "day wall_hours", "2025-03-31 6", "2025-04-01 6")
}

func TestUsageWithSiteFiles(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	const march = " --from 2025-03 --to 2025-03"
	c.wantColumns("usage --by department"+march, "department charge core_utilization", "Biology 22", "Physics 92", "- 0.5")
	c.wantColumns("usage --by user_name --where department=Physics", "user_name charge", "ada 64", "ben 90")
	const marchHours = 31 * 24.0
	c.wantColumns("usage --by queue"+march, "queue core_utilization gpu_utilization",
		fmt.Sprint("batch ", 185/(20*marchHours), " -"), fmt.Sprint("gpu ", 22/(5*marchHours), " ", 11/(2*marchHours)))

	c.writeSiteFile("rates.csv", "queue,core_hour\nbatch,0.5\n")
	wantWarning(t, c.etl("usage"), exitOK, "no row of rates.csv matches usage of 2 jobs, such as 4 in hpc")
	c.writeSiteFile("rates.csv", "queue,core_hour\nbatch,half\n")
	wantRefusal(t, c.etl("usage"), exitFailed, "rates.csv, line 2")
}

func TestUsageTakesItsFormatFromTheFilesName(t *testing.T) {
	c, dir := newCentre(t), t.TempDir()
	for name, start := range map[string]string{"a.parquet": "PAR1", "a.json": "[", "a.CSV": "month,cluster,", "a.txt": "month  "} {
		c.want("usage --output " + filepath.Join(dir, name))
		if got := readFile(t, dir, name); !strings.HasPrefix(got, start) {
			t.Errorf("%s begins with %.20q", name, got)
		}
	}
}

func TestAnUnknownNameListsThoseThatExist(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	for _, line := range []string{"usage --by colour", "usage --where colour=red", "jobs --by colour", "jobs --columns colour", "jobs --sort colour",
		"report --by colour", "export " + t.TempDir() + " --where colour=red"} {
		wantRefusal(t, c.etl(line), exitUsage, "department, ")
	}
	wantRefusal(t, c.etl("jobs --where exit_code=three"), exitUsage, "give one such as 127")
	wantRefusal(t, c.etl("jobs --where state"), exitUsage, "has no value")
}

func TestUsageByWeekSizeAndTheColumnsOfJobs(t *testing.T) {
	c := newCentre(t)
	c.wantColumns("usage --by week", "week core_hours", "2025-W08 100", "2025-W10 183", "2025-W14 48")
	c.wantColumns("usage --by size", "size core_hours", "1 1", "2-8 150", "9-32 180")
	c.wantColumns("usage --by state,job_name --account bio", "state job_name core_hours", "completed sweep-4 16", "failed sweep-5 6")
}

func TestUsagePutsTheLargestFirstAndATableEndsInTheTotal(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	c.wantColumns("usage --by user --sort core_hours --limit 2", "user_name core_hours", "ben 180", "ada 128")
	c.wantColumns("usage --by month --sort month", "month", "2025-04", "2025-03", "2025-02")
	lastLines := func(line string, count int) string {
		lines := strings.Split(strings.TrimSpace(c.etl(line).stdout), "\n")
		return strings.Join(strings.Fields(strings.Join(lines[len(lines)-count:], " | ")), " ")
	}
	// Job 2 is in two months, and counts once in the total.
	if got, want := lastLines("usage --by month,user --sort jobs --limit 1", 2), "(5 more rows) | total 45.00 331.00 11.00 57.00 – 0.00 7 176.50"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	// 16 core hours of 25 cores, and 8 GPU hours of 2 GPUs, although the queue batch is idle and has no row.
	if got := lastLines("usage --by queue --month 2025-03-06", 1); got != "total 2.7% 17% 600.00 48.00 – –" {
		t.Errorf("got %s", got)
	}
	wantRefusal(t, c.etl("usage --sort hours"), exitUsage, "core_hours")
	wantRefusal(t, c.etl("usage --limit 0"), exitUsage, "1 or more")
}
