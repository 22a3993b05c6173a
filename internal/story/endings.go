package story

import (
	"cmp"
	"fmt"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// ending explains why a job stopped short, and what to do about that.
func ending(job *Job) advice {
	limit := query.CauseOf(&job.Job).Limit
	switch {
	case job.State == schemas.OutOfMemory, limit == schemas.FindingOutOfMemory:
		return outOfMemory(job)
	case job.State == schemas.Timeout && job.NativeState == "DEADLINE":
		return missedDeadline(job)
	case job.State == schemas.Timeout, limit == schemas.FindingOutOfTime:
		return outOfTime(job)
	case job.State == schemas.Failed:
		return failure(job)
	case job.State == schemas.Held:
		return onHold(job)
	case job.State == schemas.Cancelled:
		return cancellation(job)
	case job.State == schemas.Preempted:
		return advice{schemas.Preempted, "It was preempted" + job.after() + " to make room for other work, and was not requeued.",
			"Submit it again. " + job.scheduler().restartAdvice}
	case job.State == schemas.NodeFail:
		return nodeFailure(job)
	default:
		return advice{}
	}
}

// after returns how long the last attempt ran, for use in a sentence.
func (j *Job) after() string {
	seconds := cmp.Or(j.LastWallSeconds, j.WallSeconds)
	switch {
	case !seconds.Valid():
		return ""
	case seconds.Value() < 1:
		return " within a second of its start"
	default:
		return " after " + words.LongDuration(seconds)
	}
}

// thenRelease is a sentence for a job that is on hold.
func (j *Job) thenRelease() string {
	if j.State != schemas.Held {
		return ""
	}
	return " Then release it" + with(j.scheduler().releaseCommand) + "."
}

func outOfMemory(job *Job) advice {
	given := memoryGiven(&job.Job)
	return advice{schemas.FindingOutOfMemory,
		"It ran out of memory" + figure(", with a limit of ", words.Bytes(given), "") + ".",
		job.askForMemory(given.Max(job.PeakMemoryBytes), growth) + "; the logs cannot show how much more it needed." + job.thenRelease()}
}

func outOfTime(job *Job) advice {
	says, amount := "It was stopped at a time limit"+job.after()+".", "more time"
	if job.TimeLimitSeconds.Valid() {
		says = fmt.Sprintf("It ran out of time, with a limit of %s.", words.LongDuration(job.TimeLimitSeconds))
	}
	if had := job.TimeLimitSeconds.Max(job.LastWallSeconds); had.Valid() {
		_, amount = roundUpSeconds(had.Value() * growth)
		amount = "about " + amount
	}
	return advice{schemas.FindingOutOfTime, says,
		fmt.Sprintf("Ask for %s%s, or make the program save and resume its progress.%s",
			amount, with(job.scheduler().timeOption), job.thenRelease())}
}

func missedDeadline(job *Job) advice {
	if len(job.Attempts) > 0 {
		return advice{"missed_deadline", "It was stopped at its deadline" + job.after() + ".",
			"Give it a later --deadline, or submit it sooner."}
	}
	return advice{"missed_deadline", "It was dropped from the queue, since it could no longer have finished by its deadline.",
		"Give it a later --deadline or a shorter --time, or let --time-min shorten it to fit."}
}

// earlierShortage speaks of a limit that stopped an attempt of a job which has gone on since.
func earlierShortage(job *Job) advice {
	if query.CauseOf(&job.Job).Limit != "" || job.State == schemas.OutOfMemory || job.State == schemas.Timeout {
		return advice{}
	}
	switch isDone := job.State == schemas.Completed; {
	case job.has(schemas.FindingOutOfMemory) && isDone:
		return advice{schemas.FindingOutOfMemory, "An earlier attempt ran out of memory.",
			job.askForMemory(job.PeakMemoryBytes, headroom) + " from the start."}
	case job.has(schemas.FindingOutOfMemory):
		return advice{schemas.FindingOutOfMemory, "An attempt ran out of memory.",
			job.askForMemory(cmp.Or(job.PeakMemoryBytes, memoryGiven(&job.Job)), growth) + ", if it has less."}
	case job.has(schemas.FindingOutOfTime):
		return advice{schemas.FindingOutOfTime, "An earlier attempt was stopped at a time limit.",
			"Ask for more time from the start" + with(job.scheduler().timeOption) + "."}
	default:
		return advice{}
	}
}

var exitCodes = map[int64]string{
	126: "A shell exits with 126 if it cannot execute a command: check the file's permissions.",
	127: "A shell exits with 127 if it cannot find a command: check PATH and the modules that the job loads.",
}

var signals = map[int64]string{
	4:  "SIGILL means that the program was built for a newer processor than the host has.",
	6:  "SIGABRT means that the program stopped itself, as on a failed assertion.",
	7:  "SIGBUS often means a full disk or shared memory, or a program that was replaced while it ran.",
	8:  "SIGFPE means an error of arithmetic, such as a division by zero.",
	9:  "SIGKILL comes from outside, most often for lack of memory.",
	11: "SIGSEGV means a bad memory access: a fault in the program, or too small a stack.",
	15: "SIGTERM comes from outside: a person, a script or a host that was shut down.",
	24: "SIGXCPU means that it reached a limit on CPU time.",
	25: "SIGXFSZ means that it reached a limit on the size of a file.",
}

// exitHint says what a job's exit code or signal usually means, if anything.
func exitHint(job *Job) string {
	const shellSignalBase = 128
	signal, code := job.ExitSignal.Value(), job.ExitCode.Value()
	if hint := signals[code-shellSignalBase]; hint != "" {
		return fmt.Sprintf("A shell exits with %d after signal %d. %s", code, code-shellSignalBase, hint)
	}
	return cmp.Or(job.scheduler().signals[signal], signals[signal], exitCodes[code])
}

func failure(job *Job) advice {
	read := "Read its error output"
	if job.StderrPath != "" {
		read = "Read its error file"
	}
	says, hint := "It failed"+job.after(), exitHint(job)
	switch {
	case job.has(schemas.FindingAtMemoryLimit):
		return advice{schemas.FindingAtMemoryLimit,
			fmt.Sprintf("%s, perhaps for lack of memory: that peaked at %s, %s of what it had.",
				says, words.Bytes(job.PeakMemoryBytes), words.Percent(job.MemoryEfficiency)),
			job.askForMemory(job.PeakMemoryBytes, growth) + ". " + read + " for another cause."}
	case job.has(schemas.FindingInstantFailure) && hint == "":
		return advice{schemas.FindingInstantFailure, says + ".", read + "; look for a wrong path, a missing module or a missing input."}
	case job.has(schemas.FindingInstantFailure):
		return advice{schemas.FindingInstantFailure, says + ".", read + ". " + hint}
	default:
		return advice{schemas.Failed, says + ".", read + "." + figure(" ", hint, "")}
	}
}

func onHold(job *Job) advice {
	hold := words.ExplainHold(job.HoldCode)
	says := "It is on hold" + figure(" (", hold.Why, ")") + ", and will not run until it is released."
	if hold.Why != "" && hold.Try == "" {
		return advice{schemas.Held, says, "Release it" + with(job.scheduler().releaseCommand) + "."}
	}
	return advice{schemas.Held, says, cmp.Or(hold.Try, "Mend what the reason names.") + job.thenRelease()}
}

func cancellation(job *Job) advice {
	when := job.after()
	if len(job.Attempts) == 0 && job.WallSeconds == schemas.FloatOf(0) {
		when = " before it started"
	}
	who, try := job.CancelledBy, ""
	switch isUID := schemas.LeadingNumber(who).String() == who; {
	case who == "":
		who = "; the logs do not say by whom"
	case who == job.UserName:
		who = " by its owner, " + who
	case who == "0", who == "root":
		who, try = " by root", "Ask the administrators why; the scheduler itself also cancels as root."
	case isUID:
		who, try = " by the user with uid "+who, "id -nu "+who+" on the cluster gives the name."
	default:
		who = " by " + who
	}
	says := "It was cancelled" + when + who + "."
	if hold := words.ExplainHold(job.HoldCode); hold.Try != "" {
		says, try = says+" It had been on hold ("+hold.Why+").", hold.Try
	}
	return advice{schemas.Cancelled, says, try}
}

func nodeFailure(job *Job) advice {
	node, try := "A node", "Submit it again; this is seldom the job's fault."
	if len(job.Attempts) > 0 {
		last := job.Attempts[len(job.Attempts)-1]
		if len(last.Hosts) == 1 {
			last.FailedHost = cmp.Or(last.FailedHost, last.Hosts[0])
		}
		node = cmp.Or(figure("The node ", last.FailedHost, ""), node)
	}
	return advice{schemas.NodeFail, node + " failed under it" + job.after() + ", and it was not requeued.",
		try + " If it happens twice, tell the administrators."}
}

// postScript speaks where a DAG node's POST script overrules its job.
func postScript(job *Job) advice {
	switch exit := job.PostExitCode; {
	case exit.Value() != 0 && job.State == schemas.Completed:
		return advice{"post_script", "The job completed, but its POST script failed, so DAGMan counts this try of the node as failed.",
			"Run the script by hand; the DAG's dagman.out file shows how it was called."}
	case exit == schemas.IntOf(0) && job.State != schemas.Completed:
		return advice{"post_script", "Its POST script succeeded, so DAGMan counts the node as done.", ""}
	default:
		return advice{}
	}
}
