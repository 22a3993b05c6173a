package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/terminal"
	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/schemas"
)

// table is a section of the page. Its first TextColumns hold names, the rest figures.
type table struct {
	ID, Title, Note string
	// IfEmpty is said in place of a table without rows.
	IfEmpty     string
	Headings    []string
	TextColumns int
	Rows        [][]cell
}

// cell is a value as people read it and, if it is a known figure, in full.
type cell struct {
	Text  string
	Exact schemas.Float
}

func text(value string) cell { return cell{Text: cmp.Or(terminal.Printable(value), words.Unknown)} }

func count(n int64) cell { return cell{words.Number(schemas.IntOf(n)), schemas.FloatOf(float64(n))} }

func hours(seconds schemas.Float) cell {
	return cell{words.Hours(seconds), query.Scaled(seconds, 1.0/3600)}
}

func duration(seconds schemas.Float) cell { return cell{words.Duration(seconds), seconds} }

func percent(ratio schemas.Float) cell { return cell{words.Percent(ratio), ratio} }

// label names the cluster only where there is more than one.
func (f *figures) label(cluster, name string) cell {
	if len(f.coverage) > 1 {
		return text(cmp.Or(name, words.Unknown) + " (" + cluster + ")")
	}
	return text(name)
}

// topOf adds to a note how much of a long list is shown.
func topOf(all int64, note string) string {
	if all <= rankedRows {
		return note
	}
	return fmt.Sprintf("The first %d of %s. %s", rankedRows, count(all).Text, note)
}

func (f *figures) userTable() table {
	users := slices.SortedFunc(maps.Keys(f.byUser), func(a, b named) int {
		return cmp.Or(cmp.Compare(f.byUser[b].CoreSeconds.Value(), f.byUser[a].CoreSeconds.Value()), a.compare(b))
	})
	t := table{
		ID: "users", Title: "Largest users", IfEmpty: "No job ran in this period.",
		Note:     topOf(int64(len(users)), "Hours within the period."),
		Headings: []string{"User", "Core hours", "Share", "GPU hours", "Node hours", "Billing hours", "Lost core hours"}, TextColumns: 1,
	}
	for _, user := range users[:min(len(users), rankedRows)] {
		used := f.byUser[user]
		t.Rows = append(t.Rows, []cell{f.label(user.cluster, cmp.Or(user.name, "not in the logs")), hours(used.CoreSeconds),
			percent(ratio(used.CoreSeconds, f.total.CoreSeconds)), hours(used.GPUSeconds), hours(used.NodeSeconds),
			hours(used.BillingSeconds), hours(used.LostCoreSeconds)})
	}
	return t
}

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

// waitTable needs each queue's waits sorted.
func (f *figures) waitTable() table {
	queues := slices.SortedFunc(maps.Keys(f.waits), func(a, b named) int {
		return cmp.Or(cmp.Compare(len(*f.waits[b]), len(*f.waits[a])), a.compare(b))
	})
	t := table{
		ID: "waits", Title: "Waits by partition", IfEmpty: "No job with a known wait started in this period.",
		Note:     topOf(int64(len(queues)), "From submission to the first start, for jobs that started in the period."),
		Headings: []string{"Partition", "Jobs", "Median", "90% within", "99% within", "Longest"}, TextColumns: 1,
	}
	for _, queue := range queues[:min(len(queues), rankedRows)] {
		row := []cell{f.label(queue.cluster, queue.name), count(int64(len(*f.waits[queue])))}
		for _, rank := range []int{50, 90, 99, 100} {
			row = append(row, duration(query.Percentile(*f.waits[queue], rank)))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (f *figures) dayTable() table {
	t := table{ID: "days", Headings: []string{"Day", "Core hours", "GPU hours", "Node hours", "Billing hours", "Lost core hours"}, TextColumns: 1}
	for _, d := range slices.Sorted(maps.Keys(f.byDay)) {
		used := f.byDay[d]
		t.Rows = append(t.Rows, []cell{text(d.Date().Format(time.DateOnly)),
			hours(used.CoreSeconds), hours(used.GPUSeconds), hours(used.NodeSeconds), hours(used.BillingSeconds), hours(used.LostCoreSeconds)})
	}
	return t
}

func (f *figures) coverageTable() table {
	t := table{
		ID: "coverage", Title: "How complete the data is", Note: f.shortfalls(), TextColumns: 2,
		Headings: []string{"Cluster", "Last event", "Days without events", "Failed files", "Rejected records", "Files with a guessed year"},
	}
	for _, c := range f.coverage {
		last := ""
		if c.lastEvent.Valid() {
			last = c.lastEvent.Value().In(f.period.Zone).Format(minuteLayout)
		}
		t.Rows = append(t.Rows, []cell{text(c.cluster), text(last),
			count(f.period.Days() - int64(len(c.daysWithEvents))), count(c.failedFiles), count(c.rejected), count(c.guessedYears)})
	}
	return t
}

// shortfalls says in what ways the totals may be too low.
func (f *figures) shortfalls() string {
	var sentences []string
	say := func(jobs int64, format string) {
		if jobs > 0 {
			sentences = append(sentences, fmt.Sprintf(format, words.Count(jobs, "job")))
		}
	}
	say(f.openJobs, "The logs show no end for %s; hours count up to the last event.")
	say(f.jobsMissingAttempts, "Some attempts of %s are not in the logs.")
	say(f.jobsWithoutCoreHours, "The core hours of %s are unknown, and so not in the totals.")
	return cmp.Or(strings.Join(sentences, " "), "Every job has ended, has known core hours, and is not known to lack an attempt.")
}
