package gridengine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/extract/internal/formattest"
	"github.com/joblake/joblake/extract/internal/gridengine"
	"github.com/joblake/joblake/extract/internal/gridenginetext"
)

type row = formattest.Row

// job is an accounting file of one job that ran for 100 seconds in two slots, with some fields changed.
func job(changed, want row) formattest.Case {
	fields := slices.Repeat([]string{"0"}, len(gridengine.Names))
	usual := row{
		"qname": "all.q", "hostname": "n1", "group": "reef", "owner": "ann", "job_name": "fit", "job_number": "7",
		"submission_time": "1709540000", "start_time": "1709543000", "end_time": "1709543100", "ru_wallclock": "100",
		"account": "sge", "project": "NONE", "granted_pe": "smp", "slots": "2", "category": "NONE", "pe_taskid": "NONE",
		"deleted_by": "NONE",
	}
	for _, values := range []row{usual, changed} {
		for name, value := range values {
			fields[gridengine.PlaceOf[name]] = value
		}
	}
	return formattest.Case{Text: strings.Join(fields, ":") + "\n", Events: []row{want}}
}

func TestRequests(t *testing.T) {
	asking := func(category string, want row) formattest.Case { return job(row{"category": category}, want) }
	formattest.Cases(t, gridenginetext.Format, map[string]formattest.Case{
		"nothing":                 asking("NONE", row{"request_cpus": "1", "request_memory_bytes": "NULL", "alloc_cpus": "2"}),
		"a range of slots":        asking("-pe smp 2-8", row{"request_cpus": "2"}),
		"memory for each slot":    asking("-l h_vmem=1G", row{"request_memory_bytes": "2147483648"}),
		"a small letter":          asking("-l h_vmem=1g", row{"request_memory_bytes": "2000000000"}),
		"reserved before a limit": asking("-l h_vmem=4G,mem_free=1K", row{"request_memory_bytes": "2048"}),
		"a wish":                  asking("-soft -l gpu=1 -hard -l h_rt=600", row{"request_gpus": "NULL", "time_limit_seconds": "600"}),
		"for some tasks":          asking("-scope master -l h_vmem=1G", row{"request_memory_bytes": "NULL"}),
		"a limit with days":       asking("-l h_rt=2\xff00\xff01\xff05", row{"time_limit_seconds": "172865"}),
		"GPUs":                    asking("-l num_gpus=2,gpu_type=a100,gpu_mem=8", row{"alloc_gpus": "2", "gpu_type": "a100"}),
		"half a GPU a slot":       asking("-l gpu=0.5", row{"request_gpus": "1"}),
		"GPUs as a flag":          asking("-l gpu=TRUE", row{"request_gpus": "NULL", "gpus_uncounted": "true"}),
		"counted by cuda":         asking("-l gpu=TRUE,cuda=3", row{"request_gpus": "3"}),
		"cuda as a version":       asking("-l cuda=11", row{"request_gpus": "NULL"}),
	})
}

func TestOutcomes(t *testing.T) {
	formattest.Cases(t, gridenginetext.Format, map[string]formattest.Case{
		"success":      job(nil, row{"state": "completed", "exit_code": "0", "elapsed_seconds": "100"}),
		"an exit code": job(row{"exit_status": "3"}, row{"state": "failed", "exit_code": "3"}),
		"a failed epilog leaves the job's own exit": job(row{"failed": "15"}, row{"state": "completed", "reason": "in epilog"}),
		"migrating": job(row{"failed": "24"}, row{"state": "pending", "checkpointed": "true"}),
		"a failed start": job(row{"failed": "26", "start_time": "0", "end_time": "0"},
			row{"state": "failed", "start_time": "NULL", "elapsed_seconds": "0", "event_subtype": "n1"}),
		"killed at its time limit": job(row{"failed": "100", "exit_status": "137", "category": "-l h_rt=100"},
			row{"state": "timeout", "exit_signal": "9"}),
		"killed at the memory of both slots": job(
			row{"failed": "100", "exit_status": "137", "category": "-l h_vmem=1K", "maxvmem": "2048"}, row{"state": "out_of_memory"}),
		"killed below it": job(
			row{"failed": "100", "exit_status": "137", "category": "-l h_vmem=1K", "maxvmem": "2047"}, row{"state": "cancelled"}),
		"a crash": job(row{"failed": "100", "exit_status": "139"}, row{"state": "failed", "exit_signal": "11"}),
		"deleted by a person": job(row{"failed": "37", "exit_status": "137", "deleted_by": "ben@login1"},
			row{"state": "cancelled", "cancelled_by": "ben"}),
		"deleted by a daemon": job(row{"failed": "100", "exit_status": "137", "deleted_by": "execd@n1"},
			row{"state": "timeout", "cancelled_by": "NULL"}),
		"a cgroup's limit": job(row{"failed": "52", "exit_status": "137"}, row{"state": "out_of_memory"}),
	})
}

func TestNames(t *testing.T) {
	formattest.Cases(t, gridenginetext.Format, map[string]formattest.Case{
		"a task":             job(row{"task_number": "4"}, row{"job_id": "7.4", "account": "NULL", "reservation": "NULL"}),
		"an account":         job(row{"account": "a1"}, row{"account": "a1"}),
		"a project above it": job(row{"account": "a1", "project": "p1"}, row{"account": "p1", "attrs.account": "a1"}),
		"a serial job":       job(row{"granted_pe": "NONE", "slots": "1"}, row{"alloc_nodes": "1"}),
		"resident memory":    job(row{"ru_maxrss": "2", "maxvmem": "9000", "maxrss": "4096"}, row{"memory_bytes": "4096"}),
		"else virtual":       job(row{"ru_maxrss": "2", "maxvmem": "9000"}, row{"memory_bytes": "9000", "max_rss_bytes": "2048"}),
	})
}
