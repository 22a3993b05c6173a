package story

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/schemas"
)

// advice is a finding in plain words.
type advice struct {
	Finding string `json:"finding"`
	Says    string `json:"says"`
	Try     string `json:"try"`
}

var advisers = map[string]func(*Job) (says, try string){
	schemas.FindingRestartLoop:       restartLoop,
	schemas.FindingAttemptsMissing:   attemptsMissing,
	schemas.FindingOutOfMemory:       outOfMemory,
	schemas.FindingOutOfTime:         outOfTime,
	schemas.FindingAtMemoryLimit:     atMemoryLimit,
	schemas.FindingInstantFailure:    instantFailure,
	schemas.FindingMemoryOverrequest: memoryOverrequest,
	schemas.FindingLowCPUUse:         lowCPUUse,
}

func adviceFor(job *Job) []advice {
	all := make([]advice, len(job.Findings))
	for i, finding := range job.Findings {
		all[i] = advice{Finding: finding, Says: words.Label(finding)}
		if advise := advisers[finding]; advise != nil {
			all[i].Says, all[i].Try = advise(job)
		}
	}
	return all
}

func doubtsOf(job *Job) []words.Doubt {
	all := make([]words.Doubt, len(job.Doubts))
	for i, doubt := range job.Doubts {
		all[i] = words.ExplainDoubt(doubt)
	}
	return all
}

var interruptions = map[string]string{
	schemas.Evicted:     "was evicted",
	schemas.Preempted:   "was preempted",
	schemas.Requeued:    "was requeued",
	schemas.Held:        "was put on hold",
	schemas.NodeFail:    "had a node fail",
	schemas.LostContact: "lost contact with its host",
}

func restartLoop(job *Job) (says, try string) {
	var outcomes []string
	counts := map[string]int64{}
	checkpoint := "without a checkpoint"
	for _, attempt := range job.Attempts {
		if !attempt.Lost.Value() {
			continue
		}
		counts[attempt.Outcome]++
		if counts[attempt.Outcome] == 1 {
			outcomes = append(outcomes, attempt.Outcome)
		}
		if !attempt.Checkpointed.Valid() {
			checkpoint = "with no checkpoint on record"
		}
	}
	slices.SortStableFunc(outcomes, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	clauses := make([]string, len(outcomes))
	for i, outcome := range outcomes {
		clauses[i] = cmp.Or(interruptions[outcome], "was interrupted") + " " + words.Times(counts[outcome])
	}
	says = fmt.Sprintf("It %s %s, and lost %s of work.",
		cmp.Or(english.WordSeries(clauses, "and"), "was interrupted"), checkpoint, roughly(job.LostWallSeconds))
	return says, restartRemedy(job, outcomes)
}

// roughly gives a long loss in whole days, which a reader takes in at once.
func roughly(seconds schemas.Float) string {
	const secondsPerDay = 86400
	if days := seconds.Value() / secondsPerDay; days >= 3 {
		return fmt.Sprintf("about %.0f days", days)
	}
	return words.LongDuration(seconds)
}

// restartRemedy answers the most frequent outcome, which is the first.
func restartRemedy(job *Job, outcomes []string) string {
	switch {
	case slices.Index(outcomes, schemas.Held) == 0:
		return "Mend the cause of the holds before releasing it again; the attempts give the reason."
	case slices.Index(outcomes, schemas.NodeFail) == 0, slices.Index(outcomes, schemas.LostContact) == 0:
		return "Report the hosts to the administrators, and make the program save and resume its progress."
	default:
		return job.scheduler().restartAdvice
	}
}

func attemptsMissing(job *Job) (says, try string) {
	says = fmt.Sprintf("The scheduler started it more often than the logs show: they hold %s.",
		words.Count(int64(len(job.Attempts)), "attempt"))
	return says, job.scheduler().missingAttemptsAdvice
}

func outOfMemory(job *Job) (says, try string) {
	says = "It ran out of memory."
	if limit := memoryGiven(job); limit.Valid() {
		says = fmt.Sprintf("It ran out of memory, with a limit of %s.", words.Bytes(limit))
	}
	return says, fmt.Sprintf("Ask for more%s. Memory is only sampled, so the real need can be well above any peak shown.",
		with(job.scheduler().memoryOption))
}

func outOfTime(job *Job) (says, try string) {
	says = "It was stopped at a time limit."
	if job.TimeLimitSeconds.Valid() {
		says = fmt.Sprintf("It ran out of time, with a limit of %s.", words.LongDuration(job.TimeLimitSeconds))
	}
	return says, fmt.Sprintf("Ask for more time%s, or make the program save and resume its progress.", with(job.scheduler().timeOption))
}

func atMemoryLimit(job *Job) (says, try string) {
	says = fmt.Sprintf("Its memory peaked at %s, %s of the %s that it had.",
		words.Bytes(job.PeakMemoryBytes), words.Percent(job.MemoryEfficiency), words.Bytes(memoryGiven(job)))
	return says, fmt.Sprintf("Leave room with a higher %s: a job at its limit can slow down or be killed.",
		cmp.Or(job.scheduler().memoryOption, "memory request"))
}

func instantFailure(job *Job) (says, try string) {
	says = fmt.Sprintf("It failed after only %s.", words.LongDuration(job.WallSeconds))
	switch job.ExitCode.Value() {
	case 126:
		return says, "A shell exits with 126 if it cannot execute a command: check the file's permissions."
	case 127:
		return says, "A shell exits with 127 if it cannot find a command: check PATH and the modules that the job loads."
	default:
		return says, "Read its error output; look for a wrong path, a missing module or a missing input."
	}
}

func memoryOverrequest(job *Job) (says, try string) {
	const headroom, gibibyte = 1.25, 1 << 30
	says = fmt.Sprintf("It used at most %s of its %s of memory (%s).",
		words.Bytes(job.PeakMemoryBytes), words.Bytes(memoryGiven(job)), words.Percent(job.MemoryEfficiency))
	enoughGiB := max(1, math.Ceil(float64(job.PeakMemoryBytes.Value())*headroom/gibibyte))
	return says, fmt.Sprintf("Ask for about %.0f GiB in all%s; smaller jobs start sooner.", enoughGiB, with(job.scheduler().memoryOption))
}

func lowCPUUse(job *Job) (says, try string) {
	says = fmt.Sprintf("It used %s of the CPU time that it was given.", words.Percent(job.CPUEfficiency))
	if job.AllocCPUs.Value() <= 1 {
		return says, "It mostly waited: look for slow file access, downloads or sleeps."
	}
	return says, fmt.Sprintf("Check that the program runs in parallel, or ask for fewer CPUs%s.", with(job.scheduler().cpuOption))
}

// with names an option in a sentence, if one is known.
func with(option string) string { return figure(" with ", option, "") }

func memoryGiven(job *Job) schemas.Int { return cmp.Or(job.AllocMemoryBytes, job.RequestMemoryBytes) }
