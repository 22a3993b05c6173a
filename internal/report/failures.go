package report

import (
	"cmp"
	"fmt"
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

func (p *page) failureFinding() *finding {
	sum := p.sumOf(wentWrong)
	ofHours, ofJobs := ratio(sum.seconds.Value(), p.total.Usage().CoreSeconds), share(sum.jobs, p.jobs)
	if ofHours.Value() < minTroubleShare && ofJobs.Value() < minLargeShare {
		return p.hostFinding()
	}
	f := newFinding(sum.seconds.Value(), coreHours, bad)
	f.Says = fmt.Sprintf("%s of %s went wrong, with %s of the core hours.",
		words.Comma(sum.jobs), words.Count(p.jobs, "job"), percent(ofHours).Text)
	// Whose hours they are comes before any cause, or they would seem to be that cause's.
	whose := p.whose(wentWrong)
	if ofHours.Value() < minTroubleShare {
		whose = ""
		f.Figure, f.Unit = words.Comma(sum.jobs), words.Plural(sum.jobs, "job", "jobs")
		f.Says = fmt.Sprintf("%s of the jobs went wrong.", percent(ofJobs).Text)
	}
	causes := p.sortedCauses()
	cause := fmt.Sprintf(" The %s: %s.", words.Plural(len(causes), "cause", "costliest cause"), text(causes[0].String()).Text)
	f.Detail = strings.TrimSpace(whose + cause)
	byJobs := func(a, b query.Cause) int { return cmp.Compare(p.causes[a].jobs, p.causes[b].jobs) }
	if hosts := p.hostFinding(); hosts != nil {
		f.Detail += " " + hosts.Says
	} else if most := slices.MaxFunc(causes, byJobs); most != causes[0] {
		f.Detail += fmt.Sprintf(" The most frequent cause: %s.", text(most.String()).Text)
	}
	return f
}
