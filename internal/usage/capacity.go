package usage

import (
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/schemas"
)

// Capacity is cores and GPUs times the time for which they were there.
type Capacity struct{ CoreSeconds, GPUSeconds float64 }

// capacity is capacity.csv, for a question that goes only by time, cluster and queue.
type capacity struct {
	rows      []site.CapacityRow
	notInLake []string
	where     query.Filter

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

// capacityFor returns nil if there is none, or if it cannot be shared out by the fields of
// a grouping and of the question's conditions.
func capacityFor(q query.Question, file *site.Capacity, by query.Fields) (*capacity, error) {
	if file == nil {
		return nil, nil
	}
	where, ofJobs, err := q.UsageFilters()
	if err != nil {
		return nil, err
	}
	c := &capacity{where: where, clusters: map[string]bool{}, byPlace: map[place]resources{}}
	for _, field := range slices.Concat(by, where.Fields, ofJobs.Fields) {
		switch {
		case field.Name == "queue":
			c.byQueue = true
		case field.Name != "cluster" && field.Kind != query.Time:
			return nil, nil
		}
	}
	for _, row := range file.Rows {
		switch {
		case slices.Contains(q.Clusters, row.Cluster):
			c.add(row)
		case !slices.Contains(q.AllNames(), row.Cluster) && !slices.Contains(c.notInLake, row.Cluster):
			c.notInLake = append(c.notInLake, row.Cluster)
		}
	}
	return c, nil
}

func (c *capacity) add(row site.CapacityRow) {
	c.rows = append(c.rows, row)
	c.clusters[row.Cluster] = true
	at := c.place(row.Cluster, row.Queue)
	c.byPlace[at] = resources{c.byPlace[at].cores || row.Cores != 0, c.byPlace[at].gpus || row.GPUs != 0}
}

func (c *capacity) place(cluster, queue string) place {
	if c.byQueue {
		return place{cluster, queue}
	}
	return place{cluster: cluster}
}

func (c *capacity) resourcesOf(row *query.Row) resources {
	return c.byPlace[c.place(row.Job.Cluster, row.Attempt.Queue)]
}

// offer adds each day's capacity to the group that its usage would fall in, and returns
// it by day. An open end of the period is that of the months with usage.
func (c *capacity) offer(all *query.Groups[Sum], period query.Period, used calendar.Days, now time.Time) map[calendar.Day]Capacity {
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
	// A row of no usage finds the group of each day's capacity.
	idle := &query.Row{Job: new(query.Job), Attempt: new(schemas.Attempt)}
	for idle.Day = days.First; idle.Day <= days.Last; idle.Day++ {
		seconds := period.SecondsOf(idle.Day, now)
		for _, row := range c.rows {
			idle.Job.Cluster, idle.Attempt.Queue = row.Cluster, row.Queue
			if !row.Holds(idle.Day) || !c.where.Keeps(idle) {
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
