package report

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// finding is something that the reader should know, with the hours that it is about.
type finding struct {
	Figure, Unit string
	Colour       colour
	// Says is a sentence that can stand alone, and Detail says who or why.
	Says, Detail string
	seconds      float64
}

const (
	maxFindings = 5
	// A smaller share of the hours is not worth the reader's first look.
	minTroubleShare = 0.01
	// Usage varies by less than this from one period to the next, and no machine is quite full.
	minLargeShare = 0.1
)

// findings returns the largest in hours first. Each is worded in the file of its topic.
func (p *page) findings() []*finding {
	all := slices.Concat(p.capacityFindings(), []*finding{
		p.changeFinding(), p.failureFinding(), p.lostWorkFinding(), p.idleFinding(idleCores, coreHours, "CPUs"),
		p.idleFinding(idleGPUs, gpuHours, "GPUs"), p.waitFinding(), p.awardFinding(),
	})
	all = slices.DeleteFunc(all, func(f *finding) bool { return f == nil })
	slices.SortStableFunc(all, func(a, b *finding) int { return cmp.Compare(b.seconds, a.seconds) })
	return all[:min(len(all), maxFindings)]
}

func newFinding(seconds schemas.Float, m measure, colour colour) *finding {
	return &finding{Figure: hours(seconds).Text, Unit: m.name, Colour: colour, seconds: seconds.Value()}
}
