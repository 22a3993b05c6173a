package slurm

import (
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// times are the times that a record shows, facts or not.
type times struct {
	submit, eligible, start, end, lastSuspend schemas.Time
}

// jobSpan is the attempt that following steps belong to.
type jobSpan struct {
	id         string
	start, end schemas.Time
}

// choice is what a time can mean: two moments in the repeated autumn hour.
type choice struct{ clock.Moment }

// notBefore returns the first moment that is not before floor.
func (c choice) notBefore(floor schemas.Time) schemas.Time {
	if c.Early.Before(floor) {
		return c.Late
	}
	return c.Early
}

// timeReading is how the times of one record were read.
type timeReading struct {
	isLocal bool
	// choice is set near the repeated hour.
	choice *clock.Choice
	// onTrial is set in a copy of the record that tries one reading.
	onTrial *clock.Times
}

// readTimes returns the likeliest reading of the record's times, and of its poll's.
func (r *Record) readTimes(poll schemas.Time) (times, schemas.Time) {
	r.reading.isLocal, r.reading.choice = false, nil
	submit := r.readTime(Submit)
	eligible, start := submit, submit
	if r.text(Eligible) != r.text(Submit) {
		eligible = r.readTime(Eligible)
	}
	if r.text(Start) != r.text(Submit) {
		start = r.readTime(Start)
	}
	row := clock.Row{Submit: submit.Moment, Start: start.Moment, End: r.readTime(End).Moment, Poll: poll}
	if r.filled.has(LastResize) {
		row.Resize = r.momentOf(LastResize)
	}
	best := times{submit: submit.Early, start: start.Early, end: row.End.Early}
	if !r.clock.IsPlain(&row) {
		chosen := r.chooseTimes(row)
		best, poll = times{submit: chosen.Submit, start: chosen.Start, end: chosen.End}, chosen.Poll
	}
	best.eligible = eligible.notBefore(best.submit)
	if r.filled.has(LastSuspend) {
		ranSeconds := quantity.Number(r.text(SecondsBeforeSuspend)).Value()
		best.lastSuspend = r.readTime(LastSuspend).notBefore(best.start.AddSeconds(float64(ranSeconds)))
	}
	return best, poll
}

// chooseTimes lets the clock try each reading on a copy of the record.
func (r *Record) chooseTimes(row clock.Row) clock.Times {
	if r.reading.onTrial != nil {
		return *r.reading.onTrial
	}
	switch {
	case r.event.StepID != "" && r.job.id == r.event.JobID:
		row.JobStart = r.job.start
	case r.event.StepID != "":
	case r.kind == schemas.KindJobcomp:
		row.Order = clock.ByEnd
	case r.kind == schemas.KindSacct:
		row.Order = clock.ByJobNumber
	}
	r.reading.choice = new(r.clock.Choose(row, r.event, func(t clock.Times) *schemas.Event {
		trial := *r
		trial.out = new(record.Output)
		trial.event = new(*r.event)
		trial.texts = arena{}
		trial.reading.onTrial = &t
		trial.fillProgress(t.Poll)
		return trial.event
	}))
	return r.reading.choice.Times
}

func (r *Record) readTime(field Field) (c choice) {
	if !r.filled.has(field) {
		return c
	}
	c.Moment = r.momentOf(field)
	if !c.Early.Valid() {
		r.unreadable++
	}
	return c
}

func (r *Record) momentOf(field Field) clock.Moment {
	text := r.fields[field].Value
	stamp, rest, ok := clock.Cut(text)
	if !ok || rest != "" {
		stamp, ok = clock.ParseUnix(text)
		if !ok {
			stamp = r.readUnusualTime(text)
		}
	}
	stamp.Exact = stamp.Exact || r.UTC
	m := r.clock.Read(stamp)
	r.reading.isLocal = r.reading.isLocal || !stamp.Exact && m.Early.Valid()
	return m
}

func (r *Record) noteHowTimesWereRead() {
	if r.reading.choice != nil {
		r.reading.choice.Store(r.event)
	}
	if r.reading.isLocal {
		r.clock.MarkLocal(r.event)
	}
}

func (r *Record) readUnusualTime(text string) clock.Stamp {
	stamp, err := r.dates.Read(text, r.clock)
	if err != nil {
		r.err = err
	}
	return stamp
}

// IsTime reports whether text is spelled like a time.
func IsTime(text string) bool {
	if _, ok := clock.ParseUnix(text); ok {
		return true
	}
	_, ok := clock.ParseDate(text)
	return ok
}

// Settles reports whether text is a time that means the same whatever came
// before it, so that a parser with a fork of c can start at its record.
func Settles(c *clock.Clock, text string) bool {
	if _, ok := clock.ParseUnix(text); ok {
		return true
	}
	stamp, rest, ok := clock.Cut(text)
	return ok && rest == "" && c.Settles(stamp)
}
