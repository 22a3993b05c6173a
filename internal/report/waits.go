package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
)

const noWaits = "No job with a known wait started in this period."

// sizeClasses also counts that of the jobs whose size is unknown.
const sizeClasses = len(query.Sizes) + 1

func sizeLabel(size int) string {
	if size == len(query.Sizes) {
		return notInLogs
	}
	return strings.ReplaceAll(query.Sizes[size], "-", "–")
}

// sortedWaits returns the waits, in seconds, of the queues and sizes that are chosen.
func (f *figures) sortedWaits(isChosen func(queue named, size int) bool) (seconds []float64) {
	for queue, bySize := range f.waits {
		for size := range bySize {
			if isChosen(queue, size) {
				seconds = append(seconds, bySize[size]...)
			}
		}
	}
	slices.Sort(seconds)
	return seconds
}

func (f *figures) allWaits() []float64 { return f.sortedWaits(func(named, int) bool { return true }) }

func waitChart(sortedSeconds []float64) *barChart {
	const minute, hour, day = 60, 3600, 86400
	c := &barChart{Title: "Waits", Note: "Jobs by their wait for a first start.", IfEmpty: noWaits}
	labels, counted := []string{"under 1m", "1–10m", "10–60m", "1–6h", "6–24h", "1–7d", "longer"}, 0
	for i, limit := range []float64{minute, 10 * minute, hour, 6 * hour, day, 7 * day, math.Inf(1)} {
		below, _ := slices.BinarySearch(sortedSeconds, limit)
		c.add(labels[i], int64(below-counted))
		counted = below
	}
	return c
}

func newWaitTable(id, title, heading string) table {
	return table{
		ID: id, Title: title, IfEmpty: noWaits, Note: "From submission to the first start, for jobs that started in the period.",
		Headings: []string{heading, "Jobs", "Median", "90% within", "99% within", "Longest"}, TextColumns: 1,
	}
}

func waitRow(label cell, sortedSeconds []float64) []cell {
	row := []cell{label, count(int64(len(sortedSeconds)))}
	for _, rank := range []int{50, 90, 99, 100} {
		row = append(row, duration(query.Percentile(sortedSeconds, rank)))
	}
	return row
}

func (f *figures) waitsByQueue() table {
	jobs := map[named]int{}
	for queue, bySize := range f.waits {
		for _, seconds := range bySize {
			jobs[queue] += len(seconds)
		}
	}
	queues := slices.SortedFunc(maps.Keys(jobs), func(a, b named) int { return cmp.Or(cmp.Compare(jobs[b], jobs[a]), a.compare(b)) })
	t := newWaitTable("waits", "Waits by queue", "Queue or partition")
	t.Note = topOf(int64(len(queues)), t.Note)
	for _, chosen := range queues[:min(len(queues), rankedRows)] {
		seconds := f.sortedWaits(func(queue named, _ int) bool { return queue == chosen })
		t.Rows = append(t.Rows, waitRow(f.label(chosen.cluster, f.withoutUserNames(chosen.name)), seconds))
	}
	return t
}

func (f *figures) waitsBySize() table {
	t := newWaitTable("waits-by-size", "Waits by job size", "CPUs")
	for chosen := range sizeClasses {
		if seconds := f.sortedWaits(func(_ named, size int) bool { return size == chosen }); len(seconds) > 0 {
			t.Rows = append(t.Rows, waitRow(text(sizeLabel(chosen)), seconds))
		}
	}
	return t
}
