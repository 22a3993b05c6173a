package report

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/schemas"
)

// Charts are SVG whose places are percentages. So they fit any width, and their text
// keeps its size.

// barChart counts jobs in rows, each with its label before the bar and its number after it.
type barChart struct {
	Title, Note string
	// IfEmpty is said in place of a chart without bars.
	IfEmpty string
	labels  []string
	jobs    []int64
}

type bar struct {
	Label, Value string
	TopPixels    int
	WidthPercent float64
}

const barPixels = 24

func (c *barChart) add(label string, jobs int64) {
	c.labels, c.jobs = append(c.labels, label), append(c.jobs, jobs)
}

// Empty reports whether there is nothing to draw.
func (c *barChart) Empty() bool { return len(c.jobs) == 0 || slices.Max(c.jobs) == 0 }

// HeightPixels returns the height of all bars.
func (c *barChart) HeightPixels() int { return len(c.jobs) * barPixels }

// Bars returns the rows from the top.
func (c *barChart) Bars() (bars []bar) {
	for i, jobs := range c.jobs {
		length := percentOf(float64(jobs), float64(slices.Max(c.jobs)))
		bars = append(bars, bar{c.labels[i], words.Number(schemas.IntOf(jobs)), i * barPixels, length})
	}
	return bars
}

func percentOf(part, whole float64) float64 { return math.Round(part/whole*1e5) / 1e3 }

// timeChart has a column for each day, month or year.
type timeChart struct {
	Title, Note, IfEmpty string
	steps                []timeStep
}

// timeStep is one column. lost is a part of value, and capacity is 0 if it is unknown.
type timeStep struct {
	label                 string
	value, lost, capacity float64
}

// column is in percent of the plot, from its top left corner.
type column struct {
	Left, Right, Middle, BarLeft, BarWidth float64
	Top, Height, LostHeight, CapacityTop   float64
	// The line of capacity begins at the height of the column before.
	CapacityFrom float64
	HasCapacity  bool
	// Label is set for as many columns as fit. IsMinor marks those that a phone has no room for.
	Label, Tip string
	IsMinor    bool
}

type gridLine struct {
	Top   float64
	Label string
}

// Empty reports whether there is nothing to draw.
func (c *timeChart) Empty() bool {
	return !slices.ContainsFunc(c.steps, func(step timeStep) bool { return step.value > 0 })
}

// scale returns the distance of the grid's lines, which is 1, 2 or 5 times a power of
// ten, and the value of the highest.
func (c *timeChart) scale() (distance, top float64) {
	const maxLines = 5
	isWhole := true
	for _, step := range c.steps {
		top, isWhole = max(top, step.value, step.capacity), isWhole && step.value == math.Trunc(step.value)
	}
	power := math.Pow(10, math.Floor(math.Log10(top/maxLines)))
	for _, factor := range []float64{10, 5, 2, 1} {
		if top <= maxLines*factor*power {
			distance = factor * power
		}
	}
	if isWhole {
		distance = max(distance, 1)
	}
	return distance, math.Ceil(top/distance) * distance
}

// Grid returns the horizontal lines.
func (c *timeChart) Grid() (lines []gridLine) {
	distance, top := c.scale()
	for i := range int(math.Round(top/distance)) + 1 {
		value := float64(i) * distance
		lines = append(lines, gridLine{percentOf(top-value, top), axisNumber(value)})
	}
	return lines
}

// axisNumber has at most six characters.
func axisNumber(value float64) string {
	switch {
	case value >= 1e6:
		return humanize.Ftoa(value/1e6) + "M"
	case value >= 1e5:
		return humanize.Ftoa(value/1e3) + "k"
	default:
		return humanize.Commaf(math.Round(value*1e9) / 1e9)
	}
}

// Columns returns the columns from the left.
func (c *timeChart) Columns() (columns []column) {
	// Few columns of the full width would be slabs.
	const maxLabels, maxLabelsOnPhone, maxBarPercent = 8, 4, 12
	_, top := c.scale()
	steps := float64(len(c.steps))
	every := int(math.Ceil(steps / maxLabels))
	if every > 3 {
		every = (every + 5) / 6 * 6 // Months are then labelled at the same places in each year.
	}
	for i, step := range c.steps {
		at, width := float64(i), min(percentOf(0.75, steps), maxBarPercent)
		next := column{
			Left: percentOf(at, steps), Right: percentOf(at+1, steps), Middle: percentOf(at+0.5, steps),
			BarLeft: percentOf((at+0.5)/steps*100-width/2, 100), BarWidth: width,
			Top: percentOf(top-step.value, top), Height: percentOf(step.value, top), LostHeight: percentOf(step.lost, top),
			CapacityTop: percentOf(top-step.capacity, top), HasCapacity: step.capacity > 0,
			Tip: step.label + ": " + humanize.Commaf(math.Round(100*step.value)/100),
		}
		next.CapacityFrom = next.CapacityTop
		if i > 0 && columns[i-1].HasCapacity {
			next.CapacityFrom = columns[i-1].CapacityTop
		}
		if i%every == 0 {
			next.Label, next.IsMinor = step.label, len(c.steps) > maxLabelsOnPhone && i%(2*every) != 0
		}
		columns = append(columns, next)
	}
	return columns
}
