package slurmjson

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

var jobFields = map[string]slurm.Field{
	"job_id": slurm.RawJobID, "array.job_id": slurm.ArrayJobID, "array.task_id": slurm.ArrayTaskID,
	"het.job_id": slurm.HetJobID, "het.job_offset": slurm.HetJobOffset,
	"name": slurm.JobName, "user": slurm.User, "group": slurm.Group, "account": slurm.Account,
	"partition": slurm.Partition, "qos": slurm.QOS, "cluster": slurm.Cluster,
	"working_directory": slurm.WorkDir, "submit_line": slurm.SubmitLine,
	"reservation.name": slurm.Reservation, "wckey.wckey": slurm.WCKey, "stderr_expanded": slurm.StdErr,
	"state.current": slurm.State, "state.reason": slurm.Reason, "restart_cnt": slurm.Restarts,
	"time.submission": slurm.Submit, "time.eligible": slurm.Eligible, "time.start": slurm.Start, "time.end": slurm.End,
	"time.elapsed": slurm.ElapsedSeconds, "time.suspended": slurm.Suspended, "time.limit": slurm.TimeLimitMinutes,
	"nodes": slurm.NodeList, "failed_node": slurm.FailedNode, "allocation_nodes": slurm.Nodes, "required.CPUs": slurm.ReqCPUs,
}

var stepFields = map[string]slurm.Field{
	"step.name": slurm.JobName, "state": slurm.State, "time.start": slurm.Start, "time.end": slurm.End,
	"time.elapsed": slurm.ElapsedSeconds, "time.suspended": slurm.Suspended,
	"nodes.range": slurm.NodeList, "nodes.count": slurm.Nodes, "tasks.count": slurm.Tasks,
	"statistics.energy.consumed": slurm.Energy,
}

type step struct {
	object     gjson.Result
	cpuSeconds schemas.Float
}

// readAccountingJob reads a job of sacct, and then each of its steps.
func (p *parser) readAccountingJob(object gjson.Result, emit func()) error {
	p.begin(p.accounting)
	p.steps = p.steps[:0]
	var ownCPU schemas.Float
	var stderrPattern, cancelledBy string
	stepsCPU := p.earlierStepsCPUSeconds
	p.walk("", object, func(path string, value gjson.Result) bool {
		switch path {
		case "steps":
			for _, object := range value.ForEach {
				cpu := cpuSeconds(object.Get("time.total"))
				p.steps, stepsCPU = append(p.steps, step{object, cpu}), stepsCPU.Add(cpu)
			}
		case "time.total":
			ownCPU = cpuSeconds(value)
		case "stderr":
			stderrPattern = text(value)
		case "kill_request_user":
			cancelledBy = text(value)
		case "array.task":
			p.record.Set(slurm.ArrayTaskID, path, taskList(text(value)))
		case "tres.requested":
			p.record.Set(slurm.ReqTRES, path, p.tresList(value))
		default:
			return p.setShared(path, value) || p.set(jobFields, path, value)
		}
		return true
	})
	// The pattern comes last, so that it yields to the expanded path.
	p.record.Set(slurm.StdErr, "stderr", stderrPattern)
	event, err := p.record.Finish(schemas.Time{})
	if err != nil {
		return err
	}
	event.CancelledBy = cancelledBy
	// Some releases leave the job's total at zero.
	event.CPUSeconds = ownCPU
	if !ownCPU.Valid() {
		event.CPUSeconds = stepsCPU
	}
	p.job = *event
	emit()
	for _, step := range p.steps {
		if p.job.JobID == "" {
			break
		}
		if err := p.readStep(&p.job, step); err != nil {
			return err
		}
		emit()
	}
	return nil
}

// setShared reads what jobs and steps have in common.
func (p *parser) setShared(path string, value gjson.Result) bool {
	switch path {
	case "exit_code":
		p.record.Set(slurm.ExitCode, path, p.exitCode(value))
	case "derived_exit_code":
		p.record.Set(slurm.Other, path, p.exitCode(value))
	case "tres.allocated":
		p.record.Set(slurm.AllocTRES, path, p.tresList(value))
	default:
		return false
	}
	return true
}

func (p *parser) readStep(job *schemas.Event, step step) error {
	p.begin(p.accounting)
	id := stepID(step.object.Get("step.id"))
	p.record.Set(slurm.JobID, "job_id", p.record.Join(job.JobID, ".", id))
	p.record.Set(slurm.RawJobID, "job_id", job.RawJobID)
	p.record.Set(slurm.Cluster, "cluster", job.SlurmCluster)
	var maxRSSBytes schemas.Int
	p.walk("", step.object, func(path string, value gjson.Result) bool {
		switch path {
		case "step.id", "step.job_id", "time.total", "nodes.list":
		// Despite their names, "requested" is what went in and "consumed" what
		// went out, and memory is in bytes.
		case "tres.requested.total":
			p.record.Set(slurm.UsageIn, path, p.tresList(value))
		case "tres.consumed.total":
			p.record.Set(slurm.UsageOut, path, p.tresList(value))
		case "tres.requested.max":
			maxRSSBytes = quantity.Number(text(value.Get(`#(type=="mem").count`)))
			fallthrough
		case "tres.requested.min", "tres.requested.average", "tres.consumed.max", "tres.consumed.min", "tres.consumed.average":
			p.record.Set(slurm.Other, path, p.tresList(value))
		default:
			return p.setShared(path, value) || p.set(stepFields, path, value)
		}
		return true
	})
	event, err := p.record.Finish(schemas.Time{})
	event.CPUSeconds = step.cpuSeconds
	if maxRSSBytes.Value() > 0 {
		event.MaxRSSBytes = maxRSSBytes
	}
	return err
}

// stepID reads 0, "batch", "7.batch" or {"step_id": "batch"}.
func stepID(value gjson.Result) string {
	if value.IsObject() && !isWrappedNumber(value) {
		value = value.Get("step_id")
	}
	id := text(value)
	id = id[strings.LastIndexByte(id, '.')+1:]
	switch id {
	case "-5", "4294967291":
		return "batch"
	case "-4", "4294967292":
		return "extern"
	case "-6", "4294967290":
		return "interactive"
	}
	return id
}

// cpuSeconds reads {seconds, microseconds}. Zero means that nothing was measured.
func cpuSeconds(total gjson.Result) schemas.Float {
	if seconds := total.Get("seconds").Float() + total.Get("microseconds").Float()/1e6; seconds > 0 && seconds < 1e15 {
		return schemas.FloatOf(seconds)
	}
	return schemas.Float{}
}
