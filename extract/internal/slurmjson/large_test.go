package slurmjson

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
	"github.com/joblake/joblake/extract/internal/record"
)

const largeJobSteps = 200

// jobWithSteps has blanks in place of the 9 KB that Slurm prints for each step.
func jobWithSteps(id, steps int) string {
	const times = `"start": 1709543100, "end": 1709543700`
	parts := make([]string, steps)
	for i := range parts {
		parts[i] = fmt.Sprintf(`{"step": {"id": "%d.%d"},%s"time": {%s, "total": {"seconds": 1}}}`,
			id, i, strings.Repeat(" ", record.MaxBytes/(largeJobSteps-20)), times)
	}
	return fmt.Sprintf(`{"cluster": "lagoon", "time": {"submission": 1709543000, %s}, "job_id": %d, "state": {"current": "COMPLETED"},`+
		"\n\"steps\": [%s],\n"+`"user": "ann"}`, times, id, strings.Join(parts, ",\n"))
}

func TestAJobOfAnyLength(t *testing.T) {
	large := `{"jobs": [` + jobWithSteps(7, largeJobSteps)
	cut := large[:len(large)-1000] + "\n"
	events, rejects, err := formattest.Parse(t, Format, cut+large+","+jobWithSteps(8, 1)+"]}\n", nil, 0)
	if err != nil || len(rejects) != 1 || len(events) != largeJobSteps-1+largeJobSteps+1+2 {
		t.Fatalf("%d events, rejects %v, error %v", len(events), rejects, err)
	}
	last := events[len(events)-4:]
	formattest.Want(t, last[0], formattest.Row{"job_id": "7", "step_id": "199", "slurm_cluster": "lagoon", "cpu_seconds": "1"})
	formattest.Want(t, last[1], formattest.Row{"job_id": "7", "step_id": "NULL", "user_name": "ann", "cpu_seconds": "200"})
	formattest.Want(t, last[2], formattest.Row{"job_id": "8", "cpu_seconds": "1"})
}

func TestAFirstJobOfAnyWidth(t *testing.T) {
	const core = `{"index": 0, "status": ["ALLOCATED"]},`
	for _, widthBytes := range []int{40 << 10, 300 << 10, record.MaxBytes} {
		text := `{"jobs": [{"account": "reef", "allocating_node": "login1", "array_job_id": 0, "job_id": 7, "job_resources": {"cores": [` +
			strings.Repeat(core, widthBytes/len(core)) + `{}]}, "job_state": ["PENDING"], "submit_time": 1709543000}]}`
		events, rejects, err := formattest.Parse(t, Format, text, nil, 0)
		if err != nil || len(rejects) > 0 || len(events) != 1 {
			t.Fatalf("%d bytes: %d events, %d rejects, error %v", widthBytes, len(events), len(rejects), err)
		}
		formattest.Want(t, events[0], formattest.Row{"job_id": "7", "state": "pending", "account": "reef"})
	}
}
