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
	// stepSeparator, unless empty, parts a job's id from that of one of its steps, or from its server.
	stepSeparator string
	// wholeArraySuffix, unless empty, follows an array's number to name all its tasks.
	wholeArraySuffix string
	// hasRawIDs says that a plain number can name a job that is filed under
	// another number, as with a task of an array.
	hasRawIDs bool
	// hasSteps says that the steps of a job have records of their own.
	hasSteps bool

	// hasDAGs says that a job can be a DAGMan job, which submits others.
	hasDAGs bool
	// arrayLabel is its word for the jobs under one number, if that is not "array".
	arrayLabel string
	// systemLabel is its word for all its hosts together, if that is not "cluster".
	systemLabel string

	// The options with which a job asks for memory, CPUs, time and disk. Advice names
	// none if they are empty.
	memoryOption, cpuOption, timeOption, diskOption string
	// deadlineOption sets the time by which a job must have ended.
	deadlineOption string
	// memoryPer is set if memoryOption counts for each part of a job.
	memoryPer          jobPart
	memoryPerCPUOption string
	// The options that keep a job from the host or site %s. They may be empty.
	avoidHostOption, avoidSiteOption string
	// The commands that release a held job, and that say why a job waits. They may be empty.
	releaseCommand, whyWaitingCommand string
	// signals explains those that have a meaning of their own under this scheduler.
	signals map[int64]string
	// What to try after a job lost its work again and again, and when the logs
	// lack some of its attempts.
	restartAdvice, missingAttemptsAdvice string
}

// jobPart is what a job has several of.
type jobPart string

const (
	perNode jobPart = "node"
	perSlot jobPart = "slot"
)

func (p jobPart) countIn(job *schemas.Job) int64 {
	switch p {
	case perNode:
		return max(1, cmp.Or(job.AllocNodes, job.RequestNodes).Value())
	case perSlot:
		return max(1, cmp.Or(job.AllocCPUs, job.RequestCPUs).Value())
	default:
		return 1
	}
}

const (
	saveAndResume   = "Make the program save and resume its progress, or split the work into shorter jobs."
	loadEarlierLogs = "Load the accounting logs of all days on which it ran."
)

var schedulers = map[string]scheduler{
	schemas.HTCondor: {
		name: "HTCondor", queueLabel: "Partition",
		paddedID:     regexp.MustCompile(`^\(?0*(\d+)\.0*(\d+)(?:\.\d+)?\)?$`), // (869997.000.000)
		memoryOption: "request_memory", cpuOption: "request_cpus",
		timeOption: "allowed_execute_duration, allowed_job_duration or the pool's own setting",

		hasDAGs: true, arrayLabel: "submission", systemLabel: "pool", diskOption: "request_disk",
		avoidHostOption: `requirements = Machine =!= "%s"`, avoidSiteOption: `requirements = GLIDEIN_Site =!= "%s"`,
		releaseCommand: "condor_release", whyWaitingCommand: "condor_q -better-analyze",

		restartAdvice:         "Make the program save and resume its progress (checkpoint_exit_code), or split the work into shorter jobs.",
		missingAttemptsAdvice: "Load the job's event log or the epoch history, which record every start.",
	},
	schemas.Slurm: {
		name: "Slurm", queueLabel: "Partition",
		stepSeparator: ".", hasRawIDs: true, hasSteps: true,
		memoryOption: "--mem", cpuOption: "--cpus-per-task or --ntasks", timeOption: "--time", deadlineOption: "--deadline",

		memoryPer: perNode, memoryPerCPUOption: "--mem-per-cpu", avoidHostOption: "--exclude=%s",
		releaseCommand: "scontrol release", whyWaitingCommand: "squeue",
		signals: map[int64]string{53: "Slurm could not start it: check that the folders of --output and --error exist and have room."},

		restartAdvice:         "Make the program save its progress now and then, or on a signal (--signal), and resume from it.",
		missingAttemptsAdvice: "Load a dump made with sacct --duplicates, or slurmctld.log; these record every start.",
	},
	schemas.PBS: {
		name: "PBS", queueLabel: "Queue",
		stepSeparator: ".", wholeArraySuffix: "[]", // 18[3].server
		memoryOption: "-l mem=", cpuOption: "-l ncpus=, or ppn in Torque", timeOption: "-l walltime=",

		releaseCommand: "qrls", whyWaitingCommand: "qstat -s",
		restartAdvice: saveAndResume, missingAttemptsAdvice: loadEarlierLogs,
	},
	schemas.LSF: {
		name: "LSF", queueLabel: "Queue", wholeArraySuffix: "[]",
		memoryOption: "-R rusage[mem=] and -M", cpuOption: "-n", timeOption: "-W", deadlineOption: "-t",

		avoidHostOption: `-R "select[hname != '%s']"`, releaseCommand: "bresume", whyWaitingCommand: "bjobs -p",
		restartAdvice: saveAndResume, missingAttemptsAdvice: loadEarlierLogs,
	},
	schemas.GridEngine: {
		name: "Grid Engine", queueLabel: "Queue", hasSteps: true,
		memoryOption: "-l h_vmem=", cpuOption: "-pe", timeOption: "-l h_rt=",

		memoryPer: perSlot, avoidHostOption: "-l 'hostname=!%s'", releaseCommand: "qrls", whyWaitingCommand: "qstat -j",
		restartAdvice: saveAndResume, missingAttemptsAdvice: loadEarlierLogs,
	},
}

func (j *fullJob) scheduler() scheduler { return schedulerNamed(j.Scheduler) }

// schedulerNamed returns an entry of schedulers, or else neutral words.
func schedulerNamed(name string) scheduler {
	if known, ok := schedulers[name]; ok {
		return known
	}
	return scheduler{
		name: name, queueLabel: "Queue",

		restartAdvice:         saveAndResume,
		missingAttemptsAdvice: "Load a log of the scheduler that records every start.",
	}
}
