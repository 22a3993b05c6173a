package usage

import (
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// capacity is capacity.csv, for a question that goes only by time, cluster and queue.
type capacity struct {
	rows      []site.CapacityRow
	notInLake []string
	// keeps is the question's conditions.
	keeps func(*query.Row[schemas.Attempt]) bool

	// Hours count only where the file gives capacity for them. Else a cluster that it
	// leaves out would fill the others.
	clusters map[string]bool
	byPlace  map[place]resources
	byQueue  bool
}

// place has a queue only if the question tells queues apart.
type place struct{ cluster, queue string }

// resources says of what there is any capacity.
type resources struct{ cores, gpus bool }

type coresAndGPUs struct{ coreSeconds, gpuSeconds query.Total }

func (c *coresAndGPUs) add(which resources, coreSeconds, gpuSeconds schemas.Float) {
	if which.cores {
		c.coreSeconds.Add(coreSeconds)
	}
	if which.gpus {
		c.gpuSeconds.Add(gpuSeconds)
	}
}

// capacityFor returns nil if there is none, or if it cannot be shared out by the
// question's names.
func capacityFor(q query.Question, file *site.Capacity, names []string) (*capacity, error) {
	for _, condition := range q.Where {
		names = append(names, query.PlainName(condition.Name))
	}
	isOther := func(name string) bool {
		return name != "cluster" && name != "queue" && !slices.Contains(query.TimeNames[:], name)
	}
	if file == nil || slices.ContainsFunc(names, isOther) {
		return nil, nil
	}
	c := &capacity{clusters: map[string]bool{}, byPlace: map[place]resources{}, byQueue: slices.Contains(names, "queue")}
	inLake := q.AllNames()
	for _, row := range file.Rows {
		switch {
		case slices.Contains(q.Clusters, row.Cluster):
			c.rows, c.clusters[row.Cluster] = append(c.rows, row), true
			at := c.place(row.Cluster, row.Queue)
			c.byPlace[at] = resources{c.byPlace[at].cores || row.Cores != 0, c.byPlace[at].gpus || row.GPUs != 0}
		case !slices.Contains(inLake, row.Cluster) && !slices.Contains(c.notInLake, row.Cluster):
			c.notInLake = append(c.notInLake, row.Cluster)
		}
	}
	var err error
	c.keeps, err = q.UsageFilter()
	return c, err
}

func (c *capacity) columns() []string {
	if c.byQueue {
		return []string{"queue"}
	}
	return nil
}

func (c *capacity) place(cluster, queue string) place {
	if c.byQueue {
		return place{cluster, queue}
	}
	return place{cluster: cluster}
}

func (c *capacity) resourcesOf(row *query.Row[schemas.Attempt]) resources {
	return c.byPlace[c.place(row.Cluster, row.Stored.Queue)]
}

// offer adds each day's capacity to the group that its usage would fall in, and returns
// it by day. An open end of the period is that of the months with usage.
func (c *capacity) offer(all *groups, period query.Period, used calendar.Days, now time.Time) map[calendar.Day]Capacity {
	if used == calendar.NoDays {
		return nil
	}
	daily := map[calendar.Day]Capacity{}
	days := period.Days
	if !period.HasBeginning() {
		days.First = used.WholeMonths().First
	}
	if !period.HasEnd() {
		days.Last = used.WholeMonths().Last
	}
	days.Last = min(days.Last, period.DayOf(schemas.TimeOf(now)))
	idle := &query.Row[schemas.Attempt]{Stored: new(schemas.Attempt)}
	for idle.Day = days.First; idle.Day <= days.Last; idle.Day++ {
		seconds := period.SecondsOf(idle.Day, now)
		for _, row := range c.rows {
			idle.Cluster, idle.Stored.Queue = row.Cluster, row.Queue
			if !row.Holds(idle.Day) || !c.keeps(idle) {
				continue
			}
			coreSeconds, gpuSeconds := float64(row.Cores)*seconds, float64(row.GPUs)*seconds
			daily[idle.Day] = Capacity{daily[idle.Day].CoreSeconds + coreSeconds, daily[idle.Day].GPUSeconds + gpuSeconds}
			for sum := range all.Of(idle) {
				sum.offered.add(c.resourcesOf(idle), schemas.FloatOf(coreSeconds), schemas.FloatOf(gpuSeconds))
			}
		}
	}
	return daily
}
