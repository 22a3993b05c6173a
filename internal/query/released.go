package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// This file is for what earlier releases stored: the rows of the first, and the labels of the second.

// fillColumns are those that [fillAttempt] reads.
var fillColumns = []string{"wall_seconds", "billing_seconds", "node_seconds", "lost_seconds", "billing", "alloc_nodes", "lost"}

// fillAttempt gives an attempt the amounts for which the first release had no
// columns, as that release worked them out. Package views does the same.
func fillAttempt(attempt *schemas.Attempt) {
	wall := attempt.WallSeconds
	attempt.BillingSeconds = cmp.Or(attempt.BillingSeconds, product(wall, attempt.Billing))
	attempt.NodeSeconds = cmp.Or(attempt.NodeSeconds, product(wall, FloatOf(attempt.AllocNodes)))
	switch {
	case attempt.LostSeconds.Valid() || !attempt.Lost.Valid():
	case attempt.Lost.Value():
		attempt.LostSeconds = wall
	default:
		attempt.LostSeconds = schemas.FloatOf(0)
	}
}

// FillJob gives a job of the first release, and its attempts, the amounts for which
// that release had no columns.
func FillJob(job *schemas.Job, attempts []schemas.Attempt) {
	for i := range attempts {
		fillAttempt(&attempts[i])
	}
	total := sumOf(attempts)
	if unseen, isAny := unseenUsage(job, total); isAny {
		total.Add(unseen)
	}
	job.BillingSeconds = cmp.Or(job.BillingSeconds, total.BillingSeconds)
	job.NodeSeconds = cmp.Or(job.NodeSeconds, total.NodeSeconds)
}

// IsReserved reports whether no label may have a name. Someone who heads a column of groups.csv
// "state" or "job_name" means to match by it, and must be told that this cannot be done.
//
// Any other name is the site's to take: its label hides a column, group or alias of that name.
// So a release can add those freely, and never adds to this list, which would refuse a
// groups.csv that has worked.
func IsReserved(name string) bool { return slices.Contains(reservedNames, name) }

// reservedNames are the columns and groups of the release that brought labels.
var reservedNames = strings.Fields(`
	account alloc_cpus alloc_gpus alloc_memory_bytes alloc_nodes attempt attempt_count billing billing_seconds
	cancelled_by checkpointed cluster command core_seconds cpu_efficiency cpu_seconds dag_id dag_node day disk_read_bytes
	disk_write_bytes doubts eligible_time eligible_wait_seconds end_time energy_joules event_count eviction_count
	exit_code exit_signal failed_host failed_start_count failed_start_hosts findings first_event_time gpu_efficiency
	gpu_seconds gpu_type grid_site group_name held_seconds hold_code hold_count hosts input_bytes input_transfer_seconds
	job_id job_key job_name job_number last_event_time last_wall_seconds lost lost_seconds lost_wall_seconds
	max_rss_bytes memory_efficiency month native_state node_seconds outcome output_bytes output_transfer_seconds
	parent_job_id peak_disk_bytes peak_gpu_memory_bytes peak_gpu_utilization peak_memory_bytes post_exit_code qos quarter
	queue raw_job_id reason request_cpus request_disk_bytes request_gpus request_memory_bytes request_nodes reservation
	restart_count scheduler start_time state stderr_path submit_host submit_month submit_time suspended_seconds task_id
	time_limit_seconds user_name wait_reason wait_seconds wall_seconds wckey work_dir year`)
