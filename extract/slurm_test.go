package extract

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/joblake/joblake/schemas"
)

// The files are what etl collect gathered from Slurm 26.05.5. attempts.csv is from its database.
const slurm26 = "testdata/slurm-26/"

// readJobEvents returns the events that are not of steps.
func readJobEvents(t *testing.T, file File) []schemas.Event {
	var got keeper
	withLog(t, file, func(log *Log) {
		if _, err := log.Parse(t.Context(), into(&got)); err != nil || len(got.rejects) > 0 {
			t.Fatalf("rejects %q, error %v", got.rejects, err)
		}
	})
	return slices.DeleteFunc(got.events, func(event schemas.Event) bool { return event.StepID != "" })
}

func TestADumpOfSlurm26HasTheDatabasesAttempts(t *testing.T) {
	var got []string
	for _, e := range readJobEvents(t, File{Path: slurm26 + "sacct-20261231T091926Z-20261231T101945Z.txt.gz"}) {
		if e.StartTime.Valid() && e.EndTime.Valid() {
			got = append(got, fmt.Sprintf("%s,%d,%d,%s,%s", e.RawJobID, e.StartTime.Unix(), e.EndTime.Unix(), e.SuspendedSeconds, e.AllocCPUs))
		}
	}
	truth, err := os.ReadFile(slurm26 + "attempts.csv")
	check(t, err)
	want := strings.Fields(string(truth))[1:]
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("attempts (-want +got):\n%s", diff)
	}
}

func TestAPollOfSlurm26HasItsTimeAndReasons(t *testing.T) {
	got := map[string]string{}
	for _, e := range readJobEvents(t, File{Path: slurm26 + "scontrol-20261231T101608Z.txt.gz"}) {
		if e.EventTime.String() != "2026-12-31T10:16:08Z" {
			t.Errorf("job %s is dated %s", e.JobID, e.EventTime)
		}
		got[e.RawJobID] = strings.TrimSpace(e.State + " " + e.Reason)
	}
	want := map[string]string{
		"48209": "held JobHeldUser", "48211": "held JobHeldUser", "48218": "held job_requeued_in_held_state",
		"48246": "pending Dependency", "48247": "pending Resources", "48263": "pending Resources",
		"48245": "running", "48248": "running", "48262": "running", "48269": "running", "48270": "running",
		"48259": "cancelled user_env_retrieval_failed_requeued_held",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("jobs (-want +got):\n%s", diff)
	}
}

func TestAPollThatIsTooLargeToHoldHasItsTime(t *testing.T) {
	const jobs, polled = 5000, 1798712168
	job := `{"job_id": 7, "job_state": ["PENDING"], "submit_time": 1798711000, "comment": "` + strings.Repeat("x", 1000) + `"}`
	poll := `{"jobs": [` + strings.Repeat(job+",\n", jobs-1) + job + `], "last_update": %d}` + "\n"
	events := readJobEvents(t, write(t, t.TempDir(), "polls", fmt.Sprintf(poll+poll, polled, polled+1)))
	if len(events) != 2*jobs {
		t.Fatalf("%d events", len(events))
	}
	for i, event := range events {
		if event.EventTime.Unix() != int64(polled+i/jobs) {
			t.Fatalf("event %d is dated %s", i, event.EventTime)
		}
	}
}
