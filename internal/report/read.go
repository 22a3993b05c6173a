package report

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

// maxPages is more than any site has users, and refuses a page for each job.
const maxPages = 20_000

// reading is what the lake holds of one period.
type reading struct {
	days calendar.Days
	// cutAt is zero, or the moment on the last day at which the reading ends.
	cutAt  time.Time
	groups map[string]*figures
	// all is the usage of all groups together, and usedDays the days on which there is any.
	all      query.Usage
	usedDays map[calendar.Day]bool
	// unit is the step of time by which the hours of each name are known.
	unit    timeUnit
	summary *usage.Summary
	// hosts is empty if there is a page for each group. Hosts are the centre's concern.
	hosts query.Places
	// eventDays has those on which the jobs show that their clusters had events.
	eventDays eventDays
}

// figures is what one page says of one period.
type figures struct {
	hourFigures
	jobFigures
}

// part is what some jobs add up to.
type part struct {
	usage     *usage.Tally
	groups    map[string]*jobFigures
	starts    query.Starts
	eventDays eventDays
}

// read scans the jobs of some days once, with their attempts.
func (r *Report) read(ctx context.Context, days calendar.Days, cutAt time.Time) (*reading, error) {
	q := r.Question
	// No job is lost by this. But the capacity before the logs would pass for idle.
	q.Period = query.NewPeriod(calendar.Days{First: r.loggedPart(days).First, Last: days.Last}, q.Period.Zone)
	if !cutAt.IsZero() {
		q.Period = q.Period.Before(schemas.TimeOf(cutAt))
	}
	// Hours count where the conditions hold for an attempt, and all else where they do for its job.
	wholeJobs, err := q.JobFilter()
	if err != nil {
		return nil, err
	}
	found := &reading{days: days, cutAt: cutAt, groups: map[string]*figures{}, eventDays: eventDays{}}
	found.unit = unitFor(days.Overlap(r.logged))
	groupings := r.groupings(found.unit)
	plan, err := usage.NewPlan(q, r.Site, groupings[:]...)
	if err != nil {
		return nil, err
	}
	plan.KeepIdle, plan.Logs = true, r.logs
	readPart := func(jobs iter.Seq[*query.Job]) *part {
		p := &part{usage: plan.NewTally(), groups: map[string]*jobFigures{}, eventDays: eventDays{}}
		addEvent := p.eventDays.adder(q.Period)
		for job := range jobs {
			used := p.usage.Add(job)
			addEvent(job.Cluster, job.FirstEventTime)
			if !wholeJobs.KeepsJob(job) {
				continue
			}
			group := r.groupOfJob(job)
			if r.each == nil {
				p.starts.Add(job, q.Period)
			} else {
				used = r.usedIn(group, job)
			}
			entry(p.groups, group).add(job, q.Period, used)
		}
		return p
	}
	scan := query.JobScan[*part]{
		Detail: query.WithUsage, Fields: append(plan.Fields(), wholeJobs.Fields...),
		Columns: jobColumns, AttemptColumns: append(plan.AttemptColumns(), attemptColumns...), Read: readPart,
	}
	if r.each != nil {
		scan.Fields = append(scan.Fields, r.eachOfJobs)
	}
	all := plan.NewTally()
	err = scan.Stream(ctx, q, func(p *part) error {
		all.Merge(p.usage)
		found.hosts.Add(&p.starts)
		maps.Copy(found.eventDays, p.eventDays)
		for group, jobs := range p.groups {
			entry(found.groups, group).merge(jobs)
		}
		if len(found.groups) > maxPages {
			return query.AskErrorf("--each %s gives over %s; choose fewer with filters, or take another name",
				r.Each, words.Count(maxPages, "page"))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	found.addHours(r, groupings, all.Finish(r.loggedUntil))
	return found, nil
}

// usedIn returns the part of a job's usage that counts on the page of its group. That is less
// than all within the period only if, say, its user changed departments while it ran.
func (r *Report) usedIn(group string, job *query.Job) (used query.Usage) {
	for row := range job.Usage() {
		if r.groupOf(row) == group {
			used.Add(row.Usage)
		}
	}
	return used
}

func (r *reading) hasJobs() bool {
	for _, f := range r.groups {
		if f.jobs > 0 || f.total.Jobs() > 0 {
			return true
		}
	}
	return false
}

// of returns the figures of a group, which are empty if it has none. A nil reading has none.
func (r *reading) of(group string) *figures {
	if r == nil || r.groups[group] == nil {
		return new(figures)
	}
	return r.groups[group]
}

// named is a user or a queue. Names mean nothing across clusters.
type named struct{ cluster, name string }

func (n named) compare(other named) int {
	return slices.Compare([]string{n.cluster, n.name}, []string{other.cluster, other.name})
}

// entry is [query.Entry] for a key with a text from a row. A new key's text is copied,
// since it would otherwise keep thousands of rows in memory.
func entry[K comparable, V any](values map[K]*V, key K) *V {
	if value := values[key]; value != nil {
		return value
	}
	switch key := any(&key).(type) {
	case *string:
		*key = strings.Clone(*key)
	case *named:
		key.name = strings.Clone(key.name)
	case *query.Cause:
		key.State = strings.Clone(key.State)
	}
	return query.Entry(values, key)
}

// ratio is unknown if the part is, or if there is no whole.
func ratio(part, whole schemas.Float) schemas.Float { return query.Scaled(part, 1/whole.Value()) }

func share(part, whole int64) schemas.Float { return schemas.FloatOf(float64(part) / float64(whole)) }
