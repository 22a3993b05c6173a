package report

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/joblake/joblake/internal/caveat"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

// figures is all that a report says of one period.
type figures struct {
	Request
	*jobFigures

	summary *usage.Summary
	total   *usage.Sum
	// The values of these are a day; the request's By; a GPU type; a cluster and a user; a month and a user.
	byDay, byName, byGPUType, byUser, byMonthAndUser []usage.Group

	// coverage has an entry for each cluster, in order.
	coverage []*coverage
	caveats  []caveat.Caveat
	// logins holds those of the whole lake in lower case, with NoNames.
	logins map[string]bool
}

// tally is what some jobs add up to.
type tally struct {
	usage *usage.Tally
	jobs  *jobFigures
}

func (t tally) merge(part tally) {
	t.usage.Merge(part.usage)
	t.jobs.merge(part.jobs)
}

// readFigures reads the jobs of a period once, with their attempts.
func readFigures(ctx context.Context, r Request) (*figures, error) {
	// Hours count where the conditions hold for an attempt, and all else where they do for its job.
	wholeJobs, err := r.JobFilter()
	if err != nil {
		return nil, err
	}
	plan, err := usage.NewPlan(r.Question, r.Site,
		nil, []string{"day"}, []string{r.By}, []string{"gpu_type"}, []string{"cluster", "user_name"}, []string{"month", "user_name"})
	if err != nil {
		return nil, err
	}
	all := tally{plan.NewTally(), newJobFigures()}
	err = query.JobScan[tally]{
		Detail: query.WithUsage, Fields: append(plan.Fields(), wholeJobs.Fields...),
		Columns: jobColumns, AttemptColumns: append(plan.AttemptColumns(), attemptColumns...),
		Read: func(jobs iter.Seq[*query.Job]) tally {
			part := tally{plan.NewTally(), newJobFigures()}
			for job := range jobs {
				part.usage.Add(job)
				if wholeJobs.KeepsJob(job) {
					part.jobs.add(job, r.Period)
				}
			}
			return part
		},
		Collect: all.merge,
	}.Run(ctx, r.Question)
	if err != nil {
		return nil, err
	}
	f := newFigures(r, all)
	if f.jobCount == 0 {
		return f, nil
	}
	return f, f.readEvents(ctx)
}

func newFigures(r Request, all tally) *figures {
	summary := all.usage.Finish(r.Now)
	groups := summary.Groupings
	f := &figures{
		Request: r, jobFigures: all.jobs, summary: summary, total: new(usage.Sum),
		byDay: groups[1], byName: groups[2], byGPUType: groups[3], byUser: groups[4], byMonthAndUser: groups[5],
	}
	if len(groups[0]) > 0 {
		f.total = groups[0][0].Sum
	}
	return f
}

// named is a queue. Names mean nothing across clusters.
type named struct{ cluster, name string }

func (n named) compare(other named) int {
	return cmp.Or(cmp.Compare(n.cluster, other.cluster), cmp.Compare(n.name, other.name))
}

// entry returns the value under key, adding it if need be. The name is copied,
// since it would otherwise keep thousands of rows in memory.
func entry[V any](values map[named]*V, key named) *V {
	value := values[key]
	if value == nil {
		value = new(V)
		values[named{key.cluster, strings.Clone(key.name)}] = value
	}
	return value
}

// ratio is unknown if the part is, or if there is no whole.
func ratio(part, whole schemas.Float) schemas.Float { return query.Scaled(part, 1/whole.Value()) }

func share(part, whole int64) schemas.Float { return schemas.FloatOf(float64(part) / float64(whole)) }
