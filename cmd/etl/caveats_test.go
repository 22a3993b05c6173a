package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/internal/caveat"
)

// spring runs into April, so that no earlier month ends after the logs do.
const spring = `
	1  ada phys batch 2025-02-10T08:00  2 COMPLETED cpu=100
	2  ada phys batch 2025-02-28T20:00 10 COMPLETED cpu=1
	3  ada phys batch 2025-03-10T00:00  2 COMPLETED cpu=1
	99 zed misc batch 2025-04-20T00:00  1 COMPLETED cpu=1`

// newOffice returns a lake that charges 1 for a core hour, after a run with some arguments.
func newOffice(t *testing.T, args ...string) centre {
	t.Helper()
	c := centre{t, filepath.Join(t.TempDir(), "lake")}
	c.run(args...)
	c.writeSiteFile("rates.csv", "core_hour\n1\n")
	return c
}

func (c centre) run(args ...string) {
	c.Helper()
	if !slices.Contains(args, "--timezone") {
		args = append(args, "--timezone", "UTC")
	}
	if got := etl(c.T, slices.Concat([]string{"run", "--lake", c.lake}, args)...); got.exit != exitOK {
		c.Fatalf("run %v: exit %d, %s", args, got.exit, got.stderr)
	}
}

func dumpFile(t *testing.T, jobs string) string {
	t.Helper()
	return fileWith(t, "dump.txt", dumpOf(t, jobs))
}

// remove deletes what a pattern matches in the lake.
func (c centre) remove(pattern string) {
	c.Helper()
	paths, _ := fs.Glob(os.DirFS(c.lake), pattern)
	if len(paths) == 0 {
		c.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range paths {
		if err := os.RemoveAll(filepath.Join(c.lake, path)); err != nil {
			c.Fatal(err)
		}
	}
}

// caveatsOf returns those that etl status gives a month.
func (c centre) caveatsOf(month string) (kinds []string) {
	c.Helper()
	var status struct {
		Clusters []struct {
			Months []struct {
				Month   string
				Caveats []string
			}
		}
	}
	if err := json.Unmarshal([]byte(c.etl("status --json").stdout), &status); err != nil {
		c.Fatal(err)
	}
	for _, cluster := range status.Clusters {
		for _, listed := range cluster.Months {
			if listed.Month == month {
				kinds = append(kinds, listed.Caveats...)
			}
		}
	}
	return kinds
}

// wantCaveat checks that every command which gives a month's figures says that they may be wrong.
func (c centre) wantCaveat(month, kind string) {
	c.Helper()
	period := " --from " + month + " --to " + month
	for _, command := range []string{"usage", "jobs", "export " + c.TempDir()} {
		c.etl(command+period).want(c.T, exitOK, "", "warning: "+kind+": ")
	}
	if got := c.etl("invoice --close --month " + month); got.exit != exitIncomplete && kind != caveat.Pruned || got.exit == exitOK {
		c.Errorf("closing %s exits %d", month, got.exit)
	}
	if got := c.caveatsOf(month); !slices.Contains(got, kind) {
		c.Errorf("status gives %s the caveats %v, want %s", month, got, kind)
	}
}

func (c centre) wantWhole(month string) {
	c.Helper()
	if got := c.etl("usage --from " + month + " --to " + month); got.stderr != "" || len(c.caveatsOf(month)) > 0 {
		c.Errorf("%s: usage says %q, and status %v", month, got.stderr, c.caveatsOf(month))
	}
}

func TestAWholeMonthHasNoCaveat(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring))
	c.wantWhole("2025-02")
	c.wantColumns("invoice --month 2025-02 --close", "amount", "204.00")
}

func TestRecordsThatARunLeftOut(t *testing.T) {
	log := dumpFile(t, spring)
	c := newOffice(t, log, "--since", "2025-03")
	c.wantCaveat("2025-02", caveat.NotLoaded)
	c.wantWhole("2025-03")
	wantRefusal(t, c.etl("prune --before 2025-03 --yes"), exitFailed, "not loaded")
	c.run(log)
	c.wantWhole("2025-02")

	// Job 2 ran in February, and its record is of March.
	c = centre{t, t.TempDir()}
	wantAnswer(t, c.etl("backfill --from 2025-02 --to 2025-02 -q "+log))
	c.writeSiteFile("rates.csv", "core_hour\n1\n")
	c.wantCaveat("2025-02", caveat.NotLoaded)
}

// condorJob is an HTCondor job that runs from 28 February into March, is evicted, and runs again.
const condorJob = `000 (520.000.000) 2025-02-27 00:00:00 Job submitted from host: <192.0.2.10:9618>
...
001 (520.000.000) 2025-02-28 23:00:00 Job executing on host: <198.51.100.8:9618>
...
004 (520.000.000) 2025-03-11 00:00:00 Job was evicted.
	(0) Job was not checkpointed.
...
001 (520.000.000) 2025-03-12 00:00:00 Job executing on host: <198.51.100.8:9618>
...
005 (520.000.000) 2025-03-12 01:00:00 Job terminated.
	(1) Normal termination (return value 0)
	Partitionable Resources :    Usage  Request Allocated
	   Cpus                 :                 4         4
...
`

func TestAnAttemptThatIsCutByTheMonthsOfARun(t *testing.T) {
	log := fileWith(t, "job.log", condorJob)
	newOffice(t, log, "--since", "2025-03").wantCaveat("2025-03", caveat.NotLoaded)

	c := centre{t, t.TempDir()}
	wantAnswer(t, c.etl("backfill --from 2025-02 --to 2025-02 --timezone UTC -q "+log))
	c.writeSiteFile("rates.csv", "core_hour\n1\n")
	c.wantCaveat("2025-02", caveat.NotLoaded)
}

func TestPrunedMonths(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring))
	wantRefusal(t, c.etl("prune --before 2025-03 --yes"), exitFailed, "no month is closed")
	c.etl("prune --before 2025-03 --yes --force").want(t, exitOK, "Deleted 1 job", "")
	c.wantCaveat("2025-02", caveat.Pruned)
	c.wantWhole("2025-03")
	if got := c.etl("usage"); got.stderr != "" || !strings.Contains(got.stdout, "pruned") {
		t.Errorf("without --from: %+v", got)
	}
	// In Tokyo, March began nine hours before the pruned moment.
	c.etl("invoice --month 2025-03 --timezone Asia/Tokyo").want(t, exitIncomplete, "", "pruned: ")

	c.run(fileWith(t, "job.log", condorJob))
	c.wantCaveat("2025-03", caveat.Pruned)
	c.wantWhole("2025-04")
}

func TestAttemptsThatNoRecordTimes(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring), fileWith(t, "plain.txt", "JobID|User|State|Submit|Start|End|Restarts|AllocTRES\n"+
		"5|ann|COMPLETED|2025-02-03T10:00:00|2025-02-03T10:00:00|2025-02-03T11:00:00|2|cpu=100\n"))
	c.wantCaveat("2025-02", caveat.AttemptsMissing)
	c.wantWhole("2025-03")
	if got := c.etl("usage --user ada"); got.stderr != "" {
		t.Errorf("another user's job marks ada's figures: %s", got.stderr)
	}
}

// collectedDump returns a dump as etl collect writes it, of the days from first to last.
func collectedDump(t *testing.T, first, last, jobs string) string {
	t.Helper()
	dump := dumpOf(t, jobs)
	return fileWith(t, "sacct.txt", fmt.Sprintf("# etl collect: sacct from %sT00:00:00Z to %sT00:00:00Z\n%s# etl collect: end, rows %d\n",
		first, last, dump, strings.Count(dump, "\n")-1))
}

func TestGapsAndJobsThatNoDumpHas(t *testing.T) {
	const job = "%d ada phys batch 2025-02-10T08:00 2 COMPLETED cpu=1"
	c := newOffice(t, collectedDump(t, "2025-02-01", "2025-03-05", fmt.Sprintf(job, 1)),
		collectedDump(t, "2025-03-07", "2025-05-01", "3 ada phys batch 2025-03-10T00:00 2 COMPLETED cpu=1"))
	c.wantWhole("2025-02")
	c.wantCaveat("2025-03", caveat.Gap)
	c.run(fileWith(t, "jobcomp", "JobId=999 UserId=eve(1001) GroupId=eve(1001) Name=x JobState=COMPLETED Partition=batch TimeLimit=600 "+
		"StartTime=2025-02-10T10:00:00 EndTime=2025-02-10T11:00:00 NodeList=n1 NodeCnt=1 ProcCnt=16 WorkDir=/tmp \n"))
	c.wantCaveat("2025-02", caveat.Unconfirmed)
}

func TestADumpThatIsCutShortIsAGap(t *testing.T) {
	c := newOffice(t, fileWith(t, "cut.txt", "# etl collect: sacct from 2025-02-01T00:00:00Z to 2025-03-01T00:00:00Z\n"+dumpOf(t, spring)))
	c.wantCaveat("2025-02", caveat.Gap)
	c.wantWhole("2025-03")
	c.run(collectedDump(t, "2025-01-31", "2025-03-02", spring))
	c.wantWhole("2025-02")
}

func TestAFailedFileMarksEveryMonthUntilItIsUnloaded(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring))
	timeless := fileWith(t, "timeless.txt", "JobID|JobName|State\n1|a|COMPLETED\n")
	c.etl("run "+timeless).want(t, exitIncomplete, "", "failed")
	c.wantCaveat("2025-02", caveat.FailedFile)
	wantAnswer(t, c.etl("unload --yes "+timeless))
	c.wantWhole("2025-02")
}

func TestALostManifestIsACaveat(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring))
	c.remove("_etl")
	c.wantCaveat("2025-02", caveat.Unchecked)
}

func TestDamageGivesNoFigure(t *testing.T) {
	for name, damage := range map[string]func(centre){
		"a lost table file": func(c centre) { c.remove("attempts/*/*2025-03/*") },
		"a lost cluster":    func(c centre) { c.remove("*/cluster=default") },
		"a lost policy":     func(c centre) { c.remove("policy.json") },
		"a policy that the rows do not keep to": func(c centre) {
			if err := os.WriteFile(filepath.Join(c.lake, "policy.json"), []byte(`{"key": "k"}`), 0o600); err != nil {
				c.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newOffice(t, dumpFile(t, spring))
			wantAnswer(t, c.etl("invoice --month 2025-02 --close"))
			wantAnswer(t, c.etl("prune --before 2025-03 --yes"))
			damage(c)
			for _, command := range []string{"usage", "jobs", "job 3", "report -o -", "duckdb", "status", "invoice --month 2025-03", "export " + t.TempDir()} {
				if got := c.etl(command); got.exit != exitFailed || got.stdout != "" {
					t.Errorf("%s: %+v", command, got)
				}
			}
			c.wantColumns("invoice --month 2025-02", "amount", "204.00")
		})
	}
}

func TestAClosedMonthIsNotRefundedInSilenceBecauseItIsNotLoaded(t *testing.T) {
	dump := dumpFile(t, `
		1 ada phys batch 2025-01-10T08:00 2 COMPLETED cpu=100
		2 ada phys batch 2025-02-10T08:00 2 COMPLETED cpu=1
		3 ada phys batch 2025-03-10T08:00 2 COMPLETED cpu=1`)
	c := newOffice(t, dump)
	wantWarning(t, c.etl("invoice --month 2025-01 --close"), exitOK, "closed 2025-01")
	wantAnswer(t, c.etl("unload --cluster default --yes"))
	c.run(dump, "--cluster", "hpc", "--since", "2025-02")
	wantWarning(t, c.etl("invoice --month 2025-02 --close"), exitIncomplete, "not_loaded: 2025-01 is adjusted, but")
	c.run(dump)
	c.wantColumns("invoice --month 2025-02 --close", invoiceFigures, "phys 2025-02 2 2.00")
}

func TestANewClusterIsRefusedTheJobsOfAnotherAlsoFromOtherLogs(t *testing.T) {
	c := newOffice(t, dumpFile(t, spring))
	loadAs := func(cluster, jobs string, more ...string) result {
		return etl(t, append([]string{"run", dumpFile(t, jobs), "--lake", c.lake, "--cluster", cluster}, more...)...)
	}
	const overlapping = "3 ada phys batch 2025-03-10T00:00 2 COMPLETED cpu=1\n4 ada phys batch 2025-03-11T00:00 2 COMPLETED cpu=1"
	for _, jobs := range []string{overlapping, strings.ReplaceAll(overlapping, "T00:00", "T05:30")} {
		wantRefusal(t, loadAs("hpc", jobs), exitFailed, "cluster default already has jobs of these logs, such as 3,")
	}
	c.wantColumns("jobs --by cluster", "cluster jobs", "default 4")
	wantAnswer(t, loadAs("later", strings.ReplaceAll(overlapping, "T00:00", "T00:01")))
	wantAnswer(t, loadAs("others", strings.ReplaceAll(overlapping, "ada", "ben")))
	wantAnswer(t, loadAs("forced", overlapping+"\n", "--force"))
}
