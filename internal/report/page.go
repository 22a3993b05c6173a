package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

//go:embed page.html.tmpl
var pageTemplate string

type page struct {
	Period, Clusters, Zone string
	Totals                 []total
	Cautions               []caution
	Usage, Distributions   []chart
	Days                   table
	Tables                 []table
}

type total struct {
	ID, Label string
	Value     cell
}

func render(f *figures, options Options) ([]byte, error) {
	var waits []float64
	for _, ofQueue := range f.waits {
		slices.Sort(*ofQueue)
		waits = append(waits, *ofQueue...)
	}
	slices.Sort(waits)
	var clusters []string
	for _, c := range f.coverage {
		clusters = append(clusters, c.cluster)
	}
	content := page{
		Period:   periodName(options),
		Clusters: strings.Join(clusters, ", "),
		Zone:     options.Zone.String(),
		Totals:   f.totals(waits),
		Cautions: f.cautions(),
		Usage:    f.usageCharts(),
		Days:     f.dayTable(),
		Distributions: []chart{
			f.outcomeChart(), waitChart(waits),
			f.efficiencyChart("CPU efficiency", "CPU time", f.cpuBins),
			f.efficiencyChart("Memory efficiency", "memory", f.memoryBins),
		},
		Tables: []table{
			f.userTable(), f.idleCoreTable(), f.unusedMemoryTable(), f.loopTable(), f.outOfTimeTable(),
			f.hostTable(), f.waitTable(), f.coverageTable(),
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
	inDoubt := count(f.jobsInDoubt)
	if f.outdated {
		inDoubt = text("")
	}
	return []total{
		{"jobs", "Jobs", count(f.jobCount)},
		{"core_hours", "Core hours", hours(f.total.CoreSeconds)},
		{"gpu_hours", "GPU hours", hours(f.total.GPUSeconds)},
		{"node_hours", "Node hours", hours(f.total.NodeSeconds)},
		{"billing_hours", "Billing hours", hours(f.total.BillingSeconds)},
		{"lost_core_hours", "Lost core hours", hours(f.total.LostCoreSeconds)},
		{"wall_hours", "Hours of run time", hours(f.total.WallSeconds)},
		{"cpu_efficiency", "CPU efficiency", percent(ratio(schemas.FloatOf(f.coreSecondsUsed), schemas.FloatOf(f.coreSecondsMeasured)))},
		{"median_wait", "Median wait", duration(query.Percentile(sortedWaits, 50))},
		{"jobs_in_doubt", "Jobs in doubt", inDoubt},
	}
}
