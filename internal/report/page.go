package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/joblake/joblake/internal/pages"
	"github.com/joblake/joblake/schemas"
)

//go:embed page.html.tmpl
var pageTemplate string

// page is the figures of one group, with what several of its parts need.
type page struct {
	*Report
	*figures
	group string

	// seconds is the page's total in its measure.
	measure   measure
	seconds   schemas.Float
	breakdown breakdown
	axis      timeAxis

	allWaits, waitsBefore sample
	queueWaits            map[named]sample
}

// content is what the template shows, from the top.
type content struct {
	Subject, Period, Dateline string
	Cautions                  []caution
	Findings                  []*finding
	Headlines                 []total
	Comparison                string
	// IfIdle is said in place of all figures.
	IfIdle                         string
	Sections                       []section
	HasCharges, HasEnergy, HasJobs bool
}

// section is a topic of the page.
type section struct {
	Title, Lede string
	Charts      []*timeChart
	Bars        []*barChart
	Tables      []*table
	// Remark is a reason of its own to show the section.
	Remark string
}

// withoutEmptyParts leaves out what has nothing to say.
func withoutEmptyParts(sections ...section) (shown []section) {
	for _, s := range sections {
		s.Charts = slices.DeleteFunc(s.Charts, (*timeChart).isEmpty)
		s.Bars = slices.DeleteFunc(s.Bars, (*barChart).isEmpty)
		s.Tables = slices.DeleteFunc(s.Tables, (*table).isEmpty)
		if len(s.Charts)+len(s.Bars)+len(s.Tables)+len(s.Remark) > 0 {
			shown = append(shown, s)
		}
	}
	return shown
}

func (r *Report) newPage(group string) *page {
	p := &page{Report: r, figures: r.current.of(group), group: group, axis: r.current.axis()}
	p.measure = mainMeasure(p.total.Usage())
	p.seconds = p.measure.seconds(p.total.Usage())
	p.breakdown = p.chooseBreakdown()
	p.queueWaits = p.waits.byQueue()
	p.allWaits, p.waitsBefore = together(p.queueWaits), together(r.compared.of(group).waits.byQueue())
	return p
}

func (r *Report) pageOf(group string) ([]byte, error) {
	p, subject := r.newPage(group), r.filters()
	if r.each != nil {
		subject = slices.Insert(subject, 0, nounOf(r.each)+" "+text(group).Text)
	}
	c, awards := r.heading(subject, r.clustersOf(group)), section{Title: "Awards", Tables: []*table{p.awardTable()}}
	c.Cautions, c.Findings = r.cautions(p.figures), p.findings()
	if p.jobs+p.total.Jobs() == 0 {
		c.IfIdle, c.Sections = "No job waited or ran in this period.", withoutEmptyParts(awards)
		return r.render(c)
	}
	totals := p.totals()
	c.Headlines, c.Comparison = headlines(totals), p.comparison()
	c.HasCharges, c.HasEnergy, c.HasJobs = p.total.Charge().Valid(), p.energyJoules.Value().Valid(), !r.NoNames
	c.Sections = withoutEmptyParts(
		section{
			Title: "Where the hours went", Lede: p.hoursLede(),
			Charts: []*timeChart{p.hoursChart(p.measure), p.hoursChart(gpuHours)}, Tables: p.hoursTables(),
		},
		section{Title: "Running and waiting", Charts: p.occupancyCharts(), Bars: []*barChart{p.capacityChart()}},
		awards,
		section{
			Title: "How jobs ended", Bars: []*barChart{p.outcomeChart()},
			Tables: []*table{p.causeTable(), p.loopTable(), p.holdTable(), p.hostTable()},
		},
		section{Title: "Use of what jobs held", Bars: p.efficiencyCharts(), Tables: []*table{p.wasteTable()}},
		section{
			Title: "Waits", Lede: p.waitLede(),
			Charts: []*timeChart{p.waitTrend()}, Tables: []*table{p.waitsByQueue(), p.waitsBySize()},
		},
		section{Title: "All figures", Tables: []*table{totalsTable(totals), p.coverageTable()}, Remark: p.shortfalls()},
	)
	return r.render(c)
}

// index lists the groups, the largest first.
func (r *Report) index(groups []string) ([]byte, error) {
	m := mainMeasure(r.current.all)
	secondsOf := func(group string) float64 { return m.seconds(r.current.of(group).total.Usage()).Value() }
	groups = slices.SortedStableFunc(slices.Values(groups), func(a, b string) int { return cmp.Compare(secondsOf(b), secondsOf(a)) })
	t := &table{ID: "groups", names: 1, headings: append(r.hoursHeadings(sentence(nounOf(r.each)), m), "Jobs")}
	for _, group := range groups {
		f, name := r.current.of(group), text(group)
		name.Link = pages.FileName(group)
		row := hoursCells(name, use{Usage: f.total.Usage(), charge: f.total.Charge()}, m, m.seconds(r.current.all))
		if f.total.Jobs() == 0 {
			clear(row[1:]) // Nothing ran, which is not unknown.
		}
		t.rows = append(t.rows, append(row, count(f.jobs)))
	}
	c := r.heading(slices.Insert(r.filters(), 0, "usage by "+nounOf(r.each)), r.Clusters)
	c.Cautions, c.Sections = r.cautions(nil), withoutEmptyParts(section{Tables: []*table{t}})
	return r.render(c)
}

func (r *Report) render(c content) ([]byte, error) {
	var html bytes.Buffer
	err := r.layout.Execute(&html, c)
	return html.Bytes(), err
}

// sentence gives text a capital.
func sentence(text string) string {
	first, sizeBytes := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[sizeBytes:]
}
