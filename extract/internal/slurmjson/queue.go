package slurmjson

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/jsonstream"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

var queueFields = map[string]slurm.Field{
	"job_id": slurm.RawJobID, "array_job_id": slurm.ArrayJobID,
	"array_task_id": slurm.ArrayTaskID, "array_task_string": slurm.ArrayTaskID,
	"het_job_id": slurm.HetJobID, "het_job_offset": slurm.HetJobOffset,
	"name": slurm.JobName, "user_name": slurm.User, "group_name": slurm.Group, "account": slurm.Account,
	"partition": slurm.Partition, "qos": slurm.QOS, "cluster": slurm.Cluster, "allocating_node": slurm.SubmitHost,
	"current_working_directory": slurm.WorkDir, "command": slurm.Command, "submit_line": slurm.SubmitLine,
	"resv_name": slurm.Reservation, "wckey": slurm.WCKey, "stderr_expanded": slurm.StdErr,
	"job_state": slurm.State, "restart_cnt": slurm.Restarts,
	"submit_time": slurm.Submit, "eligible_time": slurm.Eligible, "start_time": slurm.Start, "end_time": slurm.End,
	"suspend_time": slurm.LastSuspend, "pre_sus_time": slurm.SecondsBeforeSuspend, "time_limit": slurm.TimeLimitMinutes,
	"nodes": slurm.NodeList, "failed_node": slurm.FailedNode, "cpus": slurm.CPUs, "node_count": slurm.Nodes,
	"tres_req_str": slurm.ReqTRES, "tres_alloc_str": slurm.AllocTRES,
	"memory_per_node": slurm.MemoryPerNode, "memory_per_cpu": slurm.MemoryPerCPU, "resize_time": slurm.LastResize,
}

// readQueueJob reads a job of squeue or scontrol, whose keys are flat.
func (p *parser) readQueueJob(job gjson.Result, block *record.Block, start record.Position) error {
	outline, err := p.outline()
	if err != nil {
		return err
	}
	document := outline.At(block.Offset + int64(block.At) - 1)
	poll := pollTime(document)

	p.begin(p.queue)
	var stderrPattern, reason, description string
	p.walk("", job, func(path string, value gjson.Result) bool {
		switch path {
		case "exit_code":
			p.record.Set(slurm.ExitCode, path, p.exitCode(value))
		case "derived_exit_code":
			p.record.Set(slurm.Other, path, p.exitCode(value))
		case "standard_error":
			stderrPattern = text(value)
		case "state_reason":
			reason = text(value)
		case "state_description":
			description = text(value)
		default:
			return p.set(queueFields, path, value)
		}
		return true
	})
	p.record.Set(slurm.StdErr, "standard_error", stderrPattern)
	// scontrol's text has the description, spelled so, in place of the reason.
	p.record.Set(slurm.Reason, "state_description", strings.ReplaceAll(description, " ", "_"))
	p.record.Set(slurm.Reason, "state_reason", reason)
	event, err := p.record.Finish(poll)
	if err != nil {
		return err
	}
	slurm.NoteHold(event, reason)
	p.out.Emit(block, start, document.IsUnfinished && !poll.Valid())
	return nil
}

// pollTime returns when the controller answered. From 23.11 on, that is last_update.
func pollTime(document jsonstream.Document) schemas.Time {
	poll := schemas.Unix(quantity.Number(text(document.Trailer)).Value())
	if record.IsImpossibleTime(poll) {
		return schemas.Time{}
	}
	return poll
}
