package story

import (
	"cmp"
	"regexp"

	"github.com/joblake/joblake/schemas"
)

// scheduler is all that stories do differently from one scheduler to another.
type scheduler struct {
	// name is the scheduler as people write it, and queueLabel its word for a queue.
	name, queueLabel string

	// paddedID, unless nil, matches an id as the logs pad it. Its groups, joined
	// by a dot, are the id in the lake.
	paddedID *regexp.Regexp
	// stepSeparator, unless empty, parts a job's id from that of one of its steps.
	stepSeparator string
	// hasRawIDs says that a plain number can name a job that is filed under
	// another number, as with a task of an array.
	hasRawIDs bool

	// The options with which a job asks for memory, CPUs and time. Advice names none
	// if they are empty.
	memoryOption, cpuOption, timeOption string
	// What to try after a job lost its work again and again, and when the logs
	// lack some of its attempts.
	restartAdvice, missingAttemptsAdvice string
}

var schedulers = map[string]scheduler{
	schemas.HTCondor: {
		name: "HTCondor", queueLabel: "Partition",
		paddedID:     regexp.MustCompile(`^\(?0*(\d+)\.0*(\d+)(?:\.\d+)?\)?$`), // (869997.000.000)
		memoryOption: "request_memory", cpuOption: "request_cpus",
		timeOption: "allowed_execute_duration, allowed_job_duration or the pool's own setting",

		restartAdvice:         "Make the program save and resume its progress (checkpoint_exit_code), or split the work into shorter jobs.",
		missingAttemptsAdvice: "Load the job's event log or the epoch history, which record every start.",
	},
	schemas.Slurm: {
		name: "Slurm", queueLabel: "Partition",
		stepSeparator: ".", hasRawIDs: true,
		memoryOption: "--mem", cpuOption: "--cpus-per-task or --ntasks", timeOption: "--time",

		restartAdvice:         "Make the program save its progress on a signal (--signal) and resume from it, or use a partition that does not preempt.",
		missingAttemptsAdvice: "Load a dump made with sacct --duplicates, or slurmctld.log; these record every start.",
	},
}

func (j *Job) scheduler() scheduler { return schedulerNamed(j.Scheduler) }

// schedulerNamed returns an entry of schedulers, or else neutral words.
func schedulerNamed(name string) scheduler {
	if known, ok := schedulers[name]; ok {
		return known
	}
	return scheduler{
		name: cmp.Or(name, "unknown scheduler"), queueLabel: "Queue",

		restartAdvice:         "Make the program save and resume its progress, or split the work into shorter jobs.",
		missingAttemptsAdvice: "Load a log of the scheduler that records every start.",
	}
}
