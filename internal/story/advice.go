package story

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// advice is something that a job's owner should know, in plain words. The zero value is none.
type advice struct {
	// Finding is one of jobs.findings, a state, or another name for what was found.
	Finding string `json:"finding"`
	Says    string `json:"says"`
	// Try is empty if there is nothing to do.
	Try string `json:"try"`
}

// advisers are in the order of their importance. Where two would speak of one thing,
// only one does.
var advisers = []func(*fullJob) advice{
	waitingInRange, postScript, ending, failedStep, interruptions, earlierShortage, failedStarts, attemptsMissing,
	memoryUse, diskUse, lowCPUUse, lowGPUUse, slowTransfers, longWait,
}

func adviceFor(job *fullJob) []advice {
	all := []advice{}
	for _, advise := range advisers {
		if one := advise(job); one != (advice{}) {
			all = append(all, one)
		}
	}
	return all
}

func doubtsOf(job *fullJob) []words.Doubt {
	all := make([]words.Doubt, len(job.Doubts))
	for i, doubt := range job.Doubts {
		all[i] = words.ExplainDoubt(doubt)
	}
	return all
}

func (j *fullJob) has(finding string) bool { return slices.Contains(j.Findings, finding) }

func attemptsMissing(job *fullJob) advice {
	if !job.has(schemas.FindingAttemptsMissing) {
		return advice{}
	}
	shown := words.Count(int64(len(job.Attempts)), "attempt")
	return advice{schemas.FindingAttemptsMissing,
		fmt.Sprintf("The scheduler started it more often than the logs show: they hold %s.", shown),
		job.scheduler().missingAttemptsAdvice}
}

func memoryUse(job *fullJob) advice {
	peak, given := words.Bytes(job.PeakMemoryBytes), words.Bytes(memoryGiven(&job.Job))
	s := job.sizing()
	next := s.proposeMemory()
	switch {
	case job.has(schemas.FindingOutOfMemory), s.memory.shortages > 0:
		return advice{} // The advice on its ending or its step names an amount.
	case job.has(schemas.FindingAtMemoryLimit) && next.change == more:
		return advice{schemas.FindingAtMemoryLimit, fmt.Sprintf("Its memory peaked at %s, and it had %s.", peak, given),
			job.askForMemory() + ": a job at its limit can slow down or be killed."}
	case !job.has(schemas.FindingMemoryOverrequest) || job.steps.mayHideMemory():
		return advice{}
	}
	says := fmt.Sprintf("It used at most %s of its %s of memory (%s).", peak, given, words.Percent(job.MemoryEfficiency))
	switch {
	case next.change == less:
		return advice{schemas.FindingMemoryOverrequest, says, job.askForMemory() + "; smaller jobs start sooner."}
	case job.State != schemas.Completed:
		return advice{schemas.FindingMemoryOverrequest, says, "Ask for less only once such a job has completed, since its peak may come late."}
	case job.AllocNodes.Value() > 1:
		return advice{schemas.FindingMemoryOverrequest, says, "Ask for less, but enough for its fullest node, which the logs do not show."}
	default:
		return advice{schemas.FindingMemoryOverrequest, says, ""}
	}
}

func diskUse(job *fullJob) advice {
	next := job.sizing().disk.propose(ofDisk, "")
	if next.change != more || job.PeakDiskBytes.Value() <= job.RequestDiskBytes.Value() {
		return advice{}
	}
	return advice{"over_disk_request",
		fmt.Sprintf("It used %s of disk, and asked for %s.", words.Bytes(job.PeakDiskBytes), words.Bytes(job.RequestDiskBytes)),
		"Ask for about " + ofDisk.show(next.amount) + with(job.scheduler().diskOption) + "."}
}

func lowCPUUse(job *fullJob) advice {
	if !job.has(schemas.FindingLowCPUUse) {
		return advice{}
	}
	try := "It mostly waited: look for slow file access, downloads or sleeps."
	if job.AllocCPUs.Value() > 1 {
		try = fmt.Sprintf("Check that the program runs in parallel, or ask for fewer CPUs%s. "+
			"If its memory comes with each CPU, keep the total as it is.", with(job.scheduler().cpuOption))
	}
	says := fmt.Sprintf("It used %s of the CPU time that it was given.", words.Percent(job.CPUEfficiency))
	if share := cpuShare(job); share != words.Percent(job.CPUEfficiency) {
		says = "It used " + share + "."
	}
	return advice{schemas.FindingLowCPUUse, says, try}
}

func lowGPUUse(job *fullJob) advice {
	const minSeconds, lowShare = 600, 0.25
	share, how := job.GPUEfficiency, "on average"
	if !share.Valid() {
		share, how = job.PeakGPUUtilization, "at most"
	}
	if !share.Valid() || share.Value() >= lowShare || job.WallSeconds.Value() < minSeconds {
		return advice{}
	}
	try := "Check that the program uses every GPU and is not waiting for data, or ask for fewer."
	if share.Value() == 0 {
		try += " On a slice of a GPU (MIG), nothing is measured."
	}
	return advice{"low_gpu_use", fmt.Sprintf("Its GPUs were %s busy %s.", words.Percent(share), how), try}
}

func slowTransfers(job *fullJob) advice {
	var moved transfers
	moved.add(&job.Job)
	return moved.advice()
}

// with names an option in a sentence, if one is known.
func with(option string) string { return figure(" with ", option, "") }

func memoryGiven(job *schemas.Job) schemas.Int {
	return cmp.Or(job.AllocMemoryBytes, job.RequestMemoryBytes)
}
