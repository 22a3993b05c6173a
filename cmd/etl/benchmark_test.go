package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"
)

// These benchmarks run the program itself, since its peak memory and its CPU are what they are about.

type bench struct {
	*testing.B
	program string
}

func newBench(b *testing.B) bench {
	program := filepath.Join(b.TempDir(), "etl")
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return bench{b, program}
}

// cost is what a process took.
type cost struct{ cpuSeconds, wallSeconds, peakMiB float64 }

func (b bench) run(lake, line string) cost {
	command := exec.CommandContext(b.Context(), b.program, append(strings.Fields(line), "--lake", lake)...)
	began := time.Now()
	command.Stdout = io.Discard
	var stderr strings.Builder
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		b.Fatalf("etl %s: %v: %s", line, err, &stderr)
	}
	state := command.ProcessState
	peakMiB := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peakMiB /= 1024
	}
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), time.Since(began).Seconds(), peakMiB}
}

// measure reports the cost of a command line, and its CPU over that of another in the same run.
func (b bench) measure(name, lake, line string, base func() cost) {
	b.Run(name, func(sub *testing.B) {
		var sum, baseSum cost
		for sub.Loop() {
			used := b.run(lake, line)
			sum = cost{sum.cpuSeconds + used.cpuSeconds, sum.wallSeconds + used.wallSeconds, max(sum.peakMiB, used.peakMiB)}
			baseSum.cpuSeconds += base().cpuSeconds
		}
		sub.ReportMetric(0, "ns/op")
		sub.ReportMetric(sum.cpuSeconds/float64(sub.N), "cpu-s")
		sub.ReportMetric(sum.cpuSeconds/baseSum.cpuSeconds, "cpu/base")
		sub.ReportMetric(sum.cpuSeconds/sum.wallSeconds, "cores")
		sub.ReportMetric(sum.peakMiB, "peak-MiB")
	})
}

// lakeOfJobs loads jobs that are spread evenly over some months from the first. The first arrayTasks are one array.
func (b bench) lakeOfJobs(jobs, arrayTasks int64, first time.Time, months int) string {
	dir := b.TempDir()
	file, err := os.Create(filepath.Join(dir, "sacct.txt"))
	if err != nil {
		b.Fatal(err)
	}
	dump, seconds := bufio.NewWriter(file), first.AddDate(0, months, 0).Unix()-first.Unix()
	fmt.Fprintln(dump, "JobID|User|Account|Partition|State|ExitCode|Submit|Start|End|NodeList|AllocCPUS|TotalCPU")
	for i := range jobs {
		id, submit, state := fmt.Sprint(i+1), first.Unix()+i*seconds/jobs, "COMPLETED|0:0"
		if i < arrayTasks {
			id, submit = fmt.Sprint("1_", i), first.Unix()
		}
		if i%17 == 0 {
			state = "FAILED|1:0"
		}
		fmt.Fprintf(dump, "%s|user%d|account%d|batch|%s|%d|%d|%d|node%d|4|01:00:00\n", id, i%500, i%40, state, submit, submit+i%900, submit+900+i%86400, i%2000)
	}
	lake := filepath.Join(dir, "lake")
	if err := errors.Join(dump.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	b.run(lake, "run "+file.Name())
	if err := os.CopyFS(filepath.Join(lake, "site"), fstest.MapFS{"rates.csv": {Data: []byte("core_hour\n0.05\n")}}); err != nil {
		b.Fatal(err)
	}
	return lake
}

var june2024 = time.Date(2024, time.June, 1, 0, 0, 0, 0, time.UTC)

// The base is etl report.
func BenchmarkLakeOfAMillionJobs(tb *testing.B) {
	b := newBench(tb)
	lake := b.lakeOfJobs(1_000_000, 100_000, june2024, 1)
	const report = "report --output - --to 2024-06"
	for _, c := range []struct{ name, line string }{
		{"report", report}, {"job", "job 654321"}, {"array", "job 1"}, {"jobs", "jobs --by state"}, {"usage", "usage --by account"},
		{"usage-of-each-job", "usage --by job_id"}, {"group-of-each-job", "jobs --by job_id --format csv"},
		{"all-jobs-sorted", "jobs --sort wall_seconds --format csv"},
		{"export", "export " + b.TempDir()}, {"export-swf", "export --format swf " + b.TempDir()},
	} {
		b.measure(c.name, lake, c.line, func() cost { return b.run(lake, report) })
	}
}

// The user has 100,000 jobs with three steps each, of many requests and names, and should need under 256 MiB.
// The base is etl report.
func BenchmarkStoryOfABusyUser(tb *testing.B) {
	const jobs = 100_000
	b := newBench(tb)
	dir := b.TempDir()
	file, err := os.Create(filepath.Join(dir, "sacct.txt"))
	if err != nil {
		b.Fatal(err)
	}
	dump := bufio.NewWriter(file)
	fmt.Fprint(dump, "JobID|JobName|User|State|ExitCode|Submit|Start|End|Timelimit|NodeList|ReqTRES|AllocTRES|TotalCPU|MaxRSS|WorkDir\n")
	for i := range int64(jobs) {
		start, state := june2024.Unix()+20*i, "COMPLETED|0:0"
		if i%5 == 0 {
			state = fmt.Sprintf("FAILED|%d:0", 1+i%250)
		}
		tres := fmt.Sprintf("cpu=4,mem=%dM,node=1", 1000+i%5000)
		ran := fmt.Sprintf("%s|%d|%d|%d|08:00:00|node%d|%s|%s|01:00:00", state, start, start, start+60+i%7200, i%2000, tres, tres)
		fmt.Fprintf(dump, "%d|sample-%d|ada|%s||/scratch/ada/a/rather/long/path/to/the/folder/of/sample-%d\n", i+1, i, ran, i)
		for _, step := range []string{"batch", "extern", "0"} {
			fmt.Fprintf(dump, "%d.%s|%s||%s|%dM|\n", i+1, step, step, ran, i%900)
		}
	}
	if err := errors.Join(dump.Flush(), file.Close()); err != nil {
		b.Fatal(err)
	}
	lake := filepath.Join(dir, "lake")
	b.run(lake, "run "+file.Name())
	for name, line := range map[string]string{"screen": "job --user ada", "json": "job --user ada --json"} {
		b.measure(name, lake, line, func() cost { return b.run(lake, "report --output - --month 2024-06") })
	}
}

// The base is the same command with exact cells in place of the patterns.
func BenchmarkThousandsOfPatterns(tb *testing.B) {
	b := newBench(tb)
	lake := b.lakeOfJobs(200_000, 0, june2024, 1)
	siteOf := func(forms ...string) string {
		groups, rates := "cluster,user_name,payer\n", "user_name,core_hour\n"
		for row := 5000; row >= 0; row-- {
			user := fmt.Sprintf(forms[row%len(forms)], row)
			groups += fmt.Sprintf("default,%s,payer%d\n", user, row%50)
			rates += fmt.Sprintf("%s,0.0%d\n", user, 1+row%9)
		}
		return b.siteWith("groups.csv", groups, "rates.csv", rates)
	}
	exact, patterns := siteOf("user%d"), siteOf("user%d*", "*r%d", "u*er%d*")
	for _, line := range []string{"usage --by payer", "invoice --month 2024-06"} {
		b.measure(strings.Fields(line)[0], lake, line+patterns, func() cost { return b.run(lake, line+exact) })
	}
}

// siteWith returns the flag for a folder of site files, whose names and texts alternate.
func (b bench) siteWith(files ...string) string {
	dir, folder := b.TempDir(), fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		folder[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	if err := os.CopyFS(dir, folder); err != nil {
		b.Fatal(err)
	}
	return " --site " + dir
}

// The base is etl usage --by account,day. A job counts against 4 awards by its user, 50 by its
// account, and 200 by its label.
func BenchmarkThousandsOfAwards(tb *testing.B) {
	b := newBench(tb)
	lake := b.lakeOfJobs(1_000_000, 0, june2024, 12)
	groups := "account,faculty\n"
	for account := range 40 {
		groups += fmt.Sprintf("account%d,faculty%d\n", account, account%10)
	}
	for column, values := range map[string]int{"user": 500, "account": 40, "faculty": 10} {
		awards := "name," + column + ",from,to,core_hours,charge\n"
		for row := range 2000 {
			from := june2024.AddDate(0, 0, row%300).Format(time.DateOnly)
			awards += fmt.Sprintf("award%d,%s%d,%s,2025-12-31,100000,5000\n", row, column, row%values, from)
		}
		site := b.siteWith("groups.csv", groups, "rates.csv", "core_hour\n0.05\n", "allocations.csv", awards)
		b.measure(column, lake, "balance --on 2025-05-31"+site, func() cost { return b.run(lake, "usage --by account,day") })
	}
}

// The base is the same invoice as a table. Every page is written anew.
func BenchmarkPagesOfHundredsOfPayers(tb *testing.B) {
	b := newBench(tb)
	groups, credits := "user_name,payer\n", "month,payer,amount\n"
	for user := range 500 {
		groups += fmt.Sprintf("user%d,payer%[1]d\n", user)
		credits += fmt.Sprintf("2024-06,payer%d,5\n", user)
	}
	line := "invoice --month 2024-06" + b.siteWith("groups.csv", groups, "rates.csv", "core_hour\n0.05\n", "credits.csv", credits)
	for name, jobs := range map[string]int64{"million-jobs": 1_000_000, "100000-jobs": 100_000} {
		lake, pages := b.lakeOfJobs(jobs, 0, june2024, 1), b.TempDir()
		b.measure(name, lake, line+" --format html --output "+pages, func() cost {
			if err := os.RemoveAll(pages); err != nil {
				b.Fatal(err)
			}
			return b.run(lake, line)
		})
	}
}

// The base is the same command on a lake of that month alone.
func BenchmarkOneMonthOfTenYears(tb *testing.B) {
	const jobsAMonth = 50_000
	b := newBench(tb)
	alone, decade := b.lakeOfJobs(jobsAMonth, 0, june2024, 1), b.lakeOfJobs(120*jobsAMonth, 0, june2024.AddDate(-9, -6, 0), 120)
	for month := june2024.AddDate(-9, -6, 0); month.Before(june2024); month = month.AddDate(0, 1, 0) {
		b.run(decade, "invoice --close --month "+month.Format("2006-01"))
	}
	for _, line := range []string{"usage --by account --from 2024-06 --to 2024-06", "invoice --month 2024-06"} {
		b.measure(strings.Fields(line)[0], decade, line, func() cost { return b.run(alone, line) })
	}
}

// The base is one report on the same jobs. Every page is written anew.
func BenchmarkReportsOfHundredsOfGroups(tb *testing.B) {
	b := newBench(tb)
	groups := "user_name,lab\n"
	for user := range 500 {
		groups += fmt.Sprintf("user%d,lab%d\n", user, user%300)
	}
	line := "report --from 2024-06 --to 2025-05" + b.siteWith("groups.csv", groups, "rates.csv", "core_hour\n0.05\n")
	for name, months := range map[string]int{"month": 1, "year": 12} {
		lake, pages := b.lakeOfJobs(1_000_000, 0, june2024, months), b.TempDir()
		b.measure(name, lake, line+" --each lab --output "+pages, func() cost {
			if err := os.RemoveAll(pages); err != nil {
				b.Fatal(err)
			}
			return b.run(lake, line+" --output -")
		})
	}
}

// BenchmarkReportInProcess is for profiles. It reports on the lake that JOBLAKE_LAKE names.
func BenchmarkReportInProcess(b *testing.B) {
	lake := os.Getenv("JOBLAKE_LAKE")
	if lake == "" {
		b.Skip("JOBLAKE_LAKE is not set")
	}
	for b.Loop() {
		env := &environment{ctx: b.Context(), stdout: io.Discard, stderr: io.Discard, getenv: os.Getenv}
		if exit := execute([]string{"report", "--lake", lake, "--from", "1990-01", "--output", "-"}, env); exit != exitOK {
			b.Fatalf("exit %d", exit)
		}
	}
}
