package clock

import (
	"cmp"
	"math"
	"slices"

	"github.com/joblake/joblake/schemas"
)

const (
	// printSlackSeconds is how long after its date line a record may be printed, and
	// how far a run time may differ from its times.
	printSlackSeconds = 60
	// limitSlackSeconds is how long it may take to stop a job at its limit.
	limitSlackSeconds = 180
)

// RowOrder says how the rows of a dump are ordered.
type RowOrder uint8

// The orders of dumps: scontrol has none, jobcomp goes by end, and sacct by job number.
const (
	Unordered RowOrder = iota
	ByEnd
	ByJobNumber
)

// Row is the times in a record that sums up a job, such as a row of a dump.
type Row struct {
	Submit, Start, Resize, End Moment
	// Poll is when it was printed: the last time from [Clock.Next], or NULL.
	Poll  schemas.Time
	Order RowOrder
	// JobStart is, for a step, the start of its job if that is known.
	JobStart schemas.Time
}

// Times is one reading of a [Row].
type Times struct{ Submit, Start, Resize, End, Poll schemas.Time }

// IsPlain reports whether a row is far from the repeated hour, as nearly all are.
// Its times are then each Early, and it needs no [Clock.Choose].
func (c *Clock) IsPlain(row *Row) bool { return c.repeatSecondsIn(row) == 0 && c.order.records == 0 }

func (c *Clock) repeatSecondsIn(row *Row) int64 {
	return max(row.Submit.repeatSeconds, row.Start.repeatSeconds, row.Resize.repeatSeconds,
		row.End.repeatSeconds, c.last.repeatSeconds)
}

// Choice is the likeliest reading of a row, and all that are possible.
type Choice struct {
	Times
	likeliest schemas.Reading
	readings  []schemas.Reading
}

// Store lists the readings in the event that was made of c.Times.
func (c *Choice) Store(event *schemas.Event) { c.likeliest.Store(event, c.readings) }

// trial is a reading with the times that gave it.
type trial struct {
	schemas.Reading
	times Times
	// faults counts what cannot be true of it.
	faults int
}

// Choose weighs each way to read the next row. stated has the row's job id, state and
// durations, and try returns the event that the format makes of the given times.
func (c *Clock) Choose(row Row, stated *schemas.Event, try func(Times) *schemas.Event) Choice {
	poll, pollHour := Moment{Early: row.Poll, Late: row.Poll}, eitherHour
	if row.Poll.Valid() && row.Poll == c.last.in(c.last.hour) {
		poll, pollHour = c.last.Moment, c.last.hour
	}
	place := c.order.placeOf(&row, stated.JobID)
	repeatSeconds := float64(c.repeatSecondsIn(&row))

	var trials []trial
	for _, times := range combinations(&row, poll) {
		t := trial{Reading: schemas.ReadingsOf(try(times))[0], times: times}
		if t.ResizeTime.Valid() {
			t.ResizeTime = times.Resize
		}
		t.weigh(stated, repeatSeconds)
		if place.hour.against(place.Moment, times.place(row.Order)) || pollHour.against(poll, times.Poll) {
			t.AgainstOrder = true
		}
		t.InBothHours = place.inBothHours
		trials = append(trials, t)
	}
	trials = possible(trials)
	if place.isInOrder {
		c.order.reach(place.Moment, provenHour(trials, place.Moment, row.Order, place.hour))
	}

	// A step has no place of its own in the file, and is stored beside its job.
	likeliest := trials[max(0, slices.IndexFunc(trials, func(t trial) bool {
		return t.AgainstDuration == trials[0].AgainstDuration && !t.StartTime.Before(row.JobStart)
	}))]
	choice := Choice{Times: likeliest.times, likeliest: likeliest.Reading}
	for _, t := range trials {
		choice.readings = append(choice.readings, t.Reading)
	}
	return choice
}

// rowPlace is the time by which a row is ordered, and the hour that earlier rows suggest.
type rowPlace struct {
	Moment
	hour                   side
	isInOrder, inBothHours bool
}

// placeOf returns the place of the next row, and notes its job.
func (o *order) placeOf(row *Row, jobID string) (p rowPlace) {
	number := schemas.LeadingNumber(jobID).Value()
	switch {
	case row.Order == Unordered:
		return p
	case row.Order == ByEnd:
		p = rowPlace{Moment: row.End, hour: o.expect(row.End, 0), isInOrder: true}
	case row.Submit.repeatSeconds == 0 || o.isNextSubmission(row.Submit, number):
		p = rowPlace{Moment: row.Submit, hour: o.expectSubmission(row.Submit), isInOrder: true}
	default:
		p = rowPlace{Moment: row.Submit}
	}
	if p.repeatSeconds == 0 {
		return p
	}
	// A job that runs every few minutes comes back to a time that it has had.
	job := o.job(jobID)
	hasMoved := math.Abs(p.Early.SecondsSince(job.previous.Early).Value()) > sameTimeSeconds
	if p.isAmbiguous() && job.beganEarlier && hasMoved && job.hasHad("", p.Moment) {
		p.hour, p.inBothHours = secondHour, true
	}
	job.add("", p.Moment, p.hour)
	o.jobNumber = max(o.jobNumber, number)
	return p
}

func (t *Times) place(order RowOrder) schemas.Time {
	if order == ByEnd {
		return t.End
	}
	return t.Submit
}

// combinations returns each way to put a row's ambiguous times in the first or the second hour.
func combinations(row *Row, poll Moment) []Times {
	all := []Times{{row.Submit.Early, row.Start.Early, row.Resize.Early, row.End.Early, poll.Early}}
	for i, m := range [...]Moment{row.Submit, row.Start, row.Resize, row.End, poll} {
		if !m.isAmbiguous() {
			continue
		}
		for _, t := range all {
			fields := [...]*schemas.Time{&t.Submit, &t.Start, &t.Resize, &t.End, &t.Poll}
			*fields[i] = m.Late
			all = append(all, t)
		}
	}
	return all
}

// weigh notes what speaks against a reading within its own record.
func (t *trial) weigh(stated *schemas.Event, repeatSeconds float64) {
	// A time out of order weighs more than a run time, which a wrong zone also spoils.
	const outOfOrder, tooShort = 2, 1
	var latest schemas.Time
	printed := t.times.Poll.AddSeconds(printSlackSeconds)
	for _, next := range []schemas.Time{t.SubmitTime, t.StartTime, t.ResizeTime, t.EndTime, printed} {
		if next.Valid() && next.Before(latest) {
			t.faults += outOfOrder
		}
		latest = latest.Max(next)
	}
	// A queue forgets a job some minutes after its end.
	t.AgainstOrder = t.times.Poll.SecondsSince(t.EndTime).Value() >= repeatSeconds && repeatSeconds > 0

	span := cmp.Or(t.EndTime, t.EventTime).SecondsSince(t.StartTime)
	ranSeconds := span.Value() - stated.SuspendedSeconds.Value()
	switch elapsed, limit := stated.ElapsedSeconds, stated.TimeLimitSeconds; {
	case !span.Valid():
	case elapsed.Valid() && span.Value() < elapsed.Value()-printSlackSeconds:
		t.faults += tooShort
	case elapsed.Valid():
		// A span that is too long is not impossible, since it may hide a suspension.
		t.AgainstDuration = math.Abs(ranSeconds-elapsed.Value()) >= repeatSeconds-printSlackSeconds
	case limit.Valid() && stated.State == schemas.Timeout:
		t.AgainstDuration = math.Abs(ranSeconds-limit.Value()) > limitSlackSeconds
	case limit.Valid():
		t.AgainstDuration = ranSeconds > limit.Value()+limitSlackSeconds
	}
}

// possible returns the different readings with the fewest faults, the likeliest first. It drops
// one that has a start or an end where the likeliest has none, or the reverse: a format fills
// other columns by which times are known, and a reading can change only times.
func possible(trials []trial) []trial {
	slices.SortStableFunc(trials, func(a, b trial) int {
		return cmp.Or(cmp.Compare(a.faults, b.faults), a.Compare(&b.Reading))
	})
	best := trials[0]
	trials = slices.DeleteFunc(trials, func(t trial) bool {
		return t.faults > best.faults || t.StartTime.Valid() != best.StartTime.Valid() || t.EndTime.Valid() != best.EndTime.Valid()
	})
	return slices.CompactFunc(trials, func(a, b trial) bool { return a.Reading == b.Reading })
}

// provenHour returns the hour of a row's place if its own times and durations prove
// one, and otherwise the hour that was expected.
func provenHour(trials []trial, place Moment, order RowOrder, expected side) side {
	at := trials[0].times.place(order)
	for _, t := range trials {
		if t.AgainstDuration == trials[0].AgainstDuration && t.times.place(order) != at {
			return expected
		}
	}
	if at == place.Early {
		return firstHour
	}
	return secondHour
}
