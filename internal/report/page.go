package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

//go:embed page.html.tmpl
var pageTemplate string

type page struct {
	Period, Scope, Zone string
	Totals              []total
	Comparison          string
	Cautions            []caution
	OverTime            []*timeChart
	Days                table
	// Hours stand above the distributions, and Tables below.
	Hours, Tables      []table
	Distributions      []*barChart
	HasEnergy, NoNames bool
}

func render(f, previous *figures) ([]byte, error) {
	waits := f.allWaits()
	content := page{
		Period: periodName(f.Period), Zone: f.Period.Zone.String(),
		Scope:  strings.Join(append([]string{f.withoutUserNames(strings.Join(f.Clusters, ", "))}, f.filters()...), " · "),
		Totals: compared(f.totals(waits), previous), Comparison: comparison(f, previous), Cautions: f.cautions(),
		OverTime: f.timeCharts(), Days: f.dayTable(), Distributions: f.distributions(waits),
		Hours:     []table{f.breakdownTable(), f.gpuTable()},
		Tables:    []table{f.causeTable(), f.holdTable(), f.waitsByQueue(), f.waitsBySize()},
		HasEnergy: f.energyJoules.Value().Valid(), NoNames: f.NoNames,
	}
	if !f.NoNames {
		content.Hours = append(content.Hours, f.userTable())
		content.Tables = append(content.Tables, f.idleCoreTable(), f.unusedMemoryTable(), f.loopTable(), f.outOfTimeTable(), f.hostTable())
	}
	content.Tables = append(content.Tables, f.coverageTable())

	// Parsed here, so that other commands do not pay for it at start-up.
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var html bytes.Buffer
	err = layout.Execute(&html, content)
	return html.Bytes(), err
}

func (f *figures) distributions(sortedWaits []float64) []*barChart {
	ofGPUs := []*barChart{
		f.gpuUse.chart("GPU efficiency", "GPU time used"), f.peakGPUUse.chart("Peak GPU use", "the GPUs busy at their peak"),
	}
	return append([]*barChart{
		f.outcomeChart(), waitChart(sortedWaits),
		f.cpuUse.chart("CPU efficiency", "CPU time used"), f.memoryUse.chart("Memory efficiency", "memory used"),
	}, slices.DeleteFunc(ofGPUs, (*barChart).Empty)...)
}

// sentence gives text a capital.
func sentence(text string) string {
	first, sizeBytes := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[sizeBytes:]
}
