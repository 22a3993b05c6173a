package main

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joblake/joblake/internal/base/words"
)

// centreJobs are the jobs of a small centre, in the form that dumpOf takes.
const centreJobs = `
	1  ada phys   batch 2025-03-03T08:00 10 COMPLETED cpu=8,node=1
	2  ada phys   batch 2025-03-31T18:00 12 COMPLETED cpu=4,node=2
	3  ben phys   batch 2025-03-05T00:00  5 TIMEOUT   cpu=16,node=1
	4  cyd bio    gpu   2025-03-06T00:00  4 COMPLETED cpu=4,node=1,gres/gpu=2,gres/gpu:a100=2,energy=7200000
	5  cyd bio    gpu   2025-03-07T00:00  3 FAILED    cpu=2,node=1,gres/gpu=1,gres/gpu:v100=1
	6  dov dov_x  batch 2025-03-08T00:00  1 FAILED    cpu=1,node=1
	20 ben phys   batch 2025-02-20T00:00 10 COMPLETED cpu=10,node=1`

// dumpOf makes a sacct dump of lines with id, user, account, queue, start, hours, state and TRES.
// Each job is called sweep-ID, waited ID minutes, and ran on kelp0 or kelp1.
func dumpOf(t *testing.T, jobs string) string {
	t.Helper()
	dump := "JobID|JobName|User|Account|Partition|Submit|Start|End|State|ExitCode|AllocTRES|NodeList|WorkDir\n"
	for line := range strings.Lines(strings.TrimSpace(jobs)) {
		var id, hours int64
		var user, account, queue, day, state, tres string
		_, scanErr := fmt.Sscan(line, &id, &user, &account, &queue, &day, &hours, &state, &tres)
		start, err := time.Parse("2006-01-02T15:04", day)
		if scanErr != nil || err != nil {
			t.Fatal(line, scanErr, err)
		}
		exit := "0:0"
		if state == "FAILED" {
			exit = "3:0"
		}
		dump += fmt.Sprintf("%d|sweep-%[1]d|%s|%s|%s|%d|%d|%d|%s|%s|%s|kelp%d|/home/%[2]s/run\n",
			id, user, account, queue, start.Unix()-60*id, start.Unix(), start.Unix()+3600*hours, state, exit, tres, id%2)
	}
	return dump
}

// centre is a lake with the cluster hpc.
type centre struct {
	*testing.T
	lake string
}

func newCentre(t *testing.T) centre {
	t.Helper()
	c := centre{t, filepath.Join(t.TempDir(), "lake")}
	c.load(centreJobs)
	return c
}

func (c centre) load(jobs string) {
	c.Helper()
	wantAnswer(c.T, etlWithInput(c.T, dumpOf(c.T, jobs), "run", "-", "--lake", c.lake, "--cluster", "hpc"))
}

func (c centre) writeSiteFile(name, text string) {
	c.Helper()
	dir := filepath.Join(c.lake, "site")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)); err != nil {
		c.Fatal(err)
	}
}

func (c centre) addSiteFiles() {
	c.Helper()
	c.writeSiteFile("groups.csv", "account,department\nphys,Physics\nbio,Biology\n")
	c.writeSiteFile("rates.csv", "name,queue,core_hour,gpu_hour\ncpu,batch,0.5,\ngpu,gpu,,2\n")
	c.writeSiteFile("capacity.csv", "cluster,queue,cores,gpus\nhpc,batch,20,\nhpc,gpu,5,2\n")
}

// etl runs a command line whose words have no blanks.
func (c centre) etl(line string) result {
	c.Helper()
	return etl(c.T, append(strings.Fields(line), "--lake", c.lake)...)
}

// want checks all that a command line prints.
func (c centre) want(line string, lines ...string) {
	c.Helper()
	got := c.etl(line)
	if got.exit != exitOK || strings.TrimSpace(strings.ReplaceAll(got.stdout, "\r", "")) != strings.Join(lines, "\n") {
		c.Errorf("etl %s: exit %d, %s\n%s\nwant\n%s", line, got.exit, got.stderr, got.stdout, strings.Join(lines, "\n"))
	}
}

// wantColumns checks some columns of the rows that a command line prints as CSV.
func (c centre) wantColumns(line, names string, want ...string) {
	c.Helper()
	got := c.etl(line + " --format csv")
	if rows := columnsOf(c.T, got.stdout, names); got.exit != exitOK || !slices.Equal(rows, want) {
		c.Errorf("etl %s: exit %d, %s\n got %q\nwant %q", line, got.exit, got.stderr, rows, want)
	}
}

// columnsOf returns the named cells of each row, parted by blanks and with - for NULL.
func columnsOf(t *testing.T, text, names string) (lines []string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatalf("%v in %q", err, text)
	}
	for _, row := range rows[1:] {
		var cells []string
		for name := range strings.FieldsSeq(names) {
			if at := slices.Index(rows[0], name); at >= 0 {
				cells = append(cells, cmp.Or(row[at], "-"))
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// wantNone checks that text has none of some words.
func wantNone(t *testing.T, text, unwanted string) {
	t.Helper()
	for word := range strings.FieldsSeq(unwanted) {
		if words.AsWord(word).MatchString(text) {
			t.Errorf("%q is in:\n%.2000s", word, text)
		}
	}
}

func wantWarning(t *testing.T, got result, exit int, phrase string) {
	t.Helper()
	if got.exit != exit || !strings.Contains(got.stderr, phrase) {
		t.Errorf("got exit %d and %q, want %d and %q", got.exit, got.stderr, exit, phrase)
	}
}
