package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/joblake/joblake/internal/caveat"
)

// Each lake is what testdata/lakes/make-books made with a release. Its logs are gone.
func TestTheBooksOfEachReleaseOpenWhole(t *testing.T) {
	stored, err := filepath.Glob("../../testdata/lakes/v*-books")
	if err != nil || len(stored) == 0 {
		t.Fatalf("found %v, %v", stored, err)
	}
	for _, dir := range stored {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			c := centre{t, t.TempDir()}
			if err := os.CopyFS(c.lake, os.DirFS(dir)); err != nil {
				t.Fatal(err)
			}
			wantBooks := func() {
				t.Helper()
				c.wantColumns("invoice --month 2025-01", "payer hours", "chem 8", "phys 20")
				c.wantColumns("invoice --month 2025-02", "payer hours", "chem 212", "phys 12")
				wantAnswer(t, c.etl("invoice --month 2025-02 --payer chem --format html"), "the month is closed", "106.00", "Hours by account")
				c.wantColumns("usage --from 2025-02 --to 2025-02 --by account", "account core_hours jobs", "chem 212 201", "phys 12 1")
				c.wantColumns("jobs --where job_id=501", "core_seconds", "36000")
				c.wantColumns("jobs --user ada", "job_id")
				c.wantColumns("jobs --where job_id=100", "job_id")
				// Capacity came with format 3. February has 672 hours.
				if filepath.Base(dir) != "v2-books" {
					c.wantColumns("usage --from 2025-02 --to 2025-02", "capacity_core_hours down_core_hours idle_reserved_core_hours", "21504 48 32")
				}
				wantAnswer(t, c.etl("verify"))
			}
			wantBooks()
			later := dumpFile(t, "700 cyd bio batch 2025-05-02T00:00 1 COMPLETED cpu=1")
			for range 2 {
				c.run(later, "--timezone", "Europe/Berlin")
				wantBooks()
				// Job 502 is in two logs, of which one was read in the wrong zone.
				c.etl("invoice --month 2025-03 --format csv").want(t, exitIncomplete, "amount\n2025-03,Europe/Berlin,bio,2025-03,cpu,core_hour,26,0.5,13.00\n", "zone_conflict")
				c.remove("_etl")
			}
			c.run(later, "--timezone", "Europe/Berlin")
			c.remove("site/invoices/.memo.json")
			c.remove("site/invoices/2025-01.csv")
			wantRefusal(t, c.etl("invoice --month 2025-03"), exitFailed, "2025-01.csv is missing")
		})
	}
}

// Earlier releases loaded the same logs into a second cluster without a word.
func TestLogsThatAnEarlierReleaseLoadedTwiceAreMarkedUntilTheyAreUnloaded(t *testing.T) {
	c := centre{t, t.TempDir()}
	if err := os.CopyFS(c.lake, os.DirFS("../../testdata/lakes/v2-doubled")); err != nil {
		t.Fatal(err)
	}
	c.writeSiteFile("rates.csv", "core_hour\n1\n")
	c.wantCaveat("2025-03", caveat.Doubled)
	c.run(sampleArchive, "--cluster", "hpc")
	c.wantCaveat("2025-03", caveat.Doubled)
	wantAnswer(t, c.etl("unload --cluster default"), "Would take 2 files and 25 events", "--yes")
	wantAnswer(t, c.etl("unload --cluster default --yes"), "Nothing of the cluster is left")
	c.wantWhole("2025-03")
	c.wantColumns("jobs --by cluster", "cluster jobs", "hpc 5")
}
