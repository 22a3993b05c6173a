package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// jobTable completes t with a row for each ranked job: who it is, then its figures.
func (f *figures) jobTable(t table, jobs ranking, figuresOf func(*rankedJob) []cell) table {
	t.Note = topOf(jobs.offered, t.Note)
	t.Headings, t.TextColumns = append([]string{"Job", "User", "Name", "State"}, t.Headings...), 4
	for _, job := range jobs.top {
		who := []cell{f.label(job.cluster, job.JobID), text(job.UserName), text(job.JobName), text(words.Label(job.State))}
		t.Rows = append(t.Rows, append(who, figuresOf(&job)...))
	}
	return t
}

func (f *figures) idleCoreTable() table {
	return f.jobTable(table{
		ID: "idle-cores", Title: "Most wasteful jobs: CPU", IfEmpty: "No job is known to have left its CPUs idle.",
		Note:     "Jobs without GPUs that ran for 10 minutes or more and used under a quarter of their CPU time.",
		Headings: []string{"CPUs", "Used", "Idle core hours"},
	}, f.idleCores, func(job *rankedJob) []cell {
		return []cell{text(words.Number(job.AllocCPUs)), percent(job.CPUEfficiency), hours(schemas.FloatOf(job.score))}
	})
}

func (f *figures) unusedMemoryTable() table {
	return f.jobTable(table{
		ID: "unused-memory", Title: "Most wasteful jobs: memory", IfEmpty: "No job is known to have asked for far too much memory.",
		Note:     "Jobs that ran for 10 minutes or more, used under a quarter of their memory and left 4 GiB or more unused.",
		Headings: []string{"Given", "Peak", "Unused GiB hours"},
	}, f.unusedMemory, func(job *rankedJob) []cell {
		return []cell{text(words.Bytes(memoryGiven(&job.Job))), text(words.Bytes(job.PeakMemoryBytes)), hours(schemas.FloatOf(job.score))}
	})
}

func (f *figures) loopTable() table {
	return f.jobTable(table{
		ID: "loops", Title: "Restart loops", IfEmpty: "No job lost three or more attempts.",
		Note:     "Jobs interrupted three or more times with no checkpoint on record.",
		Headings: []string{"Attempts", "Run time lost"},
	}, f.loops, func(job *rankedJob) []cell {
		return []cell{count(job.AttemptCount.Value()), duration(job.LostWallSeconds)}
	})
}

func (f *figures) outOfTimeTable() table {
	return f.jobTable(table{
		ID: "out-of-time", Title: "Jobs that ran out of time", IfEmpty: "No job is known to have been stopped at a time limit.",
		Note:     "Jobs that were stopped at a time limit, the largest first. What they had not saved is gone.",
		Headings: []string{"Limit", "Run time", "Core hours"},
	}, f.outOfTime, func(job *rankedJob) []cell {
		return []cell{duration(job.TimeLimitSeconds), duration(job.WallSeconds), hours(job.CoreSeconds)}
	})
}

func (f *figures) outcomeChart() *barChart {
	c := &barChart{Title: "Outcomes", Note: "Jobs by their last known state."}
	for _, state := range slices.SortedFunc(maps.Keys(f.states), func(a, b string) int {
		return cmp.Or(cmp.Compare(f.states[b], f.states[a]), cmp.Compare(a, b))
	}) {
		c.add(words.Label(state), f.states[state])
	}
	return c
}

func (f *figures) causeTable() table {
	causes := f.causes.List()
	t := table{
		ID: "causes", Title: "Why jobs went wrong", IfEmpty: "No job failed, was stopped at a limit, or is held.",
		Note:     topOf(int64(len(causes)), "Jobs that failed, were stopped or are held. The share is that of all jobs."),
		Headings: []string{"Cause", "Jobs", "Share"}, TextColumns: 1,
	}
	if !f.NoNames {
		t.Headings = append(t.Headings, "Such as")
	}
	for _, group := range causes[:min(len(causes), rankedRows)] {
		row := []cell{text(group.String()), count(group.Jobs), percent(share(group.Jobs, f.jobCount)), text(group.ExampleJobID)}
		t.Rows = append(t.Rows, row[:len(t.Headings)])
	}
	return t
}

func (f *figures) holdTable() table {
	codes := slices.SortedFunc(maps.Keys(f.holds), func(a, b schemas.Int) int {
		return cmp.Or(cmp.Compare(f.holds[b].jobs, f.holds[a].jobs), cmp.Compare(a.String(), b.String()))
	})
	t := table{
		ID: "holds", Title: "Why jobs were held",
		Note:     topOf(int64(len(codes)), "Jobs by their last hold, also if they were released."),
		Headings: []string{"Cause", "Hold code", "Jobs", "Holds", "Time on hold"}, TextColumns: 1,
	}
	for _, code := range codes[:min(len(codes), rankedRows)] {
		held := f.holds[code]
		t.Rows = append(t.Rows, []cell{
			text(words.ExplainHold(code).Why), text(words.Number(code)),
			count(held.jobs), count(held.times), duration(held.seconds.Value()),
		})
	}
	return t
}
