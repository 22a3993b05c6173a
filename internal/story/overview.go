package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/schemas"
)

// overview sums up an array, or an HTCondor cluster, with a line for each job.
func (p *page) overview(jobs []*Job) {
	states := map[string]int64{}
	var core, billing, lostWall schemas.Float
	var inDoubt, failedStarts int64
	for _, job := range jobs {
		states[job.State]++
		core, lostWall = core.Add(job.CoreSeconds), lostWall.Add(job.LostWallSeconds)
		billing = billing.Add(job.BillingSeconds)
		failedStarts += job.FailedStartCount.Value()
		if len(job.Doubts) > 0 {
			inDoubt++
		}
	}
	p.line(cell{words.Count(int64(len(jobs)), "job") + ": ", bold}, cell{text: tally(states)})
	p.line()
	var totals labelled
	totals.add("Core hours", words.Hours(core))
	totals.add("Billing hours", words.Hours(billing))
	totals.add("Run time lost", words.Duration(lostWall))
	if failedStarts > 0 {
		totals.add("Failed starts", words.Number(schemas.IntOf(failedStarts)))
	}
	if inDoubt > 0 {
		totals.add("In doubt", words.Count(inDoubt, "job"))
	}
	totals.add("Time zone", p.Zone.String())
	p.table(totals)
	p.line()

	listed := slices.Clone(jobs)
	hint := "Give one job's id for its story, or --all for every story."
	if len(listed) > maxTableRows {
		slices.SortStableFunc(listed, func(a, b *Job) int { return cmp.Compare(trouble(b), trouble(a)) })
		listed = listed[:maxTableRows]
		hint = fmt.Sprintf("These are %d, with trouble first. %s", maxTableRows, hint)
	}
	rows := [][]cell{inked(dim, "Job", "Cluster", "Submitted", "Attempts", "Ran", "State", "Findings", "Doubts")}
	for _, job := range listed {
		rows = append(rows, append(
			inked(plain, job.JobID, job.Cluster, p.when(job.SubmitTime), job.AttemptCount.String(), words.Duration(job.WallSeconds)),
			cell{ending(job.State, job.ExitCode, job.ExitSignal), stateInk(job.State)},
			cell{strings.Join(job.Findings, " "), yellow}, cell{strings.Join(job.Doubts, " "), yellow}))
	}
	p.table(rows)
	p.line()
	p.prose("  ", cell{hint, dim})
}

func tally(states map[string]int64) string {
	names := slices.SortedFunc(maps.Keys(states), func(a, b string) int {
		return cmp.Or(cmp.Compare(states[b], states[a]), cmp.Compare(a, b))
	})
	for i, name := range names {
		names[i] = words.Number(schemas.IntOf(states[name])) + " " + words.Label(name)
	}
	return strings.Join(names, ", ")
}

// trouble ranks how much a job needs a look.
func trouble(job *Job) int {
	switch {
	case stateInk(job.State) == red, job.State == schemas.Held:
		return 3
	case len(job.Findings) > 0, len(job.Doubts) > 0:
		return 2
	case job.State != schemas.Completed:
		return 1
	default:
		return 0
	}
}
