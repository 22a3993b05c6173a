package parse

import (
	"context"
	"errors"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/pipeline/internal/catalog"
)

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
	// resumed sums up the records at the log's start that are not parsed again.
	resumed catalog.Totals
	// Equal events, such as two updates of a job's size in one second, are numbered in the
	// order of their log. So that new ones go on from the right number, held events from
	// this second on are sent again.
	resendFromUnix int64
	// pieces is in the order of the log.
	pieces []*sink
}

var errNothingReadable = errors.New("none of its records can be read any more, so it keeps the events that it had; " +
	"give the --sacct-format that it was loaded with, or add --replace to drop them")

// parse sends what is new in the log to the spill files, and completes the result.
func (r *logReading) parse(ctx context.Context) error {
	err := r.parseOnce(ctx)
	if errors.Is(err, extract.ErrParseAgain) {
		return r.parseOnce(ctx)
	}
	return err
}

func (r *logReading) parseOnce(ctx context.Context) error {
	if err := r.chooseYear(ctx); err != nil {
		return err
	}
	pass, log := r.newPass(), r.result.Log
	outcome, err := r.log.Parse(ctx, extract.Settings{
		Zone:      r.task.ZoneFor(r.continued),
		FirstYear: log.Year,
		NewSink:   pass.newSink,
		SkipBytes: pass.resumed.EndBytes,
	})
	if err != nil {
		return err
	}
	pass.describe(&r.result, outcome)
	hadRecords := r.result.Known != catalog.NoMatch && r.continued.Records > 0
	if hadRecords && !r.task.Replace && log.Records == 0 && log.Rejected > 0 {
		return errNothingReadable
	}
	return nil
}

var nothingHeld = new(catalog.Log)

func (r *logReading) newPass() *logPass {
	t, log := r.task, r.result.Log
	number := passNumber(t.number, int(t.passes.Add(1))-1)
	p := &logPass{task: t, number: number, progress: r.progress, window: t.Window, held: nothingHeld}
	if log.AssumesYear() {
		p.yearSource = log.YearSource
	}
	if r.result.Known != catalog.NoMatch {
		log.OverruledBy = r.continued.OverruledBy
		p.continueLog(r.continued, t.Hints.ResendFromUnix[r.result.Known])
	}
	return p
}

// continueLog has the pass go on from what the lake holds of a known log. hintUnix may be 0.
func (p *logPass) continueLog(known *catalog.Log, hintUnix int64) {
	p.window, p.held = p.task.WindowFor(known), known
	if p.task.Replace || known.IsOutdated() {
		isReplaced := func(held catalog.Holding) bool { return p.window.Holds(held.Month) }
		p.held = &catalog.Log{Months: slices.DeleteFunc(slices.Clone(known.Months), isReplaced)}
	}
	for _, held := range p.held.Months {
		p.resendFromUnix = max(p.resendFromUnix, held.HeldUntilUnix)
	}
	if hintUnix != 0 {
		p.resendFromUnix = min(p.resendFromUnix, hintUnix)
	}
	point := p.held.ResumePoint
	if point != nil && p.held.IsHeld(p.window) && point.PlacedUntilUnix <= p.resendFromUnix {
		p.resumed = *point
	}
}
