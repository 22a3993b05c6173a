package query

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestCausesGroupJobsByWhatTheyNeed(t *testing.T) {
	n, memory := schemas.IntOf, []string{schemas.FindingOutOfMemory}
	var causes Causes
	for _, job := range []schemas.Job{
		{JobID: "1", State: schemas.Completed, ExitCode: n(0)},
		{JobID: "2", State: schemas.Failed, ExitCode: n(1)},
		{JobID: "3", State: schemas.Failed, ExitCode: n(127)},
		{JobID: "4", State: schemas.Held, HoldCode: n(26), Findings: memory},
		{JobID: "5", State: schemas.Held, HoldCode: n(26)},
		{JobID: "6", State: schemas.Completed, HoldCode: n(34), Findings: memory}, // released, and then ran well
		{JobID: "7", State: schemas.Failed, ExitCode: n(127), HoldCode: n(1)},
		{JobID: "8", State: schemas.Failed, ExitCode: n(1), PostExitCode: n(0)},
		{JobID: "9", State: schemas.Cancelled},
	} {
		causes.Add(&job, 1)
	}
	type group struct {
		example   string
		jobs      int64
		wentWrong bool
	}
	var got []group
	for _, g := range causes.List() {
		got = append(got, group{g.ExampleJobID, g.Jobs, g.WentWrong()})
	}
	want := []group{{"1", 2, false}, {"3", 2, true}, {"2", 1, true}, {"4", 1, true}, {"5", 1, true}, {"8", 1, false}, {"9", 1, false}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
