package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestJobsListsThoseThatMatch(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	for flags, ids := range map[string]string{
		"":                                  "20 1 2 3 4 5 6",
		"--from 2025-04":                    "2",
		"--to 2025-02":                      "20",
		"--user ada,cyd --queue gpu":        "4 5",
		"--where state=failed,timeout":      "3 5 6",
		"--where findings=out_of_time":      "3",
		"--where department=Biology":        "4 5",
		"--where department=":               "6",
		"--where exit_code=3 --account bio": "5",
		"--sort core_seconds --limit 3":     "20 1 3",
		"--sort energy_joules --limit 1":    "4",
	} {
		c.want("jobs --format ids "+flags, strings.Fields(ids)...)
	}
	c.wantColumns("jobs --where job_id=4 --columns department,hosts,wall_seconds", "department hosts wall_seconds job_id", "Biology kelp0 14400")
	wantWarning(t, c.etl("jobs --user eve"), exitOK, "no job matches")
	c.want("jobs --user eve --format json", "[]")
}

func TestJobsInGroups(t *testing.T) {
	c := newCentre(t)
	c.wantColumns("jobs --by state", "state jobs p50_wall_seconds p95_wall_seconds max_peak_memory_bytes",
		"completed 4 36000 43200 -", "failed 2 3600 10800 -", "timeout 1 18000 18000 -")
	c.wantColumns("jobs --by findings", "findings jobs", "- 6", "out_of_time 1")
	c.wantColumns("jobs --by user_name --sort max_wall_seconds --limit 1", "user_name example_job_id", "ada 1")
}

func TestOnlyATableIsCutShort(t *testing.T) {
	c, more := newCentre(t), ""
	for id := 100; id < 160; id++ {
		more += fmt.Sprintln(id, "eve bio batch 2025-03-10T00:00 1 COMPLETED cpu=1")
	}
	c.load(more)
	wantAnswer(t, c.etl("jobs"), "50 of 67 jobs")
	if ids := strings.Fields(c.etl("jobs --format ids").stdout); len(ids) != 67 {
		t.Errorf("got %d ids, want 67", len(ids))
	}
}

func TestTheTasksOfOneArrayAsSbatchTakesThem(t *testing.T) {
	c := newCentre(t)
	dump := "JobID|State|Submit|Start|End\n200_[20-24:2]|CANCELLED|1741000000|None|1741000900\n300+0|FAILED|1741000000|1741000000|1741000060\n"
	addTask := func(id, state string, submitted int) {
		dump += fmt.Sprintf("%s|%s|%d|%[3]d|%d\n", id, state, submitted, submitted+60)
	}
	for task := range 12 {
		addTask(fmt.Sprint("200_", task), map[bool]string{true: "FAILED", false: "COMPLETED"}[task == 1 || task/3 == 3], 1741000000)
	}
	addTask("201_1", "FAILED", 1741000000)
	addTask("201_1", "FAILED", 1751000000)
	wantAnswer(t, etlWithInput(t, dump, "run", "-", "--lake", c.lake, "--cluster", "hpc"))

	const array = "jobs --format array --where "
	c.want(array+"parent_job_id=200 --where state=failed", "1,9-11")
	c.want(array+"parent_job_id=200 --where state!=completed", "1,9-11,20,22,24")
	c.want(array+"parent_job_id=201 --month 2025-03", "1")
	wantWarning(t, c.etl(array+"parent_job_id=999"), exitOK, "no job matches")
	wantRefusal(t, c.etl(array+"parent_job_id=200,201"), exitUsage, "as with --where parent_job_id=200")
	wantRefusal(t, c.etl(array+"parent_job_id=201"), exitUsage, "choose one with --from and --to")
	wantRefusal(t, c.etl(array+"user=ada"), exitUsage, "job 1 is in none")
	wantRefusal(t, c.etl(array+"job_number=300"), exitUsage, "job 300+0 is in none")
	wantRefusal(t, c.etl(array+"user=ada --by state"), exitUsage, "takes no --by")
}
