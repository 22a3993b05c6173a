package report

import (
	"fmt"
	"math"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/schemas"
)

var efficiencyBins = [...]string{"0–20%", "20–40%", "40–60%", "60–80%", "80–100%", "over 100%"}

// efficiency is the share of some resource that jobs used.
type efficiency struct {
	jobs [len(efficiencyBins)]int64
	// The sums make a large job weigh more than a small one.
	usedSeconds, givenSeconds query.Total
}

func (e *efficiency) add(used, givenSeconds schemas.Float) {
	const bins = float64(len(efficiencyBins))
	if !used.Valid() {
		return
	}
	// A bin includes its upper end, so 20% is in the first and 100% in the fifth.
	fifths := math.Ceil(used.Value() * (bins - 1))
	e.jobs[int(min(max(fifths, 1), bins))-1]++
	e.usedSeconds.Add(query.Scaled(givenSeconds, used.Value()))
	e.givenSeconds.Add(givenSeconds)
}

func (e *efficiency) merge(part *efficiency) {
	for bin, jobs := range part.jobs {
		e.jobs[bin] += jobs
	}
	e.usedSeconds.Merge(part.usedSeconds)
	e.givenSeconds.Merge(part.givenSeconds)
}

func (e *efficiency) mean() schemas.Float {
	return ratio(e.usedSeconds.Value(), e.givenSeconds.Value())
}

// chart takes the words for what is shared, such as "CPU time used".
func (e *efficiency) chart(title, what string) *barChart {
	c := &barChart{Title: title}
	var measured int64
	for bin, jobs := range e.jobs {
		colour := plain
		if bin == 0 {
			colour = bad
		}
		c.add(efficiencyBins[bin], jobs, colour)
		measured += jobs
	}
	c.Note = fmt.Sprintf("Jobs by their share of %s. Known for %s.", what, words.Count(measured, "job"))
	return c
}
