package main

import (
	"os"
	"strings"
	"testing"
)

func TestAnEmptyVariableIsUnset(t *testing.T) {
	log := fileWith(t, "job.log", submitEvent)
	t.Chdir(t.TempDir())
	for _, name := range strings.Fields("LAKE YEAR INCLUDE QUIET TIMEZONE MAX_AGE") {
		t.Setenv("ETL_"+name, "")
	}
	etl(t, "run", log).want(t, 0, "1 added as an event", "")
	etl(t, "status", "--lake", "lake").want(t, 0, "2019-03", "")
}

func TestAURLIsNoLake(t *testing.T) {
	log := fileWith(t, "job.log", submitEvent)
	t.Chdir(t.TempDir())
	for _, command := range [][]string{
		{"run", log}, {"backfill", log, "--from", "2019-03", "--to", "2019-03"}, {"status"}, {"verify"}, {"job", "8"}, {"report"}, {"duckdb"}, {"schema"},
	} {
		etl(t, append(command, "--lake", "s3://bucket/lake")...).want(t, 2, "", "docs/sharing.md")
	}
	t.Setenv("ETL_LAKE", "gs://bucket")
	etl(t, "run", log).want(t, 2, "", "not a URL")
	if made, err := os.ReadDir("."); err != nil || len(made) > 0 {
		t.Errorf("made %v, %v", made, err)
	}
}
