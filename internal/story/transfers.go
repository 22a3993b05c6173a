package story

import (
	"fmt"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// transfers is the time that some jobs took to move their files.
type transfers struct {
	inputSeconds, outputSeconds schemas.Float
	// wallSeconds is the run time of those jobs. It includes their output, but not their input.
	wallSeconds float64
}

func (t *transfers) add(job *schemas.Job) {
	if job.InputTransferSeconds.Valid() || job.OutputTransferSeconds.Valid() {
		t.inputSeconds, t.outputSeconds = t.inputSeconds.Add(job.InputTransferSeconds), t.outputSeconds.Add(job.OutputTransferSeconds)
		t.wallSeconds += job.WallSeconds.Value()
	}
}

func (t *transfers) seconds() float64 { return t.inputSeconds.Value() + t.outputSeconds.Value() }

// share is of all the time that the jobs held a host.
func (t *transfers) share() schemas.Float {
	return schemas.FloatOf(t.seconds() / (t.wallSeconds + t.inputSeconds.Value()))
}

// String is "" if no time is on record.
func (t *transfers) String() string {
	if t.seconds() == 0 {
		return ""
	}
	text := fmt.Sprintf("%s of the time on hosts: input %s, output %s",
		words.Percent(t.share()), words.Duration(t.inputSeconds), words.Duration(t.outputSeconds))
	if t.outputSeconds.Value() > 0 && t.wallSeconds > 0 {
		text += " (" + words.Percent(schemas.FloatOf(t.outputSeconds.Value()/t.wallSeconds)) + " of the run time)"
	}
	return text
}

func (t *transfers) advice() advice {
	const minSeconds, minShare = 300, 0.25
	if t.seconds() < minSeconds || t.share().Value() < minShare {
		return advice{}
	}
	mostly := "input"
	if t.outputSeconds.Value() > t.inputSeconds.Value() {
		mostly = "output"
	}
	return advice{"slow_transfers",
		fmt.Sprintf("Moving files, mostly %s, took %s of the time on hosts.", mostly, words.Percent(t.share())),
		"Do more work in each job, or move fewer and smaller files."}
}
