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
