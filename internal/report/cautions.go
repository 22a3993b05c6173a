package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/caveat"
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
	for _, found := range f.caveats {
		if found.Kind == caveat.Doubt && len(f.doubts) > 0 {
			continue // Each doubt gets its own explanation.
		}
		if found.Example != "" && !f.NoNames {
			found.Says += " (such as " + found.Example + ")"
		}
		all = append(all, caution{text(strings.ToUpper(found.Says[:1]) + found.Says[1:] + ".").Text, "What to do: " + found.Try + "."})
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
