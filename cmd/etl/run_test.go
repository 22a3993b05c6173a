package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/transform"
)

const submitEvent = "000 (8.000.000) 2019-03-01 08:00:00Z Job submitted from host: <192.0.2.1:9618>\n...\n"

func fileWith(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (r result) want(t *testing.T, exit int, inStdout, inStderr string) {
	t.Helper()
	if r.exit != exit || !strings.Contains(r.stdout, inStdout) || !strings.Contains(r.stderr, inStderr) {
		t.Errorf("got exit %d, want %d with %q and %q\nstdout: %s\nstderr: %s", r.exit, exit, inStdout, inStderr, r.stdout, r.stderr)
	}
}

func TestRunExitCodes(t *testing.T) {
	torn := fileWith(t, "torn.log", submitEvent+"001 (8.000.000) 2019-03-01 09:00:00Z Job exec")
	timeless := fileWith(t, "timeless\x1b[2J.txt", "JobID|JobName|State\n1|a|COMPLETED\n")
	for name, c := range map[string]struct {
		args           []string
		exit           int
		stdout, stderr string
	}{
		"the sample":          {[]string{sampleArchive}, 0, "25 added as events", ""},
		"a reject":            {[]string{torn}, 0, "1 rejected", "torn.log line 3"},
		"a reject, strictly":  {[]string{torn, "--strict"}, 3, "1 rejected", "rejects table"},
		"a failed file":       {[]string{sampleArchive, timeless}, 3, "2 loaded, 1 failed", "timeless[2J.txt failed"},
		"no log":              {[]string{t.TempDir()}, 1, "", "is the archive mounted"},
		"one lost mount":      {[]string{sampleArchive, t.TempDir()}, 0, "2 loaded", "is it mounted"},
		"a missing archive":   {[]string{"no-such-folder"}, 1, "", "no-such-folder"},
		"an excluded file":    {[]string{sampleArchive, "--exclude", "*.{txt,csv}"}, 0, "1 seen", ""},
		"a later month":       {[]string{sampleArchive, "--since", "2025-04"}, 0, "25 left out", ""},
		"no archive":          {nil, 2, "", "archive"},
		"a path as a cluster": {[]string{sampleArchive, "--cluster", "../x"}, 2, "", "start with a letter"},
		"an unknown zone":     {[]string{sampleArchive, "--timezone", "Mars"}, 2, "", "IANA"},
		"a short year":        {[]string{sampleArchive, "--year", "24"}, 2, "", "four digits"},
		"a bad month":         {[]string{sampleArchive, "--since", "March"}, 2, "", "YYYY-MM"},
		"a bad glob":          {[]string{sampleArchive, "--include", "["}, 2, "", "glob"},
	} {
		t.Run(name, func(t *testing.T) {
			etl(t, append([]string{"run", "--lake", t.TempDir()}, c.args...)...).want(t, c.exit, c.stdout, c.stderr)
		})
	}
}

func TestAHeldLockExits75(t *testing.T) {
	dir := t.TempDir()
	lake, err := load.Prepare(dir, transform.FoldVersion, load.SystemDisk{})
	if err != nil {
		t.Fatal(err)
	}
	held, err := lake.Lock("default")
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	etl(t, "run", sampleArchive, "--lake", dir).want(t, 75, "", "another run")
}

func TestQuietPrintsNothingAndTakesItsFlagsFromTheEnvironment(t *testing.T) {
	lake := t.TempDir()
	t.Setenv("ETL_LAKE", lake)
	t.Setenv("ETL_QUIET", "true")
	t.Setenv("ETL_CLUSTER", "ap1")
	if got := etl(t, "run", sampleArchive); got != (result{}) {
		t.Errorf("got %+v", got)
	}
	if _, err := os.Stat(filepath.Join(lake, "jobs/cluster=ap1")); err != nil {
		t.Error(err)
	}
}

func TestJSONSummaryOfStandardInput(t *testing.T) {
	var summary map[string]any
	got := etlWithInput(t, submitEvent, "run", "-", "--json", "--lake", t.TempDir())
	if err := json.Unmarshal([]byte(got.stdout), &summary); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]float64{
		"files_seen": 1, "files_loaded": 1, "files_unchanged": 0, "files_skipped": 0, "files_failed": 0, "records": 1,
		"events_added": 1, "duplicates": 0, "rejected": 0, "jobs_updated": 1, "bytes_read": float64(len(submitEvent)),
	} {
		if summary[key] != want {
			t.Errorf("%s = %v, want %v", key, summary[key], want)
		}
	}
}

func TestBackfillStatusAndVerify(t *testing.T) {
	lake := filepath.Join(t.TempDir(), "lake")
	etl(t, "status", "--lake", lake).want(t, 1, "", "there is no lake")
	etl(t, "backfill", sampleArchive, "--from", "2025-04", "--to", "2025-03", "--lake", lake).want(t, 2, "", "is after")
	etl(t, "backfill", sampleArchive, "--from", "2025-01", "--to", "2025-01", "--lake", lake).want(t, 0, "25 left out", "")
	etl(t, "status", "--lake", lake).want(t, 0, "not yet loaded from 2 files", "")
	etl(t, "backfill", sampleArchive, "--from", "2025-03", "--to", "2025-03", "--lake", lake).want(t, 0, "Committed 1 of 1 month.", "")
	etl(t, "status", "--lake", lake, "--max-age", "2d").want(t, 0, "2025-03      25     5         9     1         0  23h 55m from 03-06 09:15     none  1-2, 8-31\n", "")
	etl(t, "status", "--lake", lake, "--max-age", "1ns", "--json").want(t, 1, `"open_jobs": 1`, "no successful run")
	etl(t, "verify", "--lake", lake).want(t, 0, "is sound", "")

	victims, _ := filepath.Glob(filepath.Join(lake, "jobs/*/*/*"))
	victim := victims[0]
	if err := os.Remove(victim); err != nil {
		t.Fatal(err)
	}
	etl(t, "verify", "--lake", lake).want(t, 1, victim+" is missing", "needs mending")
}

func TestANewLakeIsClosedToOthersAndItsFilesHonourTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o007))
	lake := filepath.Join(t.TempDir(), "lake")
	etl(t, "run", sampleArchive, "--lake", lake).want(t, 0, "", "")
	err := filepath.Walk(lake, func(path string, info os.FileInfo, err error) error {
		if err == nil && (path == lake && info.Mode().Perm() != 0o700 || path != lake && info.Mode().Perm()&^0o110 != 0o660) {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	etl(t, "--help").want(t, 0, "75  another run holds", "")
	etl(t, "run", "--help").want(t, 0, "$ETL_TIMEZONE", "")
	etl(t).want(t, 2, "", "Usage: etl")
	etl(t, "--version").want(t, 0, "etl ", "")
	etl(t, "schema", "Jobs").want(t, 0, "cpu_efficiency", "")
	etl(t, "schema", "users").want(t, 2, "", "no table")
	etl(t, "completion", "bash").want(t, 0, "complete ", "")
}

func TestTheTablesPageIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../docs/tables.md")
	if err != nil || string(page) != etl(t, "schema", "--markdown").stdout {
		t.Errorf("run: go run ./cmd/etl schema --markdown > docs/tables.md (%v)", err)
	}
}
