package parse

import (
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// countParsed counts a log that was parsed. before is nil for a new one.
func (o *Output) countParsed(result *logResult, before *catalog.Log) {
	log := result.Log
	if before != nil && before.IsOutdated() {
		o.ReadAgain++
		if log.Rejected <= before.Rejected {
			result.Counts.Rejected, result.Counts.FirstRejectLine = 0, 0 // They have been warned of.
		}
	}
	o.add(result.Counts)
	if result.Counts.Rejected > 0 {
		o.RejectPaths = append(o.RejectPaths, log.Path)
	}
	if log.Rejected > 0 || before != nil && before.Rejected > 0 {
		o.StaleRejects[log.ID] = 0
		if result.Resumed {
			o.StaleRejects[log.ID] = before.ResumePoint.LastRejectLine
		}
	}
	if log.YearSource == schemas.FromMtime {
		o.YearsGuessed++
	}
	if log.Zone != "" {
		o.Zones[log.Zone]++
	}
}

// countOthers counts what a file holds that was skipped or failed.
func (o *Output) countOthers(file *catalog.File) {
	for _, other := range file.Others {
		if other.Status == schemas.SourceFailed {
			o.Failures = append(o.Failures, Failure{other.Path, other.Reason})
		} else {
			o.Skipped++
			// The longest reason names what the file is, and what to give instead.
			if len(other.Reason) > len(o.SkippedExample.Reason) {
				o.SkippedExample = Failure{other.Path, other.Reason}
			}
		}
	}
}
