package report

import (
	"slices"

	"github.com/joblake/joblake/internal/base/words"
)

// colour is a class of the page's style. Each has one meaning, and its own lightness for print.
type colour string

const (
	// plain is what ran.
	plain colour = "plain"
	// bad is what failed, or was lost, idle or down.
	bad      colour = "bad"
	badLight colour = "bad-light"
	// waiting is what stood in a queue.
	waiting      colour = "waiting"
	waitingLight colour = "waiting-light"
	neutral      colour = "neutral"
	earlier      colour = "earlier"
	earlierMean  colour = "earlier-mean"
	limit        colour = "limit"
)

// shades tell the largest names apart, the largest darkest.
type shades [stackedNames]colour

const stackedNames = 4

var (
	cpuShades = shades{"cpu1", "cpu2", "cpu3", "cpu4"}
	gpuShades = shades{"gpu1", "gpu2", "gpu3", "gpu4"}
)

// barChart has rows, each with its label before the bar and its figure after it.
type barChart struct {
	Title, Note string
	bars        []bar
}

type bar struct {
	Label, Value string
	Colour       colour
	size         float64
	// These are set by [barChart.Bars].
	TopPixels    int
	WidthPercent float64
}

const barPixels = 24

// add takes a number of jobs.
func (c *barChart) add(label string, jobs int64, colour colour) {
	c.bars = append(c.bars, bar{Label: label, Value: words.Comma(jobs), Colour: colour, size: float64(jobs)})
}

func (c *barChart) isEmpty() bool {
	return c == nil || !slices.ContainsFunc(c.bars, func(b bar) bool { return b.size > 0 })
}

// HeightPixels returns the height of all bars.
func (c *barChart) HeightPixels() int { return len(c.bars) * barPixels }

// Bars returns the rows from the top.
func (c *barChart) Bars() []bar {
	var longest float64
	for _, b := range c.bars {
		longest = max(longest, b.size)
	}
	bars := slices.Clone(c.bars)
	for i := range bars {
		bars[i].TopPixels, bars[i].WidthPercent = i*barPixels, percentOf(bars[i].size, longest)
	}
	return bars
}
