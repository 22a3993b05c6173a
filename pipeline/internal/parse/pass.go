package parse

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
)

// checkpointLagSeconds keeps a log's checkpoint this far behind its latest
// event. Daemons write events a little out of order, and one that is older than
// the checkpoint costs a pass over the whole log.
const checkpointLagSeconds = 60

// logPass is one pass of a parser over a log, which may be in several pieces.
type logPass struct {
	task     *taskState
	number   Pass
	progress *progress
	// window holds the months to load.
	window calendar.Window
	// yearSource is empty if the log gives its years.
	yearSource string
	// held is the log as the lake holds it. It is empty if all records are new.
	held *catalog.Log
	// The records up to resumed are not parsed again.
	resumed catalog.Checkpoint
	// An event's place among its equals counts from the start of the log, so held
	// events from this second on are sent again, to be counted.
	resendFromUnix int64
	// pieces is in the order of the log.
	pieces []*sink
}

var nothingHeld = new(catalog.Log)

// parseLog sends what is new in a log to the spill files, and completes result.
// continued is the known log that it starts with, or nil.
func (t *taskState) parseLog(ctx context.Context, log *extract.Log, continued *catalog.Log, result *logResult, progress *progress) error {
	if err := t.chooseYear(ctx, log, continued, result); err != nil {
		return err
	}
	pass := &logPass{task: t, progress: progress, window: t.Window, held: nothingHeld}
	if result.Log.AssumesYear() {
		pass.yearSource = result.Log.YearSource
	}
	if result.Known != catalog.NoMatch {
		pass.window, pass.held, result.Log.OverruledBy = t.WindowFor(continued), continued, continued.OverruledBy
		if t.Replace || continued.IsOutdated() {
			isReplaced := func(month catalog.Month) bool { return pass.window.Holds(month.Month) }
			pass.held = &catalog.Log{Months: slices.DeleteFunc(slices.Clone(continued.Months), isReplaced)}
		}
	}
	for _, month := range pass.held.Months {
		pass.resendFromUnix = max(pass.resendFromUnix, month.HeldUntilUnix)
	}
	settings := extract.Settings{Zone: t.ZoneFor(continued), FirstYear: result.Log.Year}
	outcome, err := pass.parse(ctx, log, settings)

	// A new event that is older than those sent again may have equals before it.
	if earliest := pass.earliestNewPlacedUnix(); err == nil && earliest < pass.resendFromUnix {
		pass.resendFromUnix = earliest
		outcome, err = pass.parse(ctx, log, settings)
	}
	if err != nil {
		return err
	}
	pass.describe(result, outcome)
	if log := result.Log; result.Known != catalog.NoMatch && !t.Replace && continued.Records > 0 && log.Records == 0 && log.Rejected > 0 {
		result.Pass = 0
		return errNothingReadable
	}
	return nil
}

var errNothingReadable = errors.New("none of its records can be read any more, so it keeps the events that it had; " +
	"give the --sacct-format that it was loaded with, or add --replace to drop them")

func (p *logPass) parse(ctx context.Context, log *extract.Log, settings extract.Settings) (extract.Outcome, error) {
	p.number, p.pieces, p.resumed = newPass(p.task.number, int(p.task.passes.Add(1))-1), nil, catalog.Checkpoint{}
	if saved := p.held.Checkpoint; saved != nil && p.held.IsHeld(p.window) && saved.PlacedUntilUnix <= p.resendFromUnix {
		p.resumed = *saved
	}

	// What is parsed between two pieces counts as a piece too.
	between := &currentSink{p.newSink()}
	var shared sync.WaitGroup
	settings.Sink, settings.SkipBytes = between, p.resumed.EndBytes
	settings.Piece = func(parse func(extract.Sink)) {
		between.close()
		piece := p.newSink()
		between.sink = p.newSink()
		shared.Add(1)
		p.task.worker.Share(func() {
			defer shared.Done()
			defer piece.close()
			parse(piece)
		})
	}
	outcome, err := log.Parse(ctx, settings)
	between.close()
	shared.Wait()
	return outcome, err
}

// currentSink passes records on to a sink that changes from time to time.
type currentSink struct{ *sink }

func (p *logPass) earliestNewPlacedUnix() int64 {
	earliest := p.resendFromUnix
	for _, piece := range p.pieces {
		earliest = min(earliest, piece.earliestNewPlacedUnix)
	}
	return earliest
}

// describe adds up the pieces in result.
func (p *logPass) describe(result *logResult, outcome extract.Outcome) {
	whole := p.resumed
	if whole.Records > 0 {
		result.Log.FirstRecordHash = p.held.FirstRecordHash
	}
	for _, piece := range p.pieces {
		result.Log.FirstRecordHash = cmp.Or(result.Log.FirstRecordHash, piece.firstRecordHash)
		whole.Add(piece.totals)
		result.Counts.Add(piece.counts)
	}
	result.Pass, result.Resumed = p.number, p.resumed.EndBytes > 0
	p.describeSlurmClusters(result)

	log := result.Log
	log.Records, log.Rejected, log.LastRejectLine = whole.Records, whole.Rejected, whole.LastRejectLine
	log.FirstMicros, log.LastMicros = whole.FirstMicros, whole.LastMicros
	log.Months, log.Checkpoint = p.months(), p.nextCheckpoint(whole)
	log.ReaderVersion = extract.ReaderVersion(log.Format)
	if outcome.SeveralFormats || result.Resumed && p.held.ReaderVersion != log.ReaderVersion {
		log.ReaderVersion = extract.ReaderVersion("")
	}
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
		log.Year, log.YearSource = schemas.UnixMicro(log.FirstMicros).Value().In(p.task.Location(log.Zone)).Year(), schemas.FromLog
	}
}

func (p *logPass) describeSlurmClusters(result *logResult) {
	var names []string
	if result.Resumed {
		names, result.Log.HasUnnamed = splitNames(p.held.SlurmClusters), p.held.HasUnnamed
	}
	for _, piece := range p.pieces {
		names, result.CutSlurmCluster = append(names, piece.slurmClusters...), cmp.Or(piece.cutSlurmCluster, result.CutSlurmCluster)
		result.Log.HasUnnamed = result.Log.HasUnnamed || piece.hasUnnamed
	}
	slices.Sort(names)
	result.Log.SlurmClusters, result.OnlySlurmCluster = strings.Join(slices.Compact(names), ","), p.task.Hints.OnlySlurmCluster
}

// months returns how much of each month the lake will hold.
func (p *logPass) months() []catalog.Month {
	log, window := catalog.Log{Months: slices.Clone(p.held.Months)}, p.window
	for i := range log.Months {
		// What the log now has in place of a provisional record replaces it, as
		// soon as a run takes in its month.
		if month := &log.Months[i]; window.Holds(month.Month) {
			month.Pending, month.ProvisionalDays = false, 0
		} else {
			month.Pending = month.ProvisionalDays != 0 || month.Pending && p.resumed.EndBytes > 0
		}
	}
	for _, piece := range p.pieces {
		for _, seen := range piece.months {
			month := log.MonthOf(seen.Month)
			month.Include(seen.FirstUnix, seen.LastUnix)
			if !window.Holds(seen.Month) {
				month.Pending = month.Pending || seen.Pending
				continue
			}
			month.HeldBytes, month.HeldUntilUnix = max(month.HeldBytes, seen.HeldBytes), max(month.HeldUntilUnix, seen.HeldUntilUnix)
			month.ProvisionalDays |= seen.ProvisionalDays
		}
	}
	return log.Months
}

// nextCheckpoint returns the end of the last piece that need not be parsed
// again if the log grows, or nil. The log's own end may yet change.
func (p *logPass) nextCheckpoint(whole catalog.Checkpoint) *catalog.Checkpoint {
	checkpoint := p.resumed
	for _, piece := range p.pieces[:len(p.pieces)-1] {
		placedUntil := piece.totals.PlacedUntilUnix
		if piece.hasProvisional || placedUntil > 0 && placedUntil > whole.PlacedUntilUnix-checkpointLagSeconds {
			break
		}
		checkpoint.Add(piece.totals)
	}
	if checkpoint.EndBytes == 0 {
		return nil
	}
	return new(checkpoint)
}
