package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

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

func (p *page) lostWorkFinding() *finding {
	lost := p.total.Usage().LostCoreSeconds
	share := ratio(lost, p.total.Usage().CoreSeconds)
	if share.Value() < minTroubleShare {
		return p.loopFinding()
	}
	f := newFinding(lost, coreHours, bad)
	f.Says = fmt.Sprintf("%s of the core hours were lost to interruptions.", percent(share).Text)
	f.Detail = "The work had to be done again." + p.whose(lostWork)
	if loop := p.loopFinding(); loop != nil {
		f.Detail = loop.Says + " " + loop.Detail
	}
	return f
}

// loopFinding also serves logs that state no CPUs, and so no core hours.
func (p *page) loopFinding() *finding {
	if p.loops.jobs == 0 {
		return nil
	}
	worst := p.loops.worst[0]
	f := &finding{Figure: words.Comma(p.loops.jobs), Unit: words.Plural(p.loops.jobs, "job", "jobs"), Colour: bad}
	f.Says = fmt.Sprintf("%s kept restarting with no checkpoint.", words.Count(p.loops.jobs, "job"))
	if !p.NoNames {
		f.Detail = fmt.Sprintf("Job %s lost %s in %s.", p.label(worst.id).Text,
			words.LongDuration(worst.lostSeconds), words.Count(worst.attempts, "attempt"))
	}
	return f
}
