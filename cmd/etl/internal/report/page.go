package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

//go:embed page.html.tmpl
var pageTemplate string

type page struct {
	Period, Clusters, Zone string
	Totals                 []total
	Usage, Distributions   []chart
	Days                   table
	Tables                 []table
}

type total struct {
	ID, Label string
	Value     cell
}

func render(f *figures, options Options) ([]byte, error) {
	for _, waits := range f.waits {
		slices.Sort(waits)
	}
	waits := slices.Concat(slices.Collect(maps.Values(f.waits))...)
	slices.Sort(waits)
	content := page{
		Period:   periodName(options),
		Clusters: strings.Join(options.Clusters, ", "),
		Zone:     options.Zone.String(),
		Totals:   f.totals(waits),
		Usage:    f.usageCharts(),
		Days:     f.dayTable(),
		Distributions: []chart{
			f.outcomeChart(), waitChart(waits),
			f.efficiencyChart("CPU efficiency", "CPU time", f.cpuBins),
			f.efficiencyChart("Memory efficiency", "memory", f.memoryBins),
		},
		Tables: []table{
			f.userTable(), f.idleCoreTable(), f.unusedMemoryTable(), f.loopTable(), f.hostTable(), f.waitTable(), f.coverageTable(),
		},
	}
	// Parsed here, so that other commands do not pay for it at start-up.
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = layout.Execute(&html, content)
	return html.Bytes(), err
}

func (f *figures) totals(sortedWaits []float64) []total {
	return []total{
		{"jobs", "Jobs", count(f.jobs)},
		{"core_hours", "Core hours", hours(f.total.core)},
		{"gpu_hours", "GPU hours", hours(f.total.gpu)},
		{"billing_hours", "Billing hours", hours(f.total.billed)},
		{"lost_core_hours", "Lost core hours", hours(f.total.lostCore)},
		{"wall_hours", "Hours of run time", hours(f.total.wall)},
		{"cpu_efficiency", "CPU efficiency", percent(ratio(schemas.FloatOf(f.coreSecondsUsed), schemas.FloatOf(f.coreSecondsMeasured)))},
		{"median_wait", "Median wait", duration(percentile(sortedWaits, 50))},
	}
}
