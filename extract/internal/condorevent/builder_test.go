package condorevent_test

import (
	"fmt"
	"testing"

	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/extract/internal/condorjson"
	"github.com/joblake/joblake/extract/internal/formattest"
	"github.com/joblake/joblake/schemas"
)

type row = formattest.Row

// event is a log of one event in JSON, the form that has HTCondor's own names for attributes.
func event(code int, members string, want row) formattest.Case {
	const frame = `{"EventTypeNumber": %d, "Cluster": 12, "Proc": 3, "EventTime": "2024-05-14T08:00:00", %s}` + "\n"
	return formattest.Case{Text: fmt.Sprintf(frame, code, members), Events: []row{want}}
}

func TestHowAnAttemptEnds(t *testing.T) {
	formattest.Cases(t, condorjson.Format, map[string]formattest.Case{
		"success": event(5, `"TerminatedNormally": true, "ReturnValue": 0`,
			row{"job_id": "12.3", "event_type": "end", "state": "completed", "exit_code": "0", "attrs.ReturnValue": "NULL"}),
		"an exit code": event(5, `"ReturnValue": 3, "TerminatedNormally": 1`, row{"state": "failed", "exit_code": "3"}),
		"a signal": event(5, `"TerminatedNormally": false, "TerminatedBySignal": 9`,
			row{"state": "failed", "exit_signal": "9", "exit_code": "NULL"}),
		"no word of the exit": event(5, `"SentBytes": 0`, row{"state": "unknown"}),
		"an eviction has no exit": event(4, `"TerminatedNormally": true, "ReturnValue": 3`,
			row{"event_type": "evict", "state": "pending", "exit_code": "NULL", "attrs.ReturnValue": "3"}),
		"a requeue has one": event(4, `"TerminatedAndRequeued": true, "TerminatedNormally": true, "ReturnValue": 3`,
			row{"event_type": "requeue", "state": "pending", "exit_code": "3"}),
		"a checkpoint":    event(4, `"Checkpointed": true`, row{"checkpointed": "true"}),
		"perhaps its own": event(4, `"Checkpointed": false`, row{"checkpointed": "NULL"}),
		// 1715673590 is ten seconds before the event.
		"the end tag":          event(5, `"ToE": {"Who": "itself", "When": 1715673590}`, row{"exit_time": "2024-05-14T07:59:50Z"}),
		"an earlier attempt's": event(9, `"ToE": {"When": 1715673590}`, row{"state": "cancelled", "exit_time": "NULL"}),
		"a hold": event(12, `"HoldReason": " over memory ", "HoldReasonCode": 34`,
			row{"state": "held", "reason": "over memory", "hold_code": "34"}),
	})
}

func TestResources(t *testing.T) {
	formattest.Cases(t, condorjson.Format, map[string]formattest.Case{
		"units": event(5, `"Memory": 2048, "MemoryUsage": 125, "RequestDisk": 10, "DiskUsage": 3`, row{
			"alloc_memory_bytes": "2147483648", "memory_bytes": "131072000", "request_disk_bytes": "10240", "disk_bytes": "3072",
		}),
		"any letter case": event(5, `"CPUs": 4, "gpus": 2, "RequestGpus": 1`,
			row{"alloc_cpus": "4", "alloc_gpus": "2", "request_gpus": "1"}),
		"not yet measured": event(6, `"MemoryUsage": 0`, row{"memory_bytes": "NULL"}),
		"no whole number":  event(5, `"Cpus": 0.5`, row{"alloc_cpus": "NULL", "attrs.Cpus": "0.5"}),
		"CPU time": event(5, `"RunRemoteUsage": "Usr 1 00:00:10, Sys 0 00:01:00", "TotalRemoteUsage": "Usr 0 99:99:99"`,
			row{"cpu_seconds": "86470", "total_cpu_seconds": "NULL"}),
		"GPUs in use": event(5, `"GPUsAverageUsage": 0.75, "GPUsUsage": 1.5, "GPUsMemoryUsage": 0.5`,
			row{"mean_busy_gpus": "0.75", "gpu_memory_bytes": "524288"}),
		"terabytes": event(5, `"SentBytes": 2.5e12, "ReceivedBytes": -1`,
			row{"output_bytes": "2500000000000", "input_bytes": "NULL"}),
		"a checkpoint is no output": event(3, `"SentBytes": 100`, row{"output_bytes": "NULL", "checkpointed": "true"}),
		"information repeats": event(28, `"Cpus": 4, "Owner": "ann", "DAGManJobId": 9, "TriggerEventTypeNumber": 5`,
			row{"alloc_cpus": "NULL", "user_name": "ann", "dag_id": "9.0", "event_subtype": "005"}),
	})
}

func TestPlaces(t *testing.T) {
	formattest.Cases(t, condorjson.Format, map[string]formattest.Case{
		"an alias": event(1, `"ExecuteHost": "<10.0.0.5:9618?noUDP&alias=n1.example.org>", "SlotName": "slot1@other"`,
			row{"host": "n1.example.org"}),
		"a slot":            event(1, `"ExecuteHost": "<10.0.0.5:9618>", "SlotName": "slot1_2@glidein@n2"`, row{"host": "n2"}),
		"an address":        event(1, `"ExecuteHost": "<[2001:db8::1]:9618>"`, row{"host": "2001:db8::1"}),
		"a parallel job":    event(1, `"ExecuteHost": "MPI_job"`, row{"host": "NULL"}),
		"a remote error":    event(21, `"ExecuteHost": "slot1@n3"`, row{"host": "n3", "event_type": "error"}),
		"a site":            event(1, `"ExecuteProps": {"GLIDEIN_ResourceName": "b", "GLIDEIN_Site": "a"}`, row{"grid_site": "a"}),
		"a site's template": event(28, `"MATCH_GLIDEIN_Site": "$$(GLIDEIN_Site:Unknown)"`, row{"grid_site": "NULL"}),
		"a node of a DAG":   event(0, `"LogNotes": "DAG Node: fit\u00a01"`, row{"dag_node": "fit 1"}),
	})
}

func TestFillFromAttrs(t *testing.T) {
	stored := schemas.Event{EventCode: "005", MemoryBytes: schemas.IntOf(0), Attrs: []schemas.Attr{
		{Key: "DiskUsage", Value: "3"}, {Key: "SentBytes", Value: "70"}, {Key: "Other", Value: "x"},
		{Key: "ToE", Value: "Job terminated of its own accord at 2024-05-14T07:59:50Z with exit-code 0."},
	}}
	for range 2 {
		condorevent.FillFromAttrs(&stored)
		formattest.Want(t, stored, row{
			"disk_bytes": "3072", "output_bytes": "70", "memory_bytes": "NULL", "exit_time": "2024-05-14T07:59:50Z",
			"attrs.DiskUsage": "NULL", "attrs.Other": "x",
		})
	}
}
