package story

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

var interruptionPhrases = map[string]string{
	schemas.Evicted:     "was evicted",
	schemas.Preempted:   "was preempted",
	schemas.Requeued:    "was requeued",
	schemas.Held:        "was put on hold",
	schemas.NodeFail:    "had a node fail",
	schemas.LostContact: "lost contact with its host",
	outputMissing:       "could not send back its output",
}

// outputMissing is lost contact that the job caused. Older HTCondor logs a missing output file as a fault of the shadow.
const outputMissing = "output_missing"

var unsentOutput = regexp.MustCompile(`(?i)starter at \S+ failed to send file.*error reading from`)

func interruptionOf(attempt *schemas.Attempt) string {
	if attempt.Outcome == schemas.LostContact && unsentOutput.MatchString(attempt.Reason) {
		return outputMissing
	}
	return attempt.Outcome
}

// A shorter loss is no reason to save a program's progress.
const minLossSeconds = 60

// interruptions speaks of the attempts whose work was lost.
func interruptions(job *fullJob) advice {
	var outcomes []string
	var evicted evictions
	checkpoint := " without a checkpoint"
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		evicted.add(attempt)
		if attempt.Lost.Value() {
			outcomes = append(outcomes, interruptionOf(attempt))
			if !attempt.Checkpointed.Valid() {
				checkpoint = " with no checkpoint on record"
			}
		}
	}
	finding := schemas.FindingRestartLoop
	if !job.has(finding) {
		finding = "interrupted"
		if len(outcomes) == 0 || len(outcomes) == 1 && job.isToldElsewhere(outcomes[0]) {
			return advice{}
		}
	}
	outcomes, counts := byFrequency(outcomes)
	clauses := make([]string, len(outcomes))
	for i, outcome := range outcomes {
		clauses[i] = cmp.Or(interruptionPhrases[outcome], "was interrupted") + " " + words.Times(counts[outcome])
	}
	says, isLarge := "It "+cmp.Or(english.WordSeries(clauses, "and"), "was interrupted"), true
	if lost := job.LostWallSeconds; lost.Valid() && lost.Value() < minLossSeconds {
		isLarge = false
	} else {
		says += checkpoint + figure(", and lost ", roughly(lost), " of work")
	}
	if limit := evicted.advice(job.scheduler()); limit.Says != "" {
		return advice{finding, says + ". " + limit.Says, limit.Try}
	}
	return advice{finding, says + ".", restartRemedy(job, outcomes, isLarge)}
}

// isToldElsewhere reports whether the advice on a job's ending, hold or limit covers its only interruption.
func (j *fullJob) isToldElsewhere(outcome string) bool {
	switch outcome {
	case j.State:
		return true
	case schemas.Held:
		return j.State == schemas.Cancelled || j.has(schemas.FindingOutOfMemory) || j.has(schemas.FindingOutOfTime)
	case schemas.Requeued:
		return j.Scheduler == schemas.Slurm && (j.State == schemas.Held || j.State == schemas.Cancelled) && j.hold().Try != ""
	default:
		return false
	}
}

// byFrequency returns each text once, the most frequent first.
func byFrequency(texts []string) (distinct []string, counts map[string]int64) {
	counts = map[string]int64{}
	for _, text := range texts {
		counts[text]++
		if counts[text] == 1 {
			distinct = append(distinct, text)
		}
	}
	slices.SortStableFunc(distinct, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	return distinct, counts
}

// roughly gives a long loss in whole days, which a reader takes in at once.
func roughly(seconds schemas.Float) string {
	if days := seconds.Value() / secondsPerDay; days >= 3 {
		return fmt.Sprintf("about %.0f days", days)
	}
	return words.LongDuration(seconds)
}

// restartRemedy answers the most frequent outcome, which is the first.
func restartRemedy(job *fullJob, outcomes []string, isLossLarge bool) string {
	saveProgress := ""
	if isLossLarge {
		saveProgress = job.scheduler().restartAdvice
	}
	switch cmp.Or(outcomes...) {
	case schemas.Held:
		return job.hold().Try
	case outputMissing:
		return "Check that the job makes each file of transfer_output_files, also when it fails."
	case schemas.NodeFail, schemas.LostContact:
		return "If this happens again, report the hosts to the administrators." + figure(" ", saveProgress, "")
	case schemas.Requeued:
		return "Find out what requeued it: a person, its own script or a rule on retries." + figure(" ", saveProgress, "")
	default:
		return saveProgress
	}
}

// evictions is how long some attempts ran before they were made to leave their hosts.
type evictions struct {
	// A host that ends a job can look like one that was lost, so these include lost contact.
	ranSeconds []float64
	// plain counts those that the log calls evictions.
	plain int
}

func (e *evictions) add(attempt *schemas.Attempt) {
	if !attempt.WallSeconds.Valid() || !query.IsEviction(attempt.Outcome) && attempt.Outcome != schemas.LostContact {
		return
	}
	e.ranSeconds = append(e.ranSeconds, attempt.WallSeconds.Value())
	if query.IsEviction(attempt.Outcome) {
		e.plain++
	}
}

// advice finds a limit on run time that nobody states: evictions after 24.1, 24.3 and 25 hours
// point to one of 24. Evictions for other causes come at any time, so a fifth may be earlier.
func (e *evictions) advice(s scheduler) advice {
	const maxSpread = 1.25
	slices.Sort(e.ranSeconds)
	count := len(e.ranSeconds)
	if count < 2 || 2*e.plain < count {
		return advice{}
	}
	for early := 0; early <= count/5; early++ {
		late := e.ranSeconds[early:]
		if late[0] < secondsPerHour || late[len(late)/2] > late[0]*maxSpread {
			continue
		}
		hours := words.Count(int64(math.Floor(late[0]/secondsPerHour)), "hour")
		noun := "eviction"
		if e.plain < count {
			noun = "interruption"
		}
		says, verdict := fmt.Sprintf("No %s came before %s", noun, hours), "is probably"
		if early > 0 {
			says = fmt.Sprintf("%d of %d %ss came only after %s", len(late), count, noun, hours)
		}
		if count == 2 {
			verdict = "may be"
		}
		return advice{"eviction_limit", fmt.Sprintf("%s, which %s a limit of the %s.", says, verdict, cmp.Or(s.systemLabel, "cluster")),
			fmt.Sprintf("Count on %s at a time. %s", hours, s.restartAdvice)}
	}
	return advice{}
}

func failedStarts(job *fullJob) advice {
	count := job.FailedStartCount.Value()
	if count == 0 {
		return advice{}
	}
	says := "It failed to start " + words.Times(count) + figure(", on ", failedStartHosts(job), "") + "."
	if !strings.Contains(job.Reason, job.failedStartReason) {
		says += " The last reason: " + job.failedStartReason
	}
	var try string
	switch hosts, _ := byFrequency(job.FailedStartHosts); {
	case len(job.Attempts) == 0 && (len(hosts) > 1 || job.State == schemas.Held || schemas.IsOver(job.State)):
		try = "Check what the job needs before it can run: its executable, input files, output folders and container image."
	case len(hosts) == 1 && count > 1:
		try = job.scheduler().avoidHost(hosts[0])
	case count > 1:
		try = "If this goes on, tell the administrators."
	}
	return advice{"failed_starts", says, try}
}

// failedStartHosts names each host once, the one with the most failed starts first.
func failedStartHosts(job *fullJob) string {
	hosts, counts := byFrequency(job.FailedStartHosts)
	for i, host := range hosts {
		if counts[host] > 1 && counts[host] < job.FailedStartCount.Value() {
			hosts[i] += " (" + words.Times(counts[host]) + ")"
		}
	}
	if len(hosts) > maxHosts {
		return fmt.Sprintf("%s and %d more", strings.Join(hosts[:maxHosts], ", "), len(hosts)-maxHosts)
	}
	return strings.Join(hosts, ", ")
}

func (s scheduler) avoidHost(host string) string { return reportAndAvoid(s.avoidHostOption, host) }

// reportAndAvoid gives the option only for a name that is safe to paste, and is no bare address.
func reportAndAvoid(option, name string) string {
	if option == "" || !plainName.MatchString(name) {
		return "Report it to the administrators."
	}
	return "Report it to the administrators, and avoid it with\n" + fmt.Sprintf(option, name)
}

var plainName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
