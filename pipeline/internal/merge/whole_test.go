package merge_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/steptest"
	"github.com/joblake/joblake/schemas"
)

func TestTheMergeFoldsOnlyJobsOfWhichOneTaskHasAllEvents(t *testing.T) {
	line := func(day, text string) string { return "[" + day + "T10:00:00.000] " + text + "\n" }
	start := func(day, id string) string {
		return line(day, "sched: Allocate JobId="+id+" NodeList=cn1 #CPUs=1 Partition=batch")
	}
	submit := func(day, id string) string {
		return line(day, "_slurm_rpc_submit_batch_job: JobId="+id+" InitPrio=76 usec=480")
	}
	dump := func(id, rawID, day string) string { return steptest.Header + steptest.Row(id, rawID, day) }
	type files = map[string]string
	for name, test := range map[string]struct {
		stored, added files
		want          []string
	}{
		"two logs and two days of one file": {added: files{"a": submit("2025-01-09", "9"), "b": dump("9", "9", "2025-01-10")}, want: []string{"9"}},
		"two months":                        {added: files{"a": submit("2025-01-31", "9"), "b": dump("9", "9", "2025-02-01")}},
		"a stored event":                    {stored: files{"a": submit("2025-01-31", "9")}, added: files{"b": dump("9", "9", "2025-02-01")}},
		"a stored raw number":               {stored: files{"a": start("2025-01-31", "7_2(9)")}, added: files{"b": start("2025-02-01", "9")}},
		"the raw number of a task":          {added: files{"a": start("2025-01-10", "9"), "b": dump("7_2", "9", "2025-01-10")}},
		"a task without a raw number":       {added: files{"a": submit("2025-01-10", "7"), "b": dump("7_2", "", "2025-01-10")}},
	} {
		t.Run(name, func(t *testing.T) {
			lake := steptest.New(t)
			if test.stored != nil {
				lake.Load(test.stored)
			}
			test.added["z"] = dump("100", "100", "2025-02-10")
			merged := lake.Merge(lake.Parse(test.added))
			var got []string
			for _, job := range steptest.Spilled(lake, schemas.Jobs, merged.Folded.Jobs) {
				got = append(got, job.JobID)
			}
			if want := slices.Concat(test.want, []string{"100"}); !slices.Equal(got, want) {
				t.Errorf("the merge folded %v, want %v", got, want)
			}
		})
	}
}

func TestJobsAreTheSameWhereverTheyAreFolded(t *testing.T) {
	log := ""
	for id := range 400 {
		first, last := 1+id/20, 1+id/20+id%7/5*4
		log += fmt.Sprintf("001 (%d.000.000) 2025-01-%02d 08:00:00 Job executing on host: <10.0.0.1:9618>\n...\n", id, first) +
			fmt.Sprintf("009 (%d.000.000) 2025-01-%02d 09:00:00 Job was aborted.\n...\n", id, last)
	}
	lake := steptest.New(t)
	lake.Runner.Sizes.RowGroupBytes = 32 << 10
	parsed := lake.Parse(map[string]string{"log": log})
	merged := lake.Merge(parsed)
	if early := len(steptest.Spilled(lake, schemas.Jobs, merged.Folded.Jobs)); early == 0 || early == 400 {
		t.Fatalf("the merge folded %d jobs, and should share them with package resolve", early)
	}
	got := lake.Resolve(merged)
	parsed.Groups.Days = nil
	want := lake.Resolve(lake.Merge(parsed))
	jobs := steptest.Spilled(lake, schemas.Jobs, got.Jobs)
	sameJobs := reflect.DeepEqual(jobs, steptest.Spilled(lake, schemas.Jobs, want.Jobs))
	sameAttempts := reflect.DeepEqual(steptest.Spilled(lake, schemas.Attempts, got.Attempts), steptest.Spilled(lake, schemas.Attempts, want.Attempts))
	if len(jobs) != 400 || !sameJobs || !sameAttempts {
		t.Errorf("there are %d jobs, or they differ from those of package resolve", len(jobs))
	}
}
