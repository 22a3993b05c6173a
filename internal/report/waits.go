package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

// Percentiles of fewer waits are not worth a sentence.
const minWaits = 10

// waits holds those of each queue. Exact percentiles need every one.
type waits map[named]*[]wait

// wait is that of a job that first started on day. size is a position in [query.Sizes].
type wait struct {
	seconds float64
	day     calendar.Day
	size    uint8
}

func (f *jobFigures) addWait(job *query.Job, period query.Period) {
	for day, coreSeconds := range job.WaitingCoreSeconds() {
		entry(f.waitingCoreSeconds, day).Add(coreSeconds)
	}
	seconds := cmp.Or(job.EligibleWaitSeconds, job.WaitSeconds)
	if seconds.Valid() && period.Holds(job.StartTime) {
		ofQueue := entry(f.waits, named{job.Cluster, job.Queue})
		*ofQueue = append(*ofQueue, wait{seconds.Value(), job.StartDay(), uint8(query.SizeOf(&job.Job))})
	}
}

// split sorts the waits into classes, which are numbered from 0. Those of [offAxis] are left out.
func (all waits) split(classes int, classOf func(wait) int) []sample {
	samples := make([]sample, classes)
	for _, ofQueue := range all {
		for _, w := range *ofQueue {
			if class := classOf(w); class != offAxis {
				samples[class] = append(samples[class], w.seconds)
			}
		}
	}
	return samples
}

func (all waits) byQueue() map[named]sample {
	samples := map[named]sample{}
	for queue, ofQueue := range all {
		seconds := make(sample, len(*ofQueue))
		for i, w := range *ofQueue {
			seconds[i] = w.seconds
		}
		samples[queue] = seconds
	}
	return samples
}

func together(byQueue map[named]sample) sample {
	return slices.Concat(slices.Collect(maps.Values(byQueue))...)
}

func (p *page) waitLede() string {
	if len(p.allWaits) < minWaits {
		return ""
	}
	return fmt.Sprintf("Half of the jobs started within %s, and 9 in 10 within %s.",
		words.LongDuration(p.allWaits.percentile(50)), words.LongDuration(p.allWaits.percentile(90)))
}

// waitTrend draws the median with the 90th percentile behind it.
func (p *page) waitTrend() *timeChart {
	byStep := p.waits.split(len(p.axis.steps), func(w wait) int { return p.axis.stepOf(w.day) })
	unit, unitSeconds := "minutes", 60.0
	for _, seconds := range byStep {
		if seconds.percentile(90).Value() >= 2*secondsPerHour {
			unit, unitSeconds = "hours", secondsPerHour
		}
	}
	c := newTimeChart(p.axis, "Waits in "+unit+", by the "+p.axis.name+" of the start")
	median, ninetieth := c.zeros(), c.zeros()
	for step, seconds := range byStep {
		median[step] = seconds.percentile(50).Value() / unitSeconds
		ninetieth[step] = seconds.percentile(90).Value() / unitSeconds
	}
	if len(slices.DeleteFunc(byStep, sample.isEmpty)) > 1 {
		c.add(layer{Name: "9 in 10 started within", Colour: waitingLight, shape: columns, values: ninetieth})
		c.add(layer{Name: "Half started within", Colour: waiting, shape: columns, values: median})
	}
	return c
}

func newWaitTable(id, title, heading string) *table {
	return &table{ID: id, Title: title, names: 1, headings: []string{heading, "Jobs", "Median", "90% within", "99% within", "Longest"}}
}

func (t *table) addWaits(label cell, seconds sample) {
	row := []cell{label, count(int64(len(seconds)))}
	for _, rank := range []int{50, 90, 99, 100} {
		row = append(row, duration(seconds.percentile(rank)))
	}
	t.rows = append(t.rows, row)
}

func (p *page) waitsByQueue() *table {
	queues := slices.SortedFunc(maps.Keys(p.queueWaits), func(a, b named) int {
		return cmp.Or(cmp.Compare(len(p.queueWaits[b]), len(p.queueWaits[a])), a.compare(b))
	})
	t := newWaitTable("waits", "Waits by queue", "Queue")
	t.Note = topOf(len(queues), "A job waits from becoming eligible, else from its submission, to its first start.")
	for _, queue := range queues[:min(len(queues), rankedRows)] {
		t.addWaits(p.label(named{queue.cluster, p.withoutUserNames(queue.name)}), p.queueWaits[queue])
	}
	return t
}

func (p *page) waitsBySize() *table {
	t, labels := newWaitTable("waits-by-size", "Waits by job size", "CPUs"), append(query.Sizes[:], "")
	for size, seconds := range p.waits.split(len(labels), func(w wait) int { return int(w.size) }) {
		if !seconds.isEmpty() {
			t.addWaits(text(strings.ReplaceAll(labels[size], "-", "–")), seconds)
		}
	}
	if len(t.rows) < 2 {
		return nil
	}
	return t
}

// waitFinding is ranked by the hours for which jobs asked while they waited.
func (p *page) waitFinding() *finding {
	ninetieth := p.allWaits.percentile(90)
	if len(p.allWaits) < minWaits || ninetieth.Value() < secondsPerHour {
		return nil
	}
	var waited query.Total
	for _, seconds := range p.waitingCoreSeconds {
		waited.Merge(*seconds)
	}
	f := newFinding(waited.Value(), coreHours, waiting)
	f.Unit += " in the queue"
	if !waited.Value().Valid() {
		f.Figure, f.Unit = duration(ninetieth).Text, "of waiting"
	}
	f.Says = fmt.Sprintf("One job in ten waited %s or more.", words.LongDuration(ninetieth))
	if before := p.waitsBefore.percentile(90); before.Valid() {
		f.Detail = fmt.Sprintf("In %s that was %s. ", p.compared.name(), words.LongDuration(before))
	}
	queues := slices.DeleteFunc(slices.Collect(maps.Keys(p.queueWaits)), func(queue named) bool { return len(p.queueWaits[queue]) < minWaits })
	if len(queues) > 1 {
		ninetiethOf := func(queue named) schemas.Float { return p.queueWaits[queue].percentile(90) }
		slowest := slices.MaxFunc(queues, func(a, b named) int {
			return cmp.Or(cmp.Compare(ninetiethOf(a).Value(), ninetiethOf(b).Value()), b.compare(a))
		})
		if longest := words.LongDuration(ninetiethOf(slowest)); longest != words.LongDuration(ninetieth) {
			f.Detail += fmt.Sprintf("It is longest in queue %s, at %s.", p.nameOf(use{named: slowest}).Text, longest)
		}
	}
	return f
}
