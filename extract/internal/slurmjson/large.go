package slurmjson

import (
	"github.com/tidwall/gjson"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// readStepOfLargeJob reads a step of a job that has too many to hold. Slurm prints
// the job's ids above them.
func (p *parser) readStepOfLargeJob(above string, isFirst bool, object gjson.Result, emit func()) error {
	if isFirst {
		if err := p.readAccountingJob(gjson.Parse(above), func() {}); err != nil {
			return err
		}
		// Each step is emitted as a record of its own, which is not cleaned if it is all ASCII.
		p.job.SlurmCluster = record.Lasting(p.job.SlurmCluster)
		p.earlierStepsCPUSeconds = schemas.Float{}
	}
	next := step{object, cpuSeconds(object.Get("time.total"))}
	p.earlierStepsCPUSeconds = p.earlierStepsCPUSeconds.Add(next.cpuSeconds)
	if err := p.readStep(&p.job, next); err != nil {
		return err
	}
	emit()
	return nil
}
