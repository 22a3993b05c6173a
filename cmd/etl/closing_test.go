package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const twoQueues = `
	1  ann bio cpu 2025-03-03T10:00 1 COMPLETED cpu=100
	2  bob bio gpu 2025-03-03T10:00 1 COMPLETED cpu=10`

const april = "\n99 zed misc batch 2025-04-20T00:00 1 COMPLETED cpu=1"

func TestWhatKeepsAMonthFromClosing(t *testing.T) {
	const twoTypes = "\n3 cyd bio gpu 2025-03-04T10:00 1 COMPLETED cpu=2,gres/gpu=2,gres/gpu:a100=1,gres/gpu:v100=1"
	for phrase, c := range map[string]struct{ jobs, month, file, text string }{
		"end at 2025-03-03 11:00":          {twoQueues, "2025-03", "", ""},
		"no usage in 2024-03":              {twoQueues + april, "2024-03", "", ""},
		"line 2: the queue GPU":            {twoQueues + april, "2025-03", "rates.csv", "queue,core_hour\nGPU,10\n,1"},
		"line 2: the account B*":           {twoQueues + april, "2025-03", "groups.csv", "account,payer\nB*,GRANT\n,CENTRE"},
		"has no cluster prairie":           {twoQueues + april, "2025-03", "rates.csv", "cluster,core_hour\nprairie,10\n,1"},
		"GPUs of the queue gpu":            {twoQueues + april, "2025-03", "rates.csv", "queue,core_hour,gpu_hour\ngpu,1,1.5\n,1,"},
		"the types a100,v100 get no price": {twoQueues + april + twoTypes, "2025-03", "rates.csv", "gpu_type,core_hour,gpu_hour\na100,1,3\nv100,1,2\n,1,"},
	} {
		t.Run(phrase, func(t *testing.T) {
			office := newOffice(t, dumpFile(t, c.jobs))
			if c.file != "" {
				office.writeSiteFile(c.file, c.text)
			}
			office.etl("invoice --month "+c.month).want(t, exitOK, "open", phrase)
			office.etl("invoice --close --month "+c.month).want(t, exitIncomplete, "", phrase)
			office.etl("invoice --close --force --month "+c.month).want(t, exitOK, "closed", phrase)
		})
	}
}

func TestSiteFilesAsPeopleTypeThem(t *testing.T) {
	for cell, grantPays := range map[string]bool{"user\nbio,bob": true, "Partition\nbio,gpu": true, "valid from\nbio,2025-06-01": false, "from\nbio,3/15/25": false} {
		c := newOffice(t, dumpFile(t, twoQueues+april))
		header, row, _ := strings.Cut(cell, "\n")
		c.writeSiteFile("groups.csv", fmt.Sprintf("account,%s,payer\n%s,GRANT\n,,CENTRE", header, row))
		c.writeSiteFile("rates.csv", "core_hour,remarks\n1,from the board")
		if grantPays {
			c.wantColumns("invoice --month 2025-03", "payer amount", "CENTRE 100.00", "GRANT 10.00")
		} else {
			c.wantColumns("invoice --month 2025-03", "payer amount", "CENTRE 110.00")
		}
		c.writeSiteFile("rates.csv", "core_hour\n5¢")
		wantRefusal(t, c.etl("invoice --month 2025-03"), exitFailed, "in cents")
	}
}

func TestRepricingAClosedMonthNeedsForceAndLateUsageDoesNot(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring))
	wantAnswer(t, c.etl("invoice --month 2025-02 --close"))
	c.writeSiteFile("rates.csv", "core_hour\n2")
	c.etl("invoice --month 2025-03 --close").want(t, exitIncomplete, "", `"from" 2025-03-01`)
	c.run(dumpFile(t, "4 ada phys batch 2025-02-11T00:00 1 COMPLETED cpu=1"))
	c.writeSiteFile("rates.csv", "from,core_hour\n2025-03-01,2\n,1")
	c.wantColumns("invoice --month 2025-03 --close", "usage_month amount", "2025-03 16.00", "2025-02 1.00")
}

func TestTheLakeRemembersItsClosedMonths(t *testing.T) {
	c := centre{t, t.TempDir()}
	c.run(dumpFile(t, spring))
	elsewhere := filepath.Dir(fileWith(t, "rates.csv", "core_hour\n1\n"))
	wantAnswer(t, c.etl("invoice --month 2025-02 --close --site "+elsewhere))
	wantRefusal(t, c.etl("prune --before 2025-04 --yes"), exitFailed, "not yet billed")
	c.wantColumns("invoice --month 2025-03 --close", "amount", "8.00")

	other := filepath.Dir(fileWith(t, "rates.csv", "core_hour\n2\n"))
	wantRefusal(t, c.etl("invoice --month 2025-04 --site "+other), exitFailed, "leave out --site")
	c.wantColumns("invoice --month 2025-04 --force --site "+other, "amount", "2.00")

	if err := os.Remove(filepath.Join(elsewhere, "invoices/2025-02.csv")); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"invoice --month 2025-04", "prune --before 2025-02 --yes", "forget --user ada --yes"} {
		wantRefusal(t, c.etl(command), exitFailed, "2025-02.csv is missing")
	}
	wantAnswer(t, c.etl("invoice --month 2025-03 --close --force"))
	c.wantColumns("invoice --month 2025-04", "amount", "1.00")
}

// evening is 100 cores from 18:00 to 23:00 on 31 March, in local time.
const evening = "JobID|User|State|Submit|Start|End|AllocTRES\n" +
	"1|ann|COMPLETED|2025-03-31T18:00:00|2025-03-31T18:00:00|2025-03-31T23:00:00|cpu=100\n" +
	"2|ann|COMPLETED|2025-04-20T00:00:00|2025-04-20T00:00:00|2025-04-20T01:00:00|cpu=1\n"

func TestAnswersFollowTheLakesZone(t *testing.T) {
	const march = "usage --from 2025-03 --to 2025-03 --by month"
	c := newOffice(t, fileWith(t, "dump.txt", evening), "--timezone", "America/Chicago")
	c.wantColumns(march, "core_hours", "500")
	c.wantColumns("invoice --month 2025-03", "timezone amount", "America/Chicago 500.00")
	wantAnswer(t, c.etl("job 1"), "18:00")
	wantAnswer(t, c.etl("duckdb"), "America/Chicago")

	c.run(dumpFile(t, "7 bob bio cpu 2025-04-03T10:00 1 COMPLETED cpu=1"), "--cluster", "east", "--timezone", "Asia/Tokyo")
	c.wantColumns(march, "core_hours", "100")
	wantRefusal(t, c.etl("invoice --month 2025-03 --close"), exitUsage, "--timezone")
	wantAnswer(t, c.etl("invoice --month 2025-03 --close --timezone America/New_York"))
	c.wantColumns(march, "core_hours", "500")
}

func TestAZoneThatWasGivenOnceHoldsForTheFirstLogThatNeedsIt(t *testing.T) {
	t.Setenv("TZ", "UTC")
	c := newOffice(t, dumpFile(t, "7 bob bio cpu 2025-04-03T10:00 1 COMPLETED cpu=1"), "--timezone", "America/Chicago")
	wantAnswer(t, c.etl("run "+fileWith(t, "dump.txt", evening)), "read as America/Chicago")
	c.wantColumns("jobs --user ann --limit 1", "start_time", "2025-03-31T23:00:00Z")
}
