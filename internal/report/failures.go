package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

func (p *page) outcomeChart() *barChart {
	c := &barChart{Title: "Outcomes", Note: "Jobs by their last known state."}
	for _, state := range slices.SortedFunc(maps.Keys(p.states), func(a, b string) int {
		return cmp.Or(cmp.Compare(*p.states[b], *p.states[a]), cmp.Compare(a, b))
	}) {
		colour := neutral
		switch {
		case state == schemas.Completed:
			colour = plain
		case query.Cause{State: state}.WentWrong():
			colour = bad
		}
		c.add(words.Label(state), *p.states[state], colour)
	}
	return c
}

// sortedCauses puts the costliest first.
func (f *jobFigures) sortedCauses() []query.Cause {
	return slices.SortedFunc(maps.Keys(f.causes), func(a, b query.Cause) int {
		return cmp.Or(f.causes[b].compare(f.causes[a]), cmp.Compare(a.String(), b.String()))
	})
}

func (p *page) causeTable() *table {
	causes := p.sortedCauses()
	t := &table{
		ID: "causes", Title: "Why jobs went wrong", names: 1,
		Note:     topOf(len(causes), "Jobs that failed, were stopped or are held."),
		headings: []string{"Cause", "Core hours", "Jobs", "Of all jobs", "Largest job"},
	}
	for _, cause := range causes[:min(len(causes), rankedRows)] {
		sum, largest := p.causes[cause], text("")
		if !p.NoNames {
			largest = p.label(sum.largest)
		}
		t.rows = append(t.rows, []cell{text(cause.String()), hours(sum.seconds.Value()), count(sum.jobs), percent(share(sum.jobs, p.jobs)), largest})
	}
	return t
}

// holds is the jobs whose last hold had one code.
type holds struct {
	jobs, times int64
	seconds     query.Total
}

func (h *holds) merge(part *holds) {
	h.jobs += part.jobs
	h.times += part.times
	h.seconds.Merge(part.seconds)
}

func (f *jobFigures) addHolds(job *schemas.Job) {
	if job.HoldCount.Value() > 0 {
		one := holds{jobs: 1, times: job.HoldCount.Value()}
		one.seconds.Add(job.HeldSeconds)
		entry(f.holds, job.HoldCode).merge(&one)
	}
}

func (p *page) holdTable() *table {
	codes := slices.SortedFunc(maps.Keys(p.holds), func(a, b schemas.Int) int {
		return cmp.Or(cmp.Compare(p.holds[b].jobs, p.holds[a].jobs), cmp.Compare(a.String(), b.String()))
	})
	t := &table{
		ID: "holds", Title: "Why jobs were held", names: 1,
		Note:     topOf(len(codes), "Jobs by their last hold, also if they were released."),
		headings: []string{"Cause", "Hold code", "Jobs", "Holds", "Time on hold"},
	}
	for _, code := range codes[:min(len(codes), rankedRows)] {
		held := p.holds[code]
		t.rows = append(t.rows, []cell{
			text(words.ExplainHold(code).Why), text(words.Number(code)), count(held.jobs), count(held.times), duration(held.seconds.Value()),
		})
	}
	return t
}

// loops counts the jobs that keep restarting, and keeps those that lost most.
type loops struct {
	jobs  int
	worst []loop
}

type loop struct {
	id          named
	user, state string
	attempts    int64
	lostSeconds schemas.Float
}

func (l *loops) add(job *query.Job) {
	l.merge(&loops{1, []loop{{
		id:   named{job.Cluster, strings.Clone(job.JobID)},
		user: strings.Clone(job.UserName), state: strings.Clone(job.State),
		attempts: job.AttemptCount.Value(), lostSeconds: job.LostWallSeconds,
	}}})
}

func (l *loops) merge(part *loops) {
	l.jobs += part.jobs
	l.worst = append(l.worst, part.worst...)
	slices.SortStableFunc(l.worst, func(a, b loop) int { return cmp.Compare(b.lostSeconds.Value(), a.lostSeconds.Value()) })
	l.worst = l.worst[:min(len(l.worst), rankedRows)]
}

func (p *page) loopTable() *table {
	if p.NoNames {
		return nil
	}
	t := &table{
		ID: "loops", Title: "Restart loops", names: 3,
		Note:     topOf(p.loops.jobs, "Jobs interrupted three or more times with no checkpoint on record, over their whole lives."),
		headings: []string{"Job", "User", "State", "Attempts", "Run time lost"},
	}
	for _, job := range p.loops.worst {
		t.rows = append(t.rows, []cell{
			p.label(job.id), text(job.user), text(words.Label(job.state)), count(job.attempts), duration(job.lostSeconds),
		})
	}
	return t
}
