package story

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

const (
	maxTableRows = 24
	maxHosts     = 2
	barColumns   = 12
)

func (p *page) timeline(job *fullJob) {
	if len(job.Attempts) == 0 {
		p.line(cell{text: "  The logs show no start."})
		return
	}
	var longest float64
	for _, attempt := range job.Attempts {
		longest = max(longest, attempt.WallSeconds.Value())
	}
	rows := [][]cell{inked(dim, "#", "Started", "Ran", "", "Host", "Outcome")}
	for _, attempt := range job.Attempts {
		colour := stateInk(attempt.Outcome)
		rows = append(rows, []cell{
			{text: attempt.Attempt.String()},
			{text: p.when(attempt.StartTime)},
			{text: words.Duration(attempt.WallSeconds)},
			{bar(attempt.WallSeconds.Value(), longest), colour},
			{text: hostList(attempt.Hosts)},
			{outcome(&attempt), colour},
		})
	}
	hidden := len(job.Attempts) - maxTableRows
	if hidden <= 0 || p.All {
		p.table(rows)
		p.reasons(job, job.Attempts)
		return
	}
	first, last := rows[:1+maxTableRows/2], rows[len(rows)-maxTableRows/2:]
	p.table(slices.Concat(first, [][]cell{inked(dim, "…")}, last))
	p.line(cell{fmt.Sprintf("  --all shows the %s in between.", words.Count(int64(hidden), "attempt")), dim})
	p.reasons(job, slices.Concat(job.Attempts[:maxTableRows/2], job.Attempts[len(job.Attempts)-maxTableRows/2:]))
}

// reasons gives each reason for an interruption once, with the attempts that had it.
// The job's own reason stands among its facts, and that of a hold in the advice on its cancellation.
func (p *page) reasons(job *fullJob, attempts []schemas.Attempt) {
	var reasons []string
	numbers := map[string][]string{}
	for _, attempt := range attempts {
		reason := attempt.Reason
		if reason == "" || reason == job.Reason || reason == job.holdBeforeCancellation() || interruptionPhrases[attempt.Outcome] == "" {
			continue
		}
		if numbers[reason] == nil {
			reasons = append(reasons, reason)
		}
		numbers[reason] = append(numbers[reason], attempt.Attempt.String())
	}
	if len(reasons) > 0 {
		p.line()
	}
	for _, reason := range reasons {
		p.prose("  # ", cell{text: strings.Join(numbers[reason], ", ") + ": " + reason})
	}
}

func bar(seconds, longest float64) string {
	if seconds <= 0 {
		return ""
	}
	return strings.Repeat("■", int(math.Ceil(seconds/longest*barColumns)))
}

func hostList(hosts []string) string {
	if len(hosts) > maxHosts {
		return fmt.Sprintf("%s and %d more", hosts[0], len(hosts)-1)
	}
	return cmp.Or(strings.Join(hosts, ","), words.Unknown)
}

func outcome(attempt *schemas.Attempt) string {
	text := words.Ending(attempt.Outcome, attempt.ExitCode, attempt.ExitSignal)
	if !slices.Equal(attempt.Hosts, []string{attempt.FailedHost}) {
		text += figure(" (", attempt.FailedHost, ")")
	}
	switch {
	case attempt.LostSeconds.Value() > 0 && attempt.LostSeconds.Value() < attempt.WallSeconds.Value():
		text += ", lost " + words.Duration(attempt.LostSeconds) + " since its checkpoint"
	case attempt.Checkpointed.Value():
		text += ", checkpointed"
	case attempt.Lost.Value() && attempt.Checkpointed.Valid():
		text += ", no checkpoint"
	}
	return text
}
