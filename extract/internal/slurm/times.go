package slurm

import (
	"fmt"
	"math"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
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

// choice holds what a local time can mean: two moments in the repeated autumn
// hour, and otherwise the same one twice.
type choice [2]schemas.Time

// notBefore returns the first moment that is not before floor.
func (c choice) notBefore(floor schemas.Time) schemas.Time {
	if c[0].Before(floor) {
		return c[1]
	}
	return c[0]
}

func (r *Record) readTimes(phase phase, poll schemas.Time) times {
	r.hasLocalTime = false
	submit := r.readTime(Submit)
	eligible, start := submit, submit
	if r.text(Eligible) != r.text(Submit) {
		eligible = r.readTime(Eligible)
	}
	if r.text(Start) != r.text(Submit) {
		start = r.readTime(Start)
	}
	end := r.readTime(End)

	best := times{submit: submit[0], start: start[0], end: end[0]}
	if submit[0] != submit[1] || start[0] != start[1] || end[0] != end[1] {
		least := math.MaxInt
		for i := range 8 {
			reading := times{submit: submit[i>>2], start: start[i>>1&1], end: end[i&1]}
			if doubt := r.doubt(&reading, phase, poll); doubt < least {
				best, least = reading, doubt
			}
		}
	}
	best.eligible = eligible.notBefore(best.submit)
	if r.filled.has(LastSuspend) {
		ranSeconds := ParseNumber(r.text(SecondsBeforeSuspend)).Value()
		best.lastSuspend = r.readTime(LastSuspend).notBefore(best.start.AddSeconds(float64(ranSeconds)))
	}
	r.clock.Reach(r.placeInFile(&best))
	return best
}

// placeInFile returns the time by which records of this kind are ordered.
func (r *Record) placeInFile(t *times) schemas.Time {
	switch {
	case r.kind == schemas.KindJobcomp:
		return t.end
	case r.kind == schemas.KindSacct && r.event.StepID == "":
		return t.submit
	}
	return schemas.Time{}
}

// doubt weighs what speaks against one reading of times in the repeated hour.
func (r *Record) doubt(t *times, phase phase, poll schemas.Time) int {
	const outOfOrder, wrongDuration, wrongPlace = 16, 4, 1
	doubt := 0
	weigh := func(weight int, earlier, later schemas.Time) {
		if later.Valid() && later.Before(earlier) {
			doubt += weight
		}
	}
	weigh(outOfOrder, t.submit, t.start)
	weigh(outOfOrder, t.submit.Max(t.start), t.end)
	if r.event.StepID != "" && r.job.id == r.event.JobID {
		weigh(wrongPlace, r.job.start, t.start)
		weigh(wrongPlace, t.start, r.job.end)
	}
	until := t.end
	if phase == phaseRunning || phase == phaseWaiting {
		until = poll
	} else if poll.Valid() {
		weigh(outOfOrder, t.end, poll.AddSeconds(pollSlackSeconds))
		// The queue forgets a job some minutes after its end.
		weigh(wrongPlace, poll.AddSeconds(-3600), t.end)
	}
	if poll.Valid() {
		weigh(outOfOrder, t.submit, poll.AddSeconds(pollSlackSeconds))
	}
	if span := until.SecondsSince(t.start); span.Valid() && r.event.ElapsedSeconds.Valid() && phase != phaseWaiting {
		// A span that is too long may hide a suspension; one too short cannot be.
		switch spare := span.Value() - r.event.ElapsedSeconds.Value() - r.event.SuspendedSeconds.Value(); {
		case spare < -pollSlackSeconds:
			doubt += 2 * wrongDuration
		case spare >= 3600-pollSlackSeconds:
			doubt += wrongDuration
		}
	}
	if place := r.placeInFile(t); place.Valid() && r.clock.IsPast(place) && !r.clock.IsPast(place.AddSeconds(3600)) {
		doubt += wrongPlace
	}
	return doubt
}

func (r *Record) readTime(field Field) (moments choice) {
	if !r.filled.has(field) {
		return moments
	}
	text := r.fields[field].Value
	stamp, rest, ok := clock.Cut(text)
	if !ok || rest != "" {
		stamp, ok = clock.ParseUnix(text)
		if !ok {
			stamp = r.readUnusualTime(text)
		}
	}
	stamp.Exact = stamp.Exact || r.UTC
	moments[0], moments[1] = r.clock.Candidates(stamp)
	if !moments[0].Valid() {
		r.unreadable++
	} else if !stamp.Exact {
		r.hasLocalTime = true
	}
	return moments
}

func (r *Record) noteHowTimesWereRead() {
	if r.hasLocalTime {
		r.clock.MarkLocal(r.event)
	}
}

// readUnusualTime reads what SLURM_TIME_FORMAT or a spreadsheet made of a time.
func (r *Record) readUnusualTime(text string) clock.Stamp {
	date, ok := clock.ParseDate(text)
	if !ok {
		return clock.Stamp{}
	}
	if date.Swappable && date.Day != date.Month {
		dayFirst, known := r.dates.dayFirst(date)
		if !known {
			r.err = fmt.Errorf("day and month cannot be told apart in %q: write dates as 2024-03-04T09:05:00, "+
				"which Slurm does unless SLURM_TIME_FORMAT is set or a spreadsheet saves the file", text)
		} else if dayFirst {
			date.Day, date.Month = date.Month, date.Day
		}
	}
	if date.Abbreviation != "" && !date.Exact {
		stamp, err := r.clock.Exact(date)
		if err != nil {
			r.err = err
		}
		return stamp
	}
	return date.Stamp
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

// dateOrder learns from the head of a log whether 03/04/2024 is in March.
type dateOrder struct {
	head                       string
	sawDayFirst, sawMonthFirst bool
}

func (o *dateOrder) dayFirst(date clock.Date) (dayFirst, known bool) {
	o.study()
	dayFirst = o.sawDayFirst || date.Month > 12
	return dayFirst, dayFirst != (o.sawMonthFirst || date.Day > 12)
}

// study looks once at each date in the head that has a time of day after it.
func (o *dateOrder) study() {
	inDate := func(c byte) bool { return c-'0' <= 9 || c == '/' || c == '.' || c == '-' }
	for text := o.head; ; {
		blank := strings.IndexAny(text, " T")
		if blank < 0 {
			break
		}
		from, hourEnd := blank, blank+1+CountDigits(text[blank+1:])
		for from > 0 && inDate(text[from-1]) {
			from--
		}
		if date, ok := clock.ParseDate(text[from:min(len(text), hourEnd+len(":00"))]); ok && date.Swappable {
			o.sawDayFirst = o.sawDayFirst || date.Month > 12
			o.sawMonthFirst = o.sawMonthFirst || date.Day > 12
		}
		text = text[blank+1:]
	}
	o.head = ""
}
