package usage

import (
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/capacity"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// sharing says how capacity is shared out among the groups of a grouping. That can be done only
// if the question goes by nothing but time, cluster and queue.
type sharing struct {
	where query.Filter
	// tellsQueuesApart is also true if only a condition names the queue.
	tellsQueuesApart, groupsByQueue bool
}

var wholeClusters = new(sharing)

// sharingFor returns nil if capacity cannot be shared out.
func sharingFor(q query.Question, by query.Fields) (*sharing, error) {
	where, ofJobs, err := q.UsageFilters()
	if err != nil {
		return nil, err
	}
	s := &sharing{where: where, groupsByQueue: slices.ContainsFunc(by, isQueue)}
	for _, field := range slices.Concat(by, where.Fields, ofJobs.Fields) {
		switch {
		case isQueue(field):
			s.tellsQueuesApart = true
		case field.Name != "cluster" && field.Kind != query.Time:
			return nil, nil
		}
	}
	return s, nil
}

func isQueue(field *query.Field) bool { return field.Name == "queue" }

// placeAndDay is a day of a whole cluster, or of a queue, whose name may be unknown.
type placeAndDay struct {
	cluster, queue string
	isQueue        bool
	day            calendar.Day
}

// resources says of what there is any capacity. Hours count only where there is, or else a
// cluster or a month of unknown size would fill the others.
type resources struct{ cores, gpus bool }

// resourcesOf takes nil for a grouping without capacity.
func (t *Tally) resourcesOf(row *query.Row, s *sharing) resources {
	if s == nil {
		return resources{}
	}
	key := placeAndDay{cluster: row.Job.Cluster, day: row.Day}
	if s.tellsQueuesApart {
		key.queue, key.isQueue = row.Attempt.Queue, true
	}
	found, isKnown := t.resources[key]
	if !isKnown {
		var queues []string
		if s.tellsQueuesApart {
			queues = []string{key.queue}
		}
		day := t.plan.periodOf(row.Day)
		found.cores, found.gpus = t.plan.clusters.Has(key.cluster, day.From(), day.Until(), queues...)
		t.resources[key] = found
	}
	return found
}

func (p *Plan) periodOf(day calendar.Day) query.Period {
	return query.NewPeriod(calendar.Days{First: day, Last: day}, p.question.Period.Zone)
}

// offered is the capacity of a group.
type offered struct {
	cores, gpus        query.Total
	down, idleReserved wholeTotal
}

// wholeTotal is unknown if it lacks the amount of any day that has capacity.
type wholeTotal struct {
	sum       query.Total
	lacksSome bool
}

func (w *wholeTotal) add(amount schemas.Float, isNeeded bool) {
	w.sum.Add(amount)
	w.lacksSome = w.lacksSome || isNeeded && !amount.Valid()
}

func (w *wholeTotal) value() schemas.Float {
	if w.lacksSome {
		return schemas.Float{}
	}
	return w.sum.Value()
}

func (o *offered) add(amounts capacity.Amounts) {
	o.cores.Add(amounts.CoreSeconds)
	o.gpus.Add(amounts.GPUSeconds)
	o.down.add(amounts.DownCoreSeconds, amounts.CoreSeconds.Valid())
	o.idleReserved.add(amounts.IdleReservedCoreSeconds, amounts.CoreSeconds.Valid())
}

func (o *offered) amounts() capacity.Amounts {
	if o == nil {
		return capacity.Amounts{}
	}
	return capacity.Amounts{
		CoreSeconds: o.cores.Value(), GPUSeconds: o.gpus.Value(),
		DownCoreSeconds: o.down.value(), IdleReservedCoreSeconds: o.idleReserved.value(),
	}
}

// capacityDays returns the days whose capacity counts. An open end of the period is that of the
// months with usage.
func (t *Tally) capacityDays(now time.Time) calendar.Days {
	period := t.plan.question.Period
	days := period.Days
	if t.days == calendar.NoDays && (!period.HasBeginning() || !period.HasEnd()) {
		return calendar.NoDays
	}
	if !period.HasBeginning() {
		days.First = t.days.WholeMonths().First
	}
	if !period.HasEnd() {
		days.Last = t.days.WholeMonths().Last
	}
	days.Last = min(days.Last, period.DayOf(schemas.TimeOf(now)))
	return days
}

// offer adds each day's capacity up to now to the group that its usage would fall in. It shows
// each amount to note too.
func (t *Tally) offer(groups *query.Groups[Sum], s *sharing, now time.Time, note func(*query.Row, capacity.Amounts)) {
	// A row of no usage finds the group.
	idle := &query.Row{Job: new(query.Job), Attempt: new(schemas.Attempt)}
	add := func(amounts capacity.Amounts) {
		if amounts == (capacity.Amounts{}) {
			return
		}
		note(idle, amounts)
		for _, sum := range groups.Of(idle) {
			if sum.offered == nil {
				sum.offered = new(offered)
			}
			sum.offered.add(amounts)
		}
	}
	days := t.capacityDays(now)
	for idle.Day = days.First; idle.Day <= days.Last; idle.Day++ {
		day := t.plan.periodOf(idle.Day)
		dayEnd := day.Until().Min(t.plan.question.Period.Until()).Min(schemas.TimeOf(now))
		for _, idle.Job.Cluster = range t.plan.question.Clusters {
			from, until := day.From(), dayEnd
			if t.plan.Logs != nil {
				logged, hasLogs := t.plan.Logs[idle.Job.Cluster]
				if from, until = from.Max(logged.From), until.Min(logged.Until); !hasLogs || !from.Before(until) {
					continue
				}
			}
			if !s.tellsQueuesApart {
				if s.where.Keeps(idle) {
					add(t.capacity.Of(idle.Job.Cluster, from, until))
				}
				continue
			}
			for _, queues := range s.queueSets(idle, t.plan.clusters.Queues(idle.Job.Cluster)) {
				idle.Attempt.Queue = queues[0]
				add(t.plan.clusters.Size(idle.Job.Cluster, from, until, queues...))
			}
		}
	}
}

// queueSets returns the queues that the conditions keep: each alone if they are grouped by,
// and else together, since they may share nodes.
func (s *sharing) queueSets(idle *query.Row, queues []string) [][]string {
	queues = slices.DeleteFunc(queues, func(queue string) bool {
		idle.Attempt.Queue = queue
		return !s.where.Keeps(idle)
	})
	if s.groupsByQueue || len(queues) == 0 {
		return slices.Collect(slices.Chunk(queues, 1))
	}
	return [][]string{queues}
}
