package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/joblake/joblake/internal/words"
)

const minuteLayout = "2006-01-02 15:04"

// caution is a reason not to trust the figures. These stand right below the totals.
type caution struct{ Title, Text string }

func (f *figures) cautions() []caution {
	var all []caution
	if f.IsOutdated() {
		all = append(all, caution{"The lake is not yet upgraded.",
			"The release that wrote it did not look for doubts, gaps or failed starts. The next etl run upgrades it."})
	}
	for _, c := range f.coverage {
		if len(c.gaps) > 0 {
			all = append(all, f.gapCaution(c))
		}
	}
	for _, doubt := range slices.SortedFunc(maps.Keys(f.doubts), named.compare) {
		jobs, explained := f.doubts[doubt], words.ExplainDoubt(doubt.name)
		title := fmt.Sprintf("%s in doubt (%s)", words.Count(jobs.offered, "job"), doubt.name)
		if largest := jobs.top[0]; !f.NoNames {
			title += ", such as " + f.label(largest.cluster, largest.JobID).Text
		}
		all = append(all, caution{title + ".", explained.Says + " " + explained.Try})
	}
	for _, warning := range f.summary.Cautions(!f.NoNames) {
		all = append(all, caution{"Note:", text(warning).Text + "."})
	}
	return all
}

func (f *figures) gapCaution(c *coverage) caution {
	first := c.gaps[0]
	stretch := first.From.In(f.Period.Zone).Format(minuteLayout) + " to " + first.To.In(f.Period.Zone).Format(minuteLayout)
	return caution{
		fmt.Sprintf("%s in the dumps of %s.", words.Count(int64(len(c.gaps)), "gap"), text(c.cluster).Text),
		fmt.Sprintf("No dump covers %s, so jobs may be missing. etl status lists every gap, and says how to fill them.", stretch),
	}
}
