package report

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/go-analyze/charts"

	"github.com/joblake/joblake/cmd/etl/internal/words"
	"github.com/joblake/joblake/schemas"
)

// Sizes are in pixels. Text shrinks with its chart, so a chart that spans the
// page is drawn a second time for narrow screens.
const (
	wideChart   = 1000
	narrowChart = 460
	chartHeight = 230
	// Longer periods get a bar for each month.
	maxDailyBars = 124
)

var (
	blue, orange = charts.ColorFromHex("#2f6fb3"), charts.ColorFromHex("#e0822d")
	labelFont    = charts.FontStyle{FontSize: 10, FontColor: charts.ColorFromHex("#4b5563")}
	theme        = charts.MakeTheme(charts.ThemeOption{
		AxisStrokeColor:    charts.ColorFromHex("#c4cad3"),
		AxisSplitLineColor: charts.ColorFromHex("#e8ebef"),
		BackgroundColor:    charts.ColorWhite,
		TextColor:          labelFont.FontColor,
		SeriesColors:       []charts.Color{blue, orange},
	})
)

// chart is a bar chart. A second series is stacked on the first.
type chart struct {
	Title, Note string
	// IfEmpty is said in place of a chart without bars.
	IfEmpty    string
	labels     []string
	series     [][]float64
	horizontal bool
	// overTime charts have too many bars to label each.
	overTime bool
}

// Empty reports whether there is nothing to draw.
func (c chart) Empty() bool {
	return !slices.ContainsFunc(slices.Concat(c.series...), func(value float64) bool { return value > 0 })
}

// Wide draws the chart across the page.
func (c chart) Wide() (template.HTML, error) { return c.draw(wideChart) }

// Narrow draws the chart for half of the page, or for a phone.
func (c chart) Narrow() (template.HTML, error) { return c.draw(narrowChart) }

// draw returns SVG that is safe to trust, as no label is text from a log.
func (c chart) draw(width int) (template.HTML, error) {
	option := charts.NewBarChartOptionWithData(c.series)
	option.Theme, option.Padding = theme, charts.NewBox(2, 20, 16, 2)
	option.Horizontal, option.StackSeries = c.horizontal, new(len(c.series) > 1)
	option.CategoryAxis = charts.CategoryAxisOption{Labels: c.labels, LabelFontStyle: labelFont, LabelCount: len(c.labels)}
	option.ValueAxis = []charts.ValueAxisOption{c.valueAxis()}
	if c.overTime {
		option.CategoryAxis.LabelCount = min(len(c.labels), width/90)
	} else {
		option.SeriesList[0].Label = charts.SeriesLabel{Show: new(true), FontStyle: labelFont, ValueFormatter: shortNumber}
	}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width, Height: chartHeight, Theme: theme})
	if err := painter.BarChart(option); err != nil {
		return "", fmt.Errorf("cannot draw %q: %w", c.Title, err)
	}
	svg, err := painter.Bytes()
	return template.HTML(svg), err
}

// valueAxis starts at 0. It is hidden where each bar carries its own figure.
func (c chart) valueAxis() charts.ValueAxisOption {
	var highest float64
	for bar := range c.labels {
		var height float64
		for _, values := range c.series {
			height += values[bar]
		}
		highest = max(highest, height)
	}
	axis := charts.ValueAxisOption{Min: new(0.0), Max: new(highest * 1.12), Show: new(c.overTime), SplitLineShow: new(c.overTime)}
	if c.overTime {
		step := roundStep(highest / 5)
		steps := math.Ceil(highest / step)
		axis.Max, axis.LabelCount = new(steps*step), int(steps)+1
		axis.LabelFontStyle, axis.ValueFormatter = labelFont, shortNumber
	}
	return axis
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, factor := range []float64{1, 2, 5} {
		if step <= factor*power {
			return factor * power
		}
	}
	return 10 * power
}

func shortNumber(value float64) string {
	if value < 10_000 {
		return humanize.Commaf(math.Round(value*1e6) / 1e6)
	}
	return charts.FormatValueHumanizeShort(value, 1, false)
}

// usageCharts draws core hours, and GPU hours if there are any. Logs that give
// no CPU counts still give run time.
func (f *figures) usageCharts() []chart {
	labels, bars, unit := f.usageBars()
	series := func(seconds func(usage) float64) []float64 {
		values := make([]float64, len(bars))
		for i, bar := range bars {
			values[i] = max(0, seconds(bar)/3600)
		}
		return values
	}
	main := chart{Title: "Core hours per " + unit, IfEmpty: "No job ran in this period.", labels: labels, overTime: true,
		series: [][]float64{series(func(u usage) float64 { return u.core.Value() - u.lostCore.Value() })}}
	switch {
	case f.total.lostCore.Value() > 0:
		main.Note = "Orange is work lost to interruptions."
		main.series = append(main.series, series(func(u usage) float64 { return u.lostCore.Value() }))
	case !f.total.core.Valid():
		main.Title, main.Note = "Hours of run time per "+unit, "The logs do not say how many CPUs the jobs had."
		main.series[0] = series(func(u usage) float64 { return u.wall.Value() })
	}
	if f.total.gpu.Value() == 0 {
		return []chart{main}
	}
	return []chart{main, {Title: "GPU hours per " + unit, labels: labels, overTime: true,
		series: [][]float64{series(func(u usage) float64 { return u.gpu.Value() })}}}
}

// usageBars covers the whole months from the first use to the last.
func (f *figures) usageBars() (labels []string, bars []usage, unit string) {
	days := slices.Sorted(maps.Keys(f.byDay))
	if len(days) == 0 {
		return nil, nil, "day"
	}
	firstDate, lastDate := days[0].date(), days[len(days)-1].date()
	first := dayOfDate(firstDate.AddDate(0, 0, 1-firstDate.Day()))
	end := dayOfDate(lastDate.AddDate(0, 1, 1-lastDate.Day()))
	unit, layout := "day", "2 Jan"
	if end-first > maxDailyBars {
		unit, layout = "month", "Jan 2006"
	}
	for d := first; d < end; d++ {
		if unit == "day" || d.date().Day() == 1 {
			labels, bars = append(labels, d.date().Format(layout)), append(bars, usage{})
		}
		if used := f.byDay[d]; used != nil {
			bars[len(bars)-1].add(*used, 1)
		}
	}
	return labels, bars, unit
}

func (f *figures) outcomeChart() chart {
	// Horizontal bars are drawn from the bottom up.
	states := slices.SortedFunc(maps.Keys(f.states), func(a, b string) int {
		return cmp.Or(cmp.Compare(f.states[a], f.states[b]), cmp.Compare(b, a))
	})
	c := chart{Title: "Outcomes", Note: "Jobs by their last known state.", horizontal: true, series: make([][]float64, 1)}
	for _, state := range states {
		c.labels, c.series[0] = append(c.labels, words.Label(state)), append(c.series[0], float64(f.states[state]))
	}
	return c
}

func waitChart(sortedSeconds []float64) chart {
	c := chart{Title: "Waits", Note: "Jobs by their wait for a first start.", IfEmpty: "No job with a known wait started in this period.",
		labels: []string{"<1m", "<10m", "<1h", "<6h", "<1d", "<7d", "longer"}, series: make([][]float64, 1)}
	counted := 0
	for _, limit := range []float64{60, 600, 3600, 6 * 3600, secondsPerDay, 7 * secondsPerDay, math.Inf(1)} {
		below, _ := slices.BinarySearch(sortedSeconds, limit)
		c.series[0], counted = append(c.series[0], float64(below-counted)), below
	}
	return c
}

func (f *figures) efficiencyChart(title, resource string, bins [efficiencyBins]int64) chart {
	c := chart{Title: title, IfEmpty: "The logs do not say how much of their " + resource + " these jobs used.", series: make([][]float64, 1)}
	var measured int64
	for bin, jobs := range bins {
		c.labels, c.series[0] = append(c.labels, fmt.Sprint("≤", (bin+1)*10)), append(c.series[0], float64(jobs))
		measured += jobs
	}
	c.labels[efficiencyBins-1] = "more"
	c.Note = fmt.Sprintf("Jobs by the percentage of their %s that they used. Known for %s of jobs.",
		resource, words.Percent(schemas.FloatOf(float64(measured)/float64(f.jobs))))
	return c
}
