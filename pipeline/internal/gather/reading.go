package gather

import (
	"context"
	"slices"
	"sync"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/pipeline/internal/update"
	"github.com/joblake/joblake/schemas"
)

// reading is one pass over a log's records, which may be in several pieces.
type reading struct {
	number update.Reading
	// log is the log as it will be once every month of the run is committed.
	log *catalog.Log
	// held is what the lake has of it already.
	held []catalog.Month
	// An event's place among its equals counts from the start of the file, so
	// held records from this second on are sent again, to be counted.
	resendFromUnix int64

	mutex sync.Mutex
	tally tally
}

// read parses a log into the intake. ancestor is the log that it starts with.
func (g *gathering) read(ctx context.Context, s *sighting, ancestor *catalog.Log, log *extract.Log, meter *meter) error {
	next := &catalog.Log{ID: s.id, Path: s.path, Format: s.format, SizeBytes: s.sizeBytes, Content: s.content}
	if err := g.settleYear(ctx, log, ancestor, next); err != nil {
		return err
	}
	r := &reading{log: next}
	if s.known != nil && !g.Replace {
		r.held, next.LastRejectLine = s.known.Months, s.known.LastRejectLine
	}
	for _, month := range r.held {
		r.resendFromUnix = max(r.resendFromUnix, month.HeldUntilUnix)
	}
	settings := extract.Settings{Zone: g.zoneFor(ancestor), FirstYear: next.Year}
	outcome, err := g.parse(ctx, r, log, settings, meter)
	if err == nil && r.tally.steppedBack {
		r.resendFromUnix = 0
		outcome, err = g.parse(ctx, r, log, settings, meter)
	}
	if err != nil {
		return err
	}

	if outcome.Zone != nil {
		next.Zone, next.ZoneStated = outcome.Zone.String(), outcome.ZoneStated
	}
	r.describe(g)
	g.intake.Accept(r.number, s.id, s.format, s.path)
	s.reading = r
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, name := range r.tally.slurmClusters {
		g.slurmClusters[name] = true
	}
	return nil
}

func (g *gathering) parse(ctx context.Context, r *reading, log *extract.Log, settings extract.Settings, meter *meter) (extract.Outcome, error) {
	r.number, r.tally = g.intake.NewReading(), tally{}
	var pieces sync.WaitGroup
	defer pieces.Wait()
	settings.Piece = func(parse func(extract.Sink)) {
		pieces.Add(1)
		g.crew.share(func() {
			defer pieces.Done()
			sink := g.newSink(r, meter)
			defer sink.close()
			parse(sink)
		})
	}
	sink := g.newSink(r, meter)
	defer sink.close()
	settings.Sink = sink
	return log.Parse(ctx, settings)
}

// describe fills in the log from the tally.
func (r *reading) describe(g *gathering) {
	log, found := r.log, &r.tally
	log.Records, log.Rejected, log.LastRejectLine = found.records, found.rejected, found.lastRejectLine
	log.FirstMicros, log.LastMicros = found.first.UnixMicro(), found.last.UnixMicro()
	if log.YearSource == "" && found.records > 0 {
		log.Year, log.YearSource = found.first.Value().In(g.zoneNamed(log.Zone)).Year(), schemas.FromLog
	}

	log.Months = slices.Clone(r.held)
	for i := range log.Months {
		// What the log now has in place of a provisional record replaces it,
		// as soon as a run takes in its month.
		month := &log.Months[i]
		if month.Pending = month.ProvisionalDays != 0; g.Window.Holds(month.Month) {
			month.Pending, month.ProvisionalDays = false, 0
		}
	}
	for _, seen := range found.months {
		month := log.MonthOf(seen.Month)
		if !g.Window.Holds(seen.Month) {
			month.Pending = month.Pending || seen.Pending
			continue
		}
		month.HeldBytes, month.HeldUntilUnix = max(month.HeldBytes, seen.HeldBytes), max(month.HeldUntilUnix, seen.HeldUntilUnix)
		month.ProvisionalDays |= seen.ProvisionalDays
	}
}
