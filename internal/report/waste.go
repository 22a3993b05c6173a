package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// trouble is a way in which hours are thrown away. One hour can be in several.
type trouble int

// These count core seconds, but for idleGPUs and for unusedMemory, which counts GiB seconds.
const (
	wentWrong trouble = iota
	lostWork
	idleCores
	idleGPUs
	unusedMemory
	troubleCount
)

// A job that used less of its GPU time wastes it. The finding low_cpu_use has the same limit.
const lowGPUEfficiency = 0.25

// troubles is what one user's jobs threw away within the period.
type troubles [troubleCount]jobSum

func (t *troubles) merge(part *troubles) {
	for kind := range t {
		t[kind].merge(&part[kind])
	}
}

func (f *jobFigures) addTroubles(job *query.Job, used query.Usage) {
	cause := query.CauseOf(&job.Job)
	hasIdleGPUs := job.GPUEfficiency.Valid() && job.GPUEfficiency.Value() < lowGPUEfficiency
	if !cause.WentWrong() && !hasIdleGPUs && len(job.Findings) == 0 && job.LostWallSeconds.Value() == 0 {
		return
	}
	user := entry(f.users, named{job.Cluster, job.UserName})
	add := func(kind trouble, seconds schemas.Float) {
		if seconds.Value() > 0 {
			user[kind].add(job, seconds)
		}
	}
	if cause.WentWrong() {
		user[wentWrong].add(job, used.CoreSeconds)
		entry(f.causes, cause).add(job, used.CoreSeconds)
	}
	add(lostWork, used.LostCoreSeconds)
	if hasIdleGPUs {
		add(idleGPUs, query.Scaled(used.GPUSeconds, 1-job.GPUEfficiency.Value()))
	}
	for _, finding := range job.Findings {
		switch finding {
		case schemas.FindingLowCPUUse:
			inPeriod := ratio(used.CoreSeconds, job.CoreSeconds).Value()
			add(idleCores, query.Scaled(measuredCoreSeconds(job), inPeriod*(1-job.CPUEfficiency.Value())))
		case schemas.FindingMemoryOverrequest:
			add(unusedMemory, query.Scaled(used.WallSeconds, unusedGiB(&job.Job)))
		case schemas.FindingRestartLoop:
			f.loops.add(job)
		}
	}
}

func unusedGiB(job *schemas.Job) float64 {
	const gibibyte = 1 << 30
	givenBytes := cmp.Or(job.AllocMemoryBytes.Value(), job.RequestMemoryBytes.Value())
	return float64(givenBytes-job.PeakMemoryBytes.Value()) / gibibyte
}

// usersBy returns those who have any of some troubles, the one with the most of the first in front.
func (f *jobFigures) usersBy(kinds ...trouble) []named {
	users := slices.DeleteFunc(slices.Collect(maps.Keys(f.users)), func(user named) bool {
		return !slices.ContainsFunc(kinds, func(kind trouble) bool { return f.users[user][kind].jobs > 0 })
	})
	slices.SortFunc(users, func(a, b named) int {
		for _, kind := range kinds {
			if order := f.users[b][kind].compare(&f.users[a][kind]); order != 0 {
				return order
			}
		}
		return a.compare(b)
	})
	return users
}

func (s *jobSum) compare(other *jobSum) int {
	return cmp.Or(cmp.Compare(s.seconds.Value().Value(), other.seconds.Value().Value()), cmp.Compare(s.jobs, other.jobs))
}

// sumOf adds up one trouble of all users.
func (f *jobFigures) sumOf(kind trouble) *jobSum {
	sum := new(jobSum)
	for _, user := range f.usersBy(kind) {
		sum.merge(&f.users[user][kind])
	}
	return sum
}

func (p *page) wasteTable() *table {
	kinds := []trouble{idleCores, idleGPUs, unusedMemory}
	users := p.usersBy(kinds...)
	if p.NoNames {
		return nil
	}
	t := &table{
		ID: "waste", Title: "Waste by user", names: 1,
		Note:     topOf(len(users), "From jobs that used under a quarter of the CPU time, GPU time or memory that they held."),
		headings: []string{"User", "Idle core hours", "Idle GPU hours", "Unused GiB hours", "Largest job"},
	}
	for _, user := range users[:min(len(users), rankedRows)] {
		row, largest := []cell{p.label(user)}, named{}
		for _, kind := range kinds {
			sum := &p.users[user][kind]
			row = append(row, hours(schemas.FloatOf(sum.seconds.Value().Value())))
			largest = cmp.Or(largest, sum.largest)
		}
		t.rows = append(t.rows, append(row, text(largest.name)))
	}
	return t
}

func (p *page) efficiencyCharts() []*barChart {
	return []*barChart{
		p.cpuUse.chart("CPU efficiency", "CPU time used"),
		p.memoryUse.chart("Memory efficiency", "memory used"),
		p.gpuUse.chart("GPU efficiency", "GPU time used"),
		p.peakGPUUse.chart("Peak GPU use", "the GPUs busy at their peak"),
	}
}

func (p *page) idleFinding(kind trouble, m measure, what string) *finding {
	sum := p.sumOf(kind)
	share := ratio(sum.seconds.Value(), m.seconds(p.total.Usage()))
	if share.Value() < minTroubleShare {
		return nil
	}
	f := newFinding(sum.seconds.Value(), m, bad)
	f.Says = fmt.Sprintf("%s of the %s were held but idle.", percent(share).Text, m.name)
	f.Detail = fmt.Sprintf("%s used under a quarter of %s %s.", words.Count(sum.jobs, "job"), words.Plural(sum.jobs, "its", "their"), what)
	f.Detail += p.whose(kind)
	return f
}

// whose names the one job with a trouble, or the user with most of its hours, if one has a third.
func (p *page) whose(kind trouble) string {
	users, all := p.usersBy(kind), p.sumOf(kind)
	if p.NoNames || len(users) == 0 {
		return ""
	}
	if all.jobs == 1 {
		return fmt.Sprintf(" That is job %s.", p.label(all.largest).Text)
	}
	name, own := p.label(users[0]).Text, &p.users[users[0]][kind]
	switch ofHours := ratio(own.seconds.Value(), all.seconds.Value()); {
	case users[0].name == "" || len(p.measure.largestFirst(p.byUser)) < 2:
		return ""
	case len(users) == 1:
		return fmt.Sprintf(" All belong to %s.", name)
	case ofHours.Value() < 1.0/3:
		return ""
	case own.jobs == 1:
		return fmt.Sprintf(" Job %s of %s has %s of these hours.", text(own.largest.name).Text, name, percent(ofHours).Text)
	default:
		return fmt.Sprintf(" User %s has %s of these hours, in %s.", name, percent(ofHours).Text, words.Count(own.jobs, "job"))
	}
}
