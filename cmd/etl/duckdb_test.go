package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The SQL itself is run by the tests in interop.

// answeringLake loads the sample archive as cluster "sample" and returns the lake.
func answeringLake(t *testing.T, folder string) string {
	t.Helper()
	lake := filepath.Join(t.TempDir(), folder)
	wantAnswer(t, etl(t, "run", sampleArchive, "--lake", lake, "--cluster", "sample", "--timezone", "UTC"))
	return lake
}

// wantAnswer checks for success, and for phrases in the output however it is wrapped.
func wantAnswer(t *testing.T, got result, phrases ...string) {
	t.Helper()
	if got.exit != exitOK {
		t.Fatalf("exit %d: %s", got.exit, got.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(strings.Join(strings.Fields(got.stdout), " "), phrase) {
			t.Errorf("%q is missing from:\n%.3000s", phrase, got.stdout)
		}
	}
}

// wantRefusal checks for one line on standard error, and no output.
func wantRefusal(t *testing.T, got result, exit int, phrase string) {
	t.Helper()
	if got.exit != exit || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, phrase) {
		t.Errorf("got %+v, want exit %d and one line with %q", got, exit, phrase)
	}
}

func TestDuckDBGetsAnAbsoluteQuotedPath(t *testing.T) {
	parent := filepath.Dir(answeringLake(t, "o'clock [1]"))
	t.Chdir(parent)
	wantAnswer(t, etl(t, "duckdb", "--lake", "o'clock [1]", "--timezone", "Europe/Berlin"),
		parent+"/o''clock [[]1]/jobs/cluster=*/submit_month=*/[!._]*.parquet'", "lake_timezone() AS 'Europe/Berlin'")
}

func TestDuckDBRefusesAPathThatItCouldNotRead(t *testing.T) {
	wantRefusal(t, etl(t, "duckdb", "--lake", answeringLake(t, `back\slash`)), exitFailed, "backslash")
}

func TestQuestionsThatCannotBeAnsweredGetASentence(t *testing.T) {
	lake, empty := answeringLake(t, "lake"), t.TempDir()
	if err := os.Mkdir(filepath.Join(empty, "_etl"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, command := range [][]string{{"duckdb"}, {"job", "7301"}, {"report", "--output", "-"}} {
		wantRefusal(t, etl(t, append(command, "--lake", filepath.Join(empty, "missing"))...), exitFailed, "there is no lake")
		wantRefusal(t, etl(t, append(command, "--lake", empty)...), exitFailed, "is empty")
		for _, zone := range []string{"Mars/Olympus", "Local", "'; DROP"} {
			wantRefusal(t, etl(t, append(command, "--lake", lake, "--timezone", zone)...), exitUsage, "not the name of a zone")
		}
	}
}
