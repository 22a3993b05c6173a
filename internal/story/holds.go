package story

import (
	"cmp"
	"regexp"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// slurmHolds explains the reasons of held Slurm jobs, which have no hold code.
var slurmHolds = []struct {
	pattern *regexp.Regexp
	words.Hold
}{
	{regexp.MustCompile(`^JobHeldUser`), words.Hold{Why: "by its owner, or in such a way that its owner can release it"}},
	{regexp.MustCompile(`^JobHeldAdmin`), words.Hold{Why: "by an administrator", Try: "Ask the administrators why."}},
	{regexp.MustCompile(`^user.env.retrieval.failed`), words.Hold{
		Why: "Slurm could not load the user's environment on the node",
		Try: "Check that the login scripts neither fail nor wait for input, or submit it with --export=ALL.",
	}},
	{regexp.MustCompile(`(?i)^launch.failed|^JobHoldMaxRequeue|prolog`), words.Hold{
		Why: "Slurm could not start it on its node", Try: "Tell the administrators; this is seldom the job's fault.",
	}},
	{regexp.MustCompile(`^job.requeued.in.(held|special.exit).state`), words.Hold{Why: "it was requeued with a hold"}},
}

// hold explains the job's last hold, as far as that is known.
func (j *fullJob) hold() words.Hold {
	for _, known := range slurmHolds {
		if j.Scheduler == schemas.Slurm && known.pattern.MatchString(cmp.Or(j.holdReason, j.Reason)) {
			return known.Hold
		}
	}
	return words.ExplainHold(j.HoldCode)
}

func onHold(job *fullJob) advice {
	hold := job.hold()
	says := "It is on hold" + figure(" (", hold.Why, ")") + ", and will not run until it is released."
	switch {
	case hold.Try != "":
		return advice{schemas.Held, says, hold.Try + job.thenRelease()}
	case hold.Why == "" && job.Reason != "":
		return advice{schemas.Held, says, "Mend what its reason names." + job.thenRelease()}
	default:
		return advice{schemas.Held, says, "Release it" + with(job.scheduler().releaseCommand) + "."}
	}
}

// thenRelease is a sentence for a job that is on hold.
func (j *fullJob) thenRelease() string {
	if j.State != schemas.Held {
		return ""
	}
	return " Then release it" + with(j.scheduler().releaseCommand) + "."
}
