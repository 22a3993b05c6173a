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

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/words"
	"github.com/joblake/joblake/schemas"
)

// Text shrinks with its chart, so a chart that spans the page is drawn a second
// time for narrow screens. Sizes are in half pixels, since the library rounds
// to whole units and would make thin bars vanish.
const (
	wideChart    = 2000
	narrowChart  = 880
	chartHeight  = 440
	labelSpacing = 170
	// Longer periods get a bar for each month, or each year.
	maxBars = 92
)

var (
	blue, orange = charts.ColorFromHex("#2f6fb3"), charts.ColorFromHex("#e0822d")
	labelFont    = charts.FontStyle{FontSize: 20, FontColor: charts.ColorFromHex("#4b5563")}
	theme        = charts.MakeTheme(charts.ThemeOption{
		AxisStrokeColor:    charts.ColorFromHex("#aab2be"),
		AxisSplitLineColor: charts.ColorFromHex("#d5dae1"),
		BackgroundColor:    charts.ColorWhite,
		TextColor:          labelFont.FontColor,
		SeriesColors:       []charts.Color{blue, orange, charts.ColorTransparent},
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
	option := charts.NewBarChartOptionWithData(c.withoutZeros())
	option.Theme, option.Padding = theme, charts.NewBox(4, 36, 16, 14)
	option.Horizontal, option.StackSeries = c.horizontal, new(len(c.series) > 1)
	option.BarSize = min(0.75, 0.18*float64(len(c.labels))) // Few bars would be slabs.
	option.ValueAxis = []charts.ValueAxisOption{c.valueAxis()}
	option.CategoryAxis = charts.CategoryAxisOption{
		Labels: c.labels, LabelFontStyle: labelFont, LabelCount: len(c.labels), BoundaryGap: new(true),
	}
	if c.overTime {
		option.CategoryAxis.Labels = thinned(c.labels, width/labelSpacing)
	} else {
		option.SeriesList[0].Label = charts.SeriesLabel{Show: new(true), FontStyle: labelFont, ValueFormatter: axisNumber, Distance: 10}
	}
	painter := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputSVG, Width: width, Height: chartHeight, Theme: theme})
	if err := painter.BarChart(option); err != nil {
		return "", fmt.Errorf("cannot draw %q: %w", c.Title, err)
	}
	svg, err := painter.Bytes()
	return template.HTML(svg), err
}

// withoutZeros leaves gaps, since a bar of no height is drawn as a line.
func (c chart) withoutZeros() [][]float64 {
	series := make([][]float64, len(c.series))
	for i, values := range c.series {
		for _, value := range values {
			series[i] = append(series[i], cmp.Or(value, charts.GetNullValue()))
		}
	}
	if len(series) > 1 {
		// The library starts a stack's axis 1 below its least value, unless that is 0.
		series = append(series, make([]float64, len(c.labels)))
	}
	return series
}

// thinned blanks labels at even steps. The library's own thinning moves those
// that it keeps away from their bars.
func thinned(labels []string, keep int) []string {
	kept := make([]string, len(labels))
	step := (len(labels) + keep - 1) / keep
	for i := step / 3; i < len(labels)-step/3; i += step {
		kept[i] = labels[i]
	}
	return kept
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
	axis := charts.ValueAxisOption{Min: new(0.0), Max: new(highest * 1.2), Show: new(c.overTime), SplitLineShow: new(c.overTime)}
	if c.overTime {
		step := roundStep(highest / 5)
		steps := math.Ceil(highest / step)
		axis.Max, axis.LabelCount = new(steps*step), int(steps)+1
		axis.LabelFontStyle, axis.ValueFormatter = labelFont, axisNumber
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

// axisNumber drops the noise of adding up steps such as 0.1.
func axisNumber(value float64) string {
	return humanize.Commaf(math.Round(value*1e9) / 1e9)
}

// usageCharts draws core hours, and GPU hours if there are any. Logs that give
// no CPU counts still give run time.
func (f *figures) usageCharts() []chart {
	labels, bars, unit := f.usageBars()
	series := func(seconds func(query.Usage) float64) []float64 {
		values := make([]float64, len(bars))
		for i, bar := range bars {
			values[i] = max(0, seconds(bar)/3600)
		}
		return values
	}
	main := chart{Title: "Core hours per " + unit, IfEmpty: "No job ran in this period.", labels: labels, overTime: true,
		series: [][]float64{series(func(u query.Usage) float64 { return u.CoreSeconds.Value() - u.LostCoreSeconds.Value() })}}
	switch {
	case f.total.LostCoreSeconds.Value() > 0:
		main.Note = "Orange is work lost to interruptions."
		main.series = append(main.series, series(func(u query.Usage) float64 { return u.LostCoreSeconds.Value() }))
	case !f.total.CoreSeconds.Valid():
		main.Title, main.Note = "Hours of run time per "+unit, "The logs do not say how many CPUs the jobs had."
		main.series[0] = series(func(u query.Usage) float64 { return u.WallSeconds.Value() })
	}
	if f.total.GPUSeconds.Value() == 0 {
		return []chart{main}
	}
	return []chart{main, {Title: "GPU hours per " + unit, labels: labels, overTime: true,
		series: [][]float64{series(func(u query.Usage) float64 { return u.GPUSeconds.Value() })}}}
}

// usageBars covers the whole months from the first use to the last.
func (f *figures) usageBars() (labels []string, bars []query.Usage, unit string) {
	days := slices.Sorted(maps.Keys(f.byDay))
	if len(days) == 0 {
		return nil, nil, "day"
	}
	firstDate, lastDate := days[0].Date(), days[len(days)-1].Date()
	first := query.DayOfDate(firstDate.AddDate(0, 0, 1-firstDate.Day()))
	end := query.DayOfDate(lastDate.AddDate(0, 1, 1-lastDate.Day()))
	unit, layout := "day", "2 Jan"
	if end-first > maxBars*30 {
		unit, layout = "year", "2006"
	} else if end-first > maxBars {
		unit, layout = "month", "Jan 2006"
	}
	for d := first; d < end; d++ {
		if label := d.Date().Format(layout); d == first || label != labels[len(labels)-1] {
			labels, bars = append(labels, label), append(bars, query.Usage{})
		}
		if used := f.byDay[d]; used != nil {
			bars[len(bars)-1].Add(*used)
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
		labels: []string{"0–1m", "1–10m", "10–60m", "1–6h", "6–24h", "1–7d", "longer"}, series: make([][]float64, 1)}
	counted := 0
	for _, limit := range []float64{60, 600, 3600, 6 * 3600, 24 * 3600, 7 * 24 * 3600, math.Inf(1)} {
		below, _ := slices.BinarySearch(sortedSeconds, limit)
		c.series[0], counted = append(c.series[0], float64(below-counted)), below
	}
	return c
}

func (f *figures) efficiencyChart(title, resource string, bins [efficiencyBins]int64) chart {
	c := chart{Title: title, IfEmpty: "The logs do not say how much of their " + resource + " these jobs used.",
		labels: []string{"0–20%", "20–40%", "40–60%", "60–80%", "80–100%", "more"}, series: make([][]float64, 1)}
	var measured int64
	for _, jobs := range bins {
		c.series[0] = append(c.series[0], float64(jobs))
		measured += jobs
	}
	c.Note = fmt.Sprintf("Jobs by the share of their %s used. Known for %s.",
		resource, words.Percent(schemas.FloatOf(float64(measured)/float64(f.jobCount))))
	return c
}
