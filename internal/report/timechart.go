package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// timeChart draws layers over an axis of time. Its places are percentages, so it fits any width
// and its text keeps its size.
type timeChart struct {
	Title, Note string
	axis        timeAxis
	layers      []layer
}

type shape int

const (
	columns shape = iota
	// beside is narrow columns to the left of the others.
	beside
	// area is columns that touch.
	area
	line
)

// layer has a value for each step. It reaches from base, or else from 0, to that much higher.
type layer struct {
	Name         string
	Colour       colour
	shape        shape
	base, values []float64
	// Path is set by [timeChart.Layers].
	Path string
}

func (l *layer) span(step int) (bottom, top float64) {
	if l.base != nil {
		bottom = l.base[step]
	}
	return bottom, bottom + l.values[step]
}

// tops returns the base for a layer that lies on l.
func (l *layer) tops() []float64 {
	tops := make([]float64, len(l.values))
	for step := range tops {
		_, tops[step] = l.span(step)
	}
	return tops
}

func newTimeChart(axis timeAxis, title string) *timeChart {
	return &timeChart{Title: title, axis: axis}
}

func (c *timeChart) zeros() []float64 { return make([]float64, len(c.axis.steps)) }

// add leaves out a layer that has nothing to show.
func (c *timeChart) add(l layer) {
	if slices.ContainsFunc(l.values, func(value float64) bool { return value > 0 }) {
		c.layers = append(c.layers, l)
	}
}

// isEmpty is also true of a single step, which shows no course.
func (c *timeChart) isEmpty() bool { return c == nil || len(c.layers) == 0 || len(c.axis.steps) < 2 }

// scale returns the distance of the grid's lines, which is 1, 2 or 5 times a power of
// ten, and the value of the highest.
func (c *timeChart) scale() (distance, top float64) {
	const maxLines = 5
	for _, l := range c.layers {
		top = max(top, slices.Max(l.tops()))
	}
	power := math.Pow(10, math.Floor(math.Log10(top/maxLines)))
	for _, factor := range []float64{10, 5, 2, 1} {
		if top <= maxLines*factor*power {
			distance = factor * power
		}
	}
	return distance, math.Ceil(top/distance) * distance
}

type gridLine struct {
	Top   float64
	Label string
}

// Grid returns the horizontal lines.
func (c *timeChart) Grid() (lines []gridLine) {
	distance, top := c.scale()
	for i := range int(math.Round(top/distance)) + 1 {
		value := float64(i) * distance
		lines = append(lines, gridLine{percentOf(top-value, top), axisNumber(value, top)})
	}
	return lines
}

// axisNumber has at most six characters, and the same unit as the top of its axis.
func axisNumber(value, top float64) string {
	switch {
	case value > 0 && top >= 1e6:
		return humanize.Ftoa(value/1e6) + "M"
	case value > 0 && top >= 1e5:
		return humanize.Ftoa(value/1e3) + "k"
	default:
		return humanize.Commaf(math.Round(value*1e9) / 1e9)
	}
}

// Ticks returns the labels of the axis.
func (c *timeChart) Ticks() []tick { return c.axis.ticks() }

// Layers returns them with their paths, in a box of 100 by 100.
func (c *timeChart) Layers() []layer {
	_, top := c.scale()
	layers := slices.Clone(c.layers)
	for i := range layers {
		var path strings.Builder
		for step, value := range layers[i].values {
			if value <= 0 {
				continue
			}
			left, right := c.edges(step, layers[i].shape)
			bottom, high := layers[i].span(step)
			y, baseY := percentOf(top-high, top), percentOf(top-bottom, top)
			switch {
			case layers[i].shape != line:
				fmt.Fprintf(&path, "M%g %gH%gV%gH%gZ", left, y, right, baseY, left)
			case step > 0 && layers[i].values[step-1] > 0:
				fmt.Fprintf(&path, "V%gH%g", y, right)
			default:
				fmt.Fprintf(&path, "M%g %gH%g", left, y, right)
			}
		}
		layers[i].Path = path.String()
	}
	return layers
}

// edges returns where a shape begins and ends in a step.
func (c *timeChart) edges(step int, s shape) (left, right float64) {
	steps := float64(len(c.axis.steps))
	// Few columns of the full width would be slabs.
	half := min(0.4, 0.06*steps)
	from, to := -half, half
	switch {
	case s == area || s == line:
		from, to = -0.5, 0.5
	case s == beside:
		to = -0.45 * half
	case slices.ContainsFunc(c.layers, func(l layer) bool { return l.shape == beside }):
		from = -0.35 * half
	}
	middle := float64(step) + 0.5
	return percentOf(middle+from, steps), percentOf(middle+to, steps)
}

// tip is what the pointer shows over a step.
type tip struct {
	Left, Width float64
	Text        string
}

// Tips returns none for steps that are too narrow to point at.
func (c *timeChart) Tips() (tips []tip) {
	steps := float64(len(c.axis.steps))
	if len(c.axis.steps) > daily.maxDays {
		return nil
	}
	for step, days := range c.axis.steps {
		lines := []string{days.First.Format(c.axis.tableLayout)}
		for _, l := range c.layers {
			if value := l.values[step]; value > 0 {
				lines = append(lines, l.Name+": "+amount(value))
			}
		}
		if len(lines) > 1 {
			tips = append(tips, tip{percentOf(float64(step), steps), percentOf(1, steps), strings.Join(lines, "\n")})
		}
	}
	return tips
}

func percentOf(part, whole float64) float64 { return math.Round(part/whole*1e4) / 1e2 }
