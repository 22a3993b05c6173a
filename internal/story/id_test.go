package story

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestWhichJobsAnIDNames(t *testing.T) {
	jobs := []schemas.Job{
		{Scheduler: schemas.HTCondor, JobID: "70.0", ParentJobID: "70"},
		{Scheduler: schemas.HTCondor, JobID: "70.10", ParentJobID: "70"},
		{Scheduler: schemas.Slurm, JobID: "80", RawJobID: "80"},
		{Scheduler: schemas.Slurm, JobID: "90_1", RawJobID: "91", ParentJobID: "90"},
		{Scheduler: schemas.Slurm, JobID: "90_2", RawJobID: "90", ParentJobID: "90"},
		{Scheduler: schemas.Slurm, JobID: "95_[1-9:2]", ParentJobID: "95"},
		{Scheduler: schemas.PBS, JobID: "11"},
		{Scheduler: schemas.PBS, JobID: "18[3]", ParentJobID: "18"},
		{Scheduler: schemas.PBS, JobID: "18[4]", ParentJobID: "18"},
		{Scheduler: schemas.LSF, JobID: "819[]", ParentJobID: "819"},
		{Scheduler: schemas.GridEngine, JobID: "7120.3", ParentJobID: "7120"},
		{Scheduler: schemas.GridEngine, JobID: "7120.4", ParentJobID: "7120"},
		{Scheduler: "flux", JobID: "60"},
	}
	for typed, want := range map[string][]string{
		"70":            {"70.0", "70.10"},
		"070":           {"70.0", "70.10"},
		"70.1":          nil,
		"(070.010.000)": {"70.10"},
		"70.000":        {"70.0"},
		"80.batch":      {"80"},
		"80.0":          {"80"},
		"60":            {"60"},
		"60.batch":      nil,
		"8":             nil,
		"90":            {"90_1", "90_2"},
		"91":            {"90_1"},
		"90_2":          {"90_2"},

		"11.server.example.org": {"11"},
		"18[3]":                 {"18[3]"},
		"18[3].server":          {"18[3]"},
		"18[].server":           {"18[3]", "18[4]"},
		"819[]":                 {"819[]"},
		"7120.3":                {"7120.3"},
		"7120":                  {"7120.3", "7120.4"},

		"a:slurm:90_1:2024-05-01T10:00:00Z":       {"90_1"},
		"a:slurm:95_[1-9:2]:2024-05-01T10:00:00Z": {"95_[1-9:2]"},
		"b:slurm:90_1:2024-05-01T10:00:00Z":       nil,
	} {
		id, err := ParseID(" " + typed + " ")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, job := range jobs {
			job.JobKey = "a:" + job.Scheduler + ":" + job.JobID + ":2024-05-01T10:00:00Z"
			if id.names(&job) {
				got = append(got, job.JobID)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", typed, got, want)
		}
	}
}

func TestWhatIsNoID(t *testing.T) {
	for _, typed := range []string{"", "train", "'; DROP", "99999999999999999999"} {
		if _, err := ParseID(typed); err == nil {
			t.Errorf("%q was taken for an id", typed)
		}
	}
}
