package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/pipeline"
)

func TestAPathNeedNotBeUTF8(t *testing.T) {
	path := filepath.Join(t.TempDir(), "caf\xe9.log")
	if err := os.WriteFile(path, []byte(submitEvent), 0o600); err != nil {
		t.Skip("the file system takes only UTF-8:", err)
	}
	etl(t, "run", path, "--lake", t.TempDir()).want(t, 0, "1 added as an event", "")
}

func TestTheFirstColumnCanBePassedOver(t *testing.T) {
	dump := fileWith(t, "jobs.csv", "0,7,1709543000\n")
	etl(t, "run", dump, "--sacct-format", "-,jobid,end", "--lake", t.TempDir()).want(t, 0, "1 added as an event", "")
}

func TestOneFaultInManyFilesIsToldOnce(t *testing.T) {
	failures := []pipeline.Failure{{Path: "z.gz", Reason: "cut short"}}
	for n := range 40 {
		failures = append(failures, pipeline.Failure{Path: fmt.Sprint(n, ".log"), Reason: fmt.Sprintf("line %d: no zone", n+1)})
	}
	want := []string{"z.gz failed: cut short", "40 files failed, such as 0.log: line 1: no zone"}
	if got := describeFailures(failures, " failed"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneFaultInManyJobsIsToldOnce(t *testing.T) {
	dump := setHeader
	for n := 1; n <= 3; n++ {
		dump += sacctRow(fmt.Sprint(n), "ada", "COMPLETED", "wn[3-", n, 60, "")
	}
	got := etl(t, "run", fileWith(t, "sacct.txt", dump), "--lake", t.TempDir())
	got.want(t, 0, "3 added", "job 1 has no hosts, since its node list cannot be read; events.host keeps the list (and 2 more like this)")
}

func TestATableNamesNoUnitThatItsCellsLack(t *testing.T) {
	c := lakeOf(t, setHeader+sacctRow("1", "ada", "COMPLETED", "wn1", 0, 7200, ""))
	got := c.etl("jobs --columns wall,core_seconds")
	if cells := strings.Fields(got.stdout); !slices.Equal(cells[:4], []string{"wall", "core_seconds", "2h", "14,400.00"}) {
		t.Errorf("got %q", got.stdout)
	}
	wantAnswer(t, c.etl("jobs --columns wall --format csv"), "wall_seconds", "7200")
}
