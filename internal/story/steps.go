package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// steps is what the records of a job's steps show.
type steps struct {
	// firstFailed is like "2 (check) failed, exit code 7", or empty.
	firstFailed string
	// failedIDs holds each step of the last attempt that failed.
	failedIDs      []string
	ranOutOfMemory bool

	// A job's peak memory is that of its largest step. So it is too low if steps ran side by
	// side, or if a step states only its largest task.
	hidesMemory                     bool
	scriptBytes, largestOfRestBytes int64
	// lastID is the step that has ended last, at lastEnd.
	lastID  string
	lastEnd schemas.Time
}

// More failed steps than this are not counted.
const maxFailedSteps = 100

func (j *fullJob) addStep(event *schemas.Event) {
	s := &j.steps
	usedBytes := cmp.Or(event.MemoryBytes.Value(), event.MaxRSSBytes.Value()*max(event.TaskCount.Value(), 1))
	switch event.StepID {
	case "extern":
		return
	case "batch", "interactive":
		s.scriptBytes = max(s.scriptBytes, usedBytes)
		return
	}
	s.largestOfRestBytes = max(s.largestOfRestBytes, usedBytes)
	lacksTaskCount := event.MaxRSSBytes.Valid() && !event.MemoryBytes.Valid() && !event.TaskCount.Valid() &&
		cmp.Or(event.AllocCPUs, j.AllocCPUs).Value() != 1
	overlapsLast := event.StepID != s.lastID && s.lastEnd.SecondsSince(event.StartTime).Value() > sameMomentSeconds
	s.hidesMemory = s.hidesMemory || lacksTaskCount || overlapsLast
	if s.lastEnd.Max(event.EndTime) != s.lastEnd {
		s.lastID, s.lastEnd = strings.Clone(event.StepID), event.EndTime
	}

	if !j.isFailedStep(event) || slices.Contains(s.failedIDs, event.StepID) || len(s.failedIDs) == maxFailedSteps {
		return
	}
	s.failedIDs = append(s.failedIDs, strings.Clone(event.StepID))
	s.ranOutOfMemory = s.ranOutOfMemory || event.State == schemas.OutOfMemory
	if s.firstFailed == "" {
		how := words.Ending(schemas.Failed, event.ExitCode, event.ExitSignal)
		if event.State == schemas.OutOfMemory {
			how = "ran out of memory"
		}
		s.firstFailed = event.StepID + figure(" (", event.JobName, ")") + " " + how
	}
}

// isFailedStep leaves out the steps of earlier attempts, and those that went down with their job.
func (j *fullJob) isFailedStep(event *schemas.Event) bool {
	// Slurm calls a step cancelled also when a signal such as SIGSEGV ends it.
	const sigInt, sigKill, sigTerm = 2, 9, 15
	hasCrashed := event.State == schemas.Cancelled && !slices.Contains([]int64{0, sigInt, sigKill, sigTerm}, event.ExitSignal.Value())
	if event.State != schemas.Failed && event.State != schemas.OutOfMemory && !hasCrashed {
		return false
	}
	last := j.lastAttempt()
	if last.StartTime.SecondsSince(event.StartTime).Value() > j.zoneSlackSeconds()+sameMomentSeconds {
		return false
	}
	const graceSeconds = 60
	wasStopped := !slices.Contains([]string{schemas.Running, schemas.Completed, schemas.Failed, schemas.OutOfMemory}, j.State)
	return !wasStopped || last.EndTime.SecondsSince(event.EndTime).Value() > graceSeconds
}

// mayHideMemory reports whether the job may have used much more than its largest step. The
// script runs beside all other steps, but mostly takes little.
func (s *steps) mayHideMemory() bool {
	const negligibleShare = 0.1
	smaller, larger := min(s.scriptBytes, s.largestOfRestBytes), max(s.scriptBytes, s.largestOfRestBytes)
	return s.hidesMemory || float64(smaller) > negligibleShare*float64(larger)
}

const stepAdvice = "Read its error output. A script goes on after a failed step, unless it checks the exit code or has set -e."

func failedStep(job *fullJob) advice {
	s := &job.steps
	if s.firstFailed == "" {
		return advice{}
	}
	says, try := "Its step "+s.firstFailed+".", ""
	if job.State == schemas.Completed {
		says, try = "It completed, but its step "+s.firstFailed+".", stepAdvice
	}
	if s.ranOutOfMemory && job.State != schemas.OutOfMemory {
		try = job.askForMemory() + "."
	}
	switch count := int64(len(s.failedIDs)); {
	case count == maxFailedSteps:
		says += fmt.Sprintf(" In all, at least %d steps failed.", count)
	case count > 1:
		says += fmt.Sprintf(" In all, %d steps failed.", count)
	}
	return advice{"failed_step", says, try}
}
