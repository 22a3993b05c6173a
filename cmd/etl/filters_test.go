package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAPeriodMayBeDaysOrAMonth(t *testing.T) {
	c := newCentre(t)
	c.writeSiteFile("capacity.csv", "cluster,cores\nhpc,10\n")
	c.want("jobs --format ids --from 2025-03-05 --to 2025-03-06", "3", "4", "5")
	c.want("jobs --format ids --month 2025-04", "2")
	c.wantColumns("usage --by cluster --from 2025-03-31 --to 2025-03-31", "core_hours core_utilization", "24 0.1")
	c.wantColumns("usage --by cluster --month 2025-03-31 --timezone Europe/Berlin", "core_hours", "16")
	c.wantColumns("usage --by month --from 2025-03-31", "month core_hours", "2025-03 24", "2025-04 24")
	wantAnswer(t, c.etl("export "+t.TempDir()+" --from 2025-03-08 --to 2025-03"), "2 jobs and 2 attempts")
	wantAnswer(t, shown(c.etl("report --output - --from 2025-03-06 --to 2025-03-09")),
		"6 to 9 March 2025", "|Core hours|23.0|-86% from 160|", "Compared with 2 to 5 March 2025.", "|Sat 8 Mar 2025|1.0|")

	for _, command := range []string{"usage", "jobs", "report", "export " + t.TempDir()} {
		wantRefusal(t, c.etl(command+" --to 2025-02-29"), exitUsage, "ends on 2025-02-28")
		wantRefusal(t, c.etl(command+" --month March"), exitUsage, "last-month")
		wantRefusal(t, c.etl(command+" --month 2025-03 --to 2025-04"), exitUsage, "takes no --from or --to")
		wantRefusal(t, c.etl(command+" --from 2025-03-02 --to 2025-03-01"), exitUsage, "is after")
		wantRefusal(t, c.etl(command+" --where state>failed"), exitUsage, "takes = or !=")
	}
	wantRefusal(t, c.etl("jobs --month="), exitUsage, "write it as 2025-03")
}

func TestWordsForDaysCountInTheZoneOfTheQuestion(t *testing.T) {
	c := newCentre(t)
	c.addSiteFiles()
	// It is about noon in this zone, so the test does not run into midnight.
	hoursAhead := 12 - time.Now().UTC().Hour()
	zone := fmt.Sprintf(" --timezone Etc/GMT%+d", -hoursAhead)
	c.load(fmt.Sprintf("30 eve bio batch %s 1 COMPLETED cpu=7", time.Now().UTC().Add(-34*time.Hour).Format("2006-01-02T15:04")))
	c.wantColumns("usage --by user --from yesterday --to yesterday"+zone, "user_name core_hours", "eve 7")
	c.wantColumns("usage --by user --from today"+zone, "user_name")
	c.want("jobs --format ids --where start_time>=yesterday"+zone, "30")

	today := time.Now().UTC().Add(time.Duration(hoursAhead) * time.Hour)
	lastMonth := today.AddDate(0, 0, -today.Day()).Format("2006-01")
	wantAnswer(t, c.etl("invoice --month last-month"+zone), "Invoice for "+lastMonth)
	wantRefusal(t, c.etl("invoice --month yesterday"), exitUsage, "is not a month")
}

func TestComparisonsAndAliases(t *testing.T) {
	c := newCentre(t)
	for flags, ids := range map[string]string{
		"--where wall_seconds>5h":                            "20 1 2",
		"--where wall_seconds>=5h --where alloc_cpus<10":     "1 2",
		"--where state!=completed --where partition=batch":   "3 6",
		"--where user=ben,dov --where start_time>2025-03-05": "6",
	} {
		c.want("jobs --format ids "+flags, strings.Fields(ids)...)
	}
	c.wantColumns("jobs --by partition,size", "queue size jobs", "batch 2-8 2", "batch 9-32 2", "gpu 2-8 2", "batch 1 1")
	wantAnswer(t, shown(c.etl(marchReport+"--where user!=ada --by partition")), "|User != ada, March 2025|", "|Hours by queue|", "|Jobs|4|")
	wantRefusal(t, c.etl("usage --by user,user_name"), exitUsage, "user_name is named twice")
	for _, name := range []string{"user", "job_name", "work_dir", "wait_reason"} {
		wantRefusal(t, c.etl(marchReport+"--no-names --by "+name), exitUsage, "would show names")
	}
	wantNone(t, shown(c.etl(marchReport+"--no-names --where user!=eve")).stdout, "eve")
}

func TestALabelKeepsItsMeaningBesideANewerColumnGroupOrAlias(t *testing.T) {
	c := newCentre(t)
	c.writeSiteFile("capacity.csv", "cluster,cores\nhpc,10\n")
	for _, name := range strings.Fields("priority constraints week size in_sacct untimed_until exit_time user partition") {
		c.writeSiteFile("groups.csv", "user_name,queue,"+name+",payer\nada,,high,P-1\n")
		c.wantColumns("usage --by "+name, name+" core_hours core_utilization", "high 128", "- 203")
		c.wantColumns("usage --by year --where "+name+"=high", "core_hours core_utilization", "128")
		c.wantColumns("jobs --by "+name, name+" jobs", "- 5", "high 2")
		c.wantColumns("jobs --sort "+name+" --limit 1", name+" job_id", "high 1")
		if header, _, _ := strings.Cut(c.etl("jobs --format csv").stdout, "\n"); strings.Count(","+header+",", ","+name+",") != 1 {
			t.Errorf("%s is not once in %s", name, header)
		}
		wantAnswer(t, shown(c.etl(marchReport+"--no-names --by "+name+" --where "+name+"=high")), "|high|104|")
		wantAnswer(t, c.etl("export "+filepath.Join(t.TempDir(), "out")+" --where "+name+"=high"), "2 jobs")
	}
}
