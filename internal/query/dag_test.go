package query

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestTheResultOfANode(t *testing.T) {
	job := func(try int64, state string, postExitCode ...int64) schemas.Job {
		job := schemas.Job{DAGNode: "fit", JobNumber: schemas.IntOf(try), State: state}
		for _, code := range postExitCode {
			job.PostExitCode = schemas.IntOf(code)
		}
		return job
	}
	for _, test := range []struct {
		name   string
		jobs   []schemas.Job
		tries  int
		result string
	}{
		{"the last try counts", []schemas.Job{job(9, schemas.Failed, 1), job(10, schemas.Completed)}, 2, nodeDone},
		{"a retry waits", []schemas.Job{job(9, schemas.Failed), job(10, schemas.Held)}, 2, nodeUnfinished},
		{"one job fails a try", []schemas.Job{job(9, schemas.Failed), job(9, schemas.Completed), job(9, schemas.Running)}, 1, NodeFailed},
		{"one job still runs", []schemas.Job{job(9, schemas.Completed), job(9, schemas.Running)}, 1, nodeUnfinished},
		{"it was removed", []schemas.Job{job(9, schemas.Cancelled)}, 1, NodeFailed},
		{"the script forgives", []schemas.Job{job(9, schemas.Failed), job(9, schemas.Cancelled, 0)}, 1, nodeDone},
		{"the script refuses", []schemas.Job{job(9, schemas.Completed, 1)}, 1, NodeFailed},
		{"the script was killed", []schemas.Job{job(9, schemas.Completed, -9)}, 1, NodeFailed},
	} {
		for range 2 {
			var nodes DAGNodes
			nodes.Add("pool", &schemas.Job{State: schemas.Failed})
			for i := range test.jobs {
				nodes.Add("pool", &test.jobs[i])
			}
			if got := nodes.List(); len(got) != 1 || len(got[0].Tries) != test.tries || got[0].Result() != test.result {
				t.Errorf("%s: got %+v, want %d tries and %s", test.name, got, test.tries, test.result)
			}
			slices.Reverse(test.jobs)
		}
	}
}
