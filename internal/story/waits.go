package story

import (
	"fmt"
	"regexp"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// waitReasons explains values of jobs.wait_reason. The first that matches counts.
var waitReasons = []struct {
	pattern  *regexp.Regexp
	why, try string
}{
	{regexp.MustCompile(`^Priority`), "other jobs came first",
		"Ask for less time: a short job can start in a gap before them."},
	{regexp.MustCompile(`^Resources`), "what it asked for was in use", "Ask for less, or use a partition that is less busy."},
	{regexp.MustCompile(`^DependencyNeverSatisfied`), "a job that it depends on did not end as required",
		"It can never start: mend that job, and submit both again."},
	{regexp.MustCompile(`^Dependency`), "it depends on another job", ""},
	{regexp.MustCompile(`^BeginTime`), "its earliest start had not come", ""},
	{regexp.MustCompile(`^JobArrayTaskLimit`), "its array may run only so many tasks at once",
		"Raise the number after the % of --array."},
	{regexp.MustCompile(`^JobHeld`), "it was on hold", ""},
	{regexp.MustCompile(`PerJob|PerNode|^Partition(Time|Node)Limit|^BadConstraints`), "it asks for more than one job may have",
		"Ask for less, or use another QOS or partition."},
	{regexp.MustCompile(`^QOS`), "a limit of its QOS was reached", "See the limits with sacctmgr show qos."},
	{regexp.MustCompile(`^Assoc`), "a limit of its account or user was reached", "See the limits with sacctmgr show assoc."},
	{regexp.MustCompile(`^ReqNodeNotAvail|^Nodes required`), "the nodes were down or reserved",
		"Before maintenance, ask for a time that ends before it begins."},
	{regexp.MustCompile(`^Licenses`), "its licences were in use", ""},
}

// explainWait returns a reason for waiting with its meaning, if that is known, and what to try.
func explainWait(reason string) (why, try string) {
	for _, known := range waitReasons {
		if known.pattern.MatchString(reason) {
			return reason + ": " + known.why, known.try
		}
	}
	return reason, ""
}

// firstWaitReason is "" for a job that went back into the queue, whose last reason may be of that later wait.
func (j *fullJob) firstWaitReason() string {
	if len(j.Attempts) > 1 || len(j.Attempts) == 1 && j.lastAttempt().Outcome != j.State {
		return ""
	}
	return j.WaitReason
}

// longWait speaks of a wait of an hour or more, and of any that goes on for a known reason.
func longWait(job *fullJob) advice {
	isWaiting := job.State == schemas.Pending && len(job.Attempts) == 0
	waited, says := job.WaitSeconds, "It waited %s to start"
	if isWaiting {
		waited, says = job.LastEventTime.SecondsSince(job.SubmitTime), "It had waited %s when last seen"
	}
	if job.waiting != nil || waited.Value() < secondsPerHour && (!isWaiting || job.WaitReason == "") {
		return advice{}
	}
	says = fmt.Sprintf(says, words.LongDuration(waited))
	if waited.Value() < 1 {
		says = "It was waiting"
	}
	says += figure(", in the QOS ", job.QOS, "") + "."
	// Slurm makes a job eligible within a scheduling cycle of its submission.
	const minIneligibleSeconds = 600
	ineligible := job.EligibleTime.SecondsSince(job.SubmitTime)
	wasKeptBack := !isWaiting && ineligible.Value() >= minIneligibleSeconds
	if wasKeptBack {
		part := words.LongDuration(ineligible)
		if part == words.LongDuration(waited) {
			part = "all"
		}
		says += " For " + part + " of that it was not eligible: a dependency, a hold, a begin time or a limit kept it back."
	}
	why, try := explainWait(job.firstWaitReason())
	reason := figure(" The last reason was ", why, ".")
	if job.WaitReason == "" && !wasKeptBack && job.HoldCount.Value() == 0 {
		reason, try = " The logs name no reason.", figure("While a job waits, ", job.scheduler().whyWaitingCommand, " says why.")
	}
	return advice{"long_wait", says + reason, try}
}

func waitingInRange(job *fullJob) advice {
	if job.waiting == nil {
		return advice{}
	}
	return job.waiting.advice()
}

func (w *waitingTasks) advice() advice {
	tasks := "Tasks were"
	switch {
	case w.count == schemas.IntOf(1):
		tasks = "1 task was"
	case w.count.Valid():
		tasks = words.Count(w.count.Value(), "task") + " were"
	}
	says := fmt.Sprintf("%s still waiting in the range %s%s.", tasks, w.record.JobID, figure(", in the QOS ", w.record.QOS, ""))
	if w.id != w.record.JobID {
		says = "It had not started. " + says
	}
	why, try := explainWait(w.reason())
	return advice{"waiting_tasks", says + figure(" The last reason was ", why, "."), try}
}
