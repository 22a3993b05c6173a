package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// resumeLagSeconds keeps a log's resume point this far behind its latest event. Daemons write
// events a little out of order, and one from before that point costs a pass over the whole log.
const resumeLagSeconds = 60

// describe adds up the pieces of a finished pass in result.
func (p *logPass) describe(result *logResult, outcome extract.Outcome) {
	log, whole := result.Log, p.resumed
	if whole.Records > 0 {
		log.FirstRecordHash = p.held.FirstRecordHash
	}
	earliestUnix := p.resendFromUnix
	for _, piece := range p.pieces {
		log.FirstRecordHash = cmp.Or(log.FirstRecordHash, piece.firstRecordHash)
		whole.Add(piece.totals)
		result.Counts.add(piece.counts)
		earliestUnix = min(earliestUnix, piece.earliestNewPlacedUnix)
	}
	if earliestUnix < p.resendFromUnix {
		result.ResendFromUnix = earliestUnix
	}
	result.Pass, result.Resumed = p.number, p.resumed.EndBytes > 0
	p.describeCapacity(result, outcome)
	p.describeSlurmClusters(result)

	log.Records = whole.Records
	log.Rejected, log.LastRejectLine = whole.Rejected, whole.LastRejectLine
	log.FirstMicros, log.LastMicros = whole.FirstMicros, whole.LastMicros
	log.Months = p.holdings()
	if outcome.SeveralFormats {
		// It gets no resume point, since only its whole text shows where each format starts.
		log.ReaderVersion = extract.ReaderVersion("")
	} else {
		log.ReaderVersion = extract.ReaderVersion(log.Format)
		log.ResumePoint = p.nextResumePoint(whole)
	}
	p.describeTimes(result, outcome)
}

func (p *logPass) describeSlurmClusters(result *logResult) {
	log := result.Log
	var names []string
	if result.Resumed {
		names, log.HasUnnamed = splitNames(p.held.SlurmClusters), p.held.HasUnnamed
	}
	for _, piece := range p.pieces {
		names = append(names, piece.slurm.whole...)
		log.HasUnnamed = log.HasUnnamed || piece.slurm.hasUnnamed
		result.CutSlurmCluster = cmp.Or(piece.slurm.cut, result.CutSlurmCluster)
	}
	slices.Sort(names)
	log.SlurmClusters = strings.Join(slices.Compact(names), ",")
	result.OnlySlurmCluster = p.task.Hints.OnlySlurmCluster
}

// describeTimes sets the span that the log covers, its zone and its year.
func (p *logPass) describeTimes(result *logResult, outcome extract.Outcome) {
	log := result.Log
	// A dump that has only other Slurm clusters' jobs covers nothing here.
	if !outcome.CoversTo.IsZero() && (log.Records > 0 || log.SlurmClusters == "") {
		log.CoversFromUnix, log.CoversToUnix = outcome.CoversFrom.Unix(), outcome.CoversTo.Unix()
		log.IsCutShort = outcome.IsCutShort
	}
	switch {
	case outcome.Zone != nil && (!result.Resumed || p.held.Zone == ""):
		log.Zone, log.ZoneStated = outcome.Zone.String(), outcome.ZoneStated
	case result.Resumed:
		log.Zone, log.ZoneStated = p.held.Zone, p.held.ZoneStated
	}
	if log.YearSource == "" && log.Records > 0 {
		first := schemas.UnixMicro(log.FirstMicros).Value().In(p.task.Location(log.Zone))
		log.Year, log.YearSource = first.Year(), schemas.FromLog
	}
}

// holdings returns how much of each month the lake will hold.
func (p *logPass) holdings() []catalog.Holding {
	log := catalog.Log{Months: slices.Clone(p.held.Months)}
	for i := range log.Months {
		// What the log now has in place of a provisional record replaces it, as
		// soon as a run takes in its month.
		if held := &log.Months[i]; p.window.Holds(held.Month) {
			held.Pending, held.ProvisionalDays = false, 0
		} else {
			held.Pending = held.ProvisionalDays != 0 || held.Pending && p.resumed.EndBytes > 0
		}
	}
	for _, piece := range p.pieces {
		for _, seen := range piece.seen {
			held := log.HoldingOf(seen.Month)
			held.Include(seen.FirstUnix, seen.LastUnix)
			if !p.window.Holds(seen.Month) {
				held.Pending = held.Pending || seen.Pending
				continue
			}
			held.HeldBytes = max(held.HeldBytes, seen.HeldBytes)
			held.HeldUntilUnix = max(held.HeldUntilUnix, seen.HeldUntilUnix)
			held.ProvisionalDays |= seen.ProvisionalDays
		}
	}
	return log.Months
}

// nextResumePoint returns the end of the last piece that need not be parsed again
// if the log grows, or nil. That is never the last piece, whose end may yet change.
func (p *logPass) nextResumePoint(whole catalog.Totals) *catalog.Totals {
	point := p.resumed
	for _, piece := range p.pieces[:len(p.pieces)-1] {
		placedUntil := piece.totals.PlacedUntilUnix
		if piece.hasProvisional || placedUntil > 0 && placedUntil > whole.PlacedUntilUnix-resumeLagSeconds {
			break
		}
		point.Add(piece.totals)
	}
	if point.EndBytes == 0 {
		return nil
	}
	return new(point)
}
