package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestExportHasTheChosenJobsAndAllTheirAttempts(t *testing.T) {
	c, dir := centre{t, answeringLake(t, "lake")}, t.TempDir()
	wantAnswer(t, c.etl("export "+dir+" --format csv --where findings=restart_loop"), "Wrote 1 job and 5 attempts")
	got := slices.Concat(columnsOf(t, readFile(t, dir, "jobs.csv"), "cluster job_id state"), columnsOf(t, readFile(t, dir, "attempts.csv"), "cluster attempt outcome"))
	want := []string{"sample 4210.0 running", "sample 1 evicted", "sample 2 evicted", "sample 3 evicted", "sample 4 evicted", "sample 5 running"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExportOverwritesOnlyWhatItWrote(t *testing.T) {
	c, dir := newCentre(t), t.TempDir()
	wantAnswer(t, c.etl("export "+dir), "Wrote 7 jobs")
	wantAnswer(t, c.etl("export "+dir+" --user ada"), "Wrote 2 jobs")
	if err := os.WriteFile(filepath.Join(dir, "attempts.parquet"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	jobs := readFile(t, dir, "jobs.parquet")
	wantRefusal(t, c.etl("export "+dir), exitFailed, "is not overwritten")
	if readFile(t, dir, "attempts.parquet") != "mine" || readFile(t, dir, "jobs.parquet") != jobs {
		t.Error("a refused export changed a file")
	}
	wantRefusal(t, c.etl("export "+filepath.Join(c.lake, "jobs/copy")), exitUsage, "inside the lake's table")
	wantRefusal(t, c.etl("export "+dir+" --pseudonymize --key-file "+filepath.Join(dir, "key")), exitUsage, "handed over with the export")
}

func TestTheStandardWorkloadFormatIsInOrderOfSubmission(t *testing.T) {
	c, dir := newCentre(t), t.TempDir()
	wantAnswer(t, c.etl("export "+dir+" --format swf --from 2025-03 --user ada,ben,dov"), "Wrote 4 jobs")
	trace := readFile(t, dir, "jobs.swf")
	// Job 1 is submitted at 07:59 on 3 March.
	wantAnswer(t, result{stdout: trace}, "; Version: 2.2", "; MaxJobs: 4", "; UnixStartTime: 1740988740", "; Queue: 1 batch")
	wantNone(t, trace, "ada phys sweep kelp1")
	const want = `
1 0 60 36000 8 -1 -1 -1 -1 -1 1 1 -1 -1 1 1 -1 -1
2 143880 180 18000 16 -1 -1 -1 -1 -1 0 2 -1 -1 1 1 -1 -1
3 402900 360 3600 1 -1 -1 -1 -1 -1 0 3 -1 -1 1 1 -1 -1
4 2455140 120 43200 4 -1 -1 -1 -1 -1 1 1 -1 -1 1 1 -1 -1
`
	if !strings.HasSuffix(trace, want) {
		t.Errorf("got\n%s\nwant it to end with%s", trace, want)
	}
}

func TestPseudonymsAreEqualUnderOneKeyOnly(t *testing.T) {
	c, keys := newCentre(t), t.TempDir()
	users := func(key string) []string {
		dir := t.TempDir()
		wantAnswer(t, c.etl("export "+dir+" --format csv --pseudonymize --key-file "+filepath.Join(keys, key)))
		jobs, attempts := readFile(t, dir, "jobs.csv"), readFile(t, dir, "attempts.csv")
		wantNone(t, jobs+attempts, "ada ben cyd dov phys bio sweep kelp0 kelp1 home work_dir reason")
		const inBoth = "job_key user_name queue core_seconds"
		if ofJobs, ofAttempts := columnsOf(t, jobs, inBoth), columnsOf(t, attempts, inBoth); !slices.Equal(ofJobs, ofAttempts) {
			t.Errorf("the jobs are %q, but the attempts %q", ofJobs, ofAttempts)
		}
		return slices.Compact(slices.Sorted(slices.Values(columnsOf(t, jobs, "user_name"))))
	}
	first, again, other := users("a"), users("a"), users("b")
	if len(first) != 4 || !slices.Equal(first, again) || slices.Contains(other, first[0]) {
		t.Errorf("the four users are %q, then %q, and under another key %q", first, again, other)
	}
	if info, err := os.Stat(filepath.Join(keys, "a")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key's file: %v, %v", info, err)
	}
}
