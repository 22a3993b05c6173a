package query

import (
	"context"
	"iter"
	"slices"
	"sort"
	"time"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// MonthLayout is how a month is written.
const MonthLayout = "2006-01"

const secondsPerDay = 86400

// Day is a local date, as days since 1970.
type Day int64

// DayOfDate takes a date written as midnight UTC.
func DayOfDate(date time.Time) Day { return Day(date.Unix() / secondsPerDay) }

// Date returns the day as midnight UTC.
func (d Day) Date() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// Month returns the day's month, as midnight UTC of its first day.
func (d Day) Month() time.Time { return monthOf(d.Date()) }

// Period is some whole months in one zone.
type Period struct {
	Zone *time.Location
	// FirstMonth and LastMonth are those given to [NewPeriod].
	FirstMonth, LastMonth time.Time
	// from is the first instant of the period, and until the first after it.
	from, until schemas.Time
}

// NewPeriod takes months, both included, as midnight UTC of their first day. The
// zero time leaves that end open.
func NewPeriod(firstMonth, lastMonth time.Time, zone *time.Location) Period {
	p := Period{Zone: zone, FirstMonth: firstMonth, LastMonth: lastMonth}
	if lastMonth.IsZero() {
		lastMonth = time.Date(9999, time.November, 1, 0, 0, 0, 0, time.UTC)
	}
	p.from, p.until = p.midnight(DayOfDate(firstMonth)), p.midnight(DayOfDate(lastMonth.AddDate(0, 1, 0)))
	return p
}

// Previous returns as many months before the period, both of whose ends must be set.
func (p Period) Previous() Period {
	months := (p.LastMonth.Year()-p.FirstMonth.Year())*12 + int(p.LastMonth.Month()-p.FirstMonth.Month()) + 1
	return NewPeriod(p.FirstMonth.AddDate(0, -months, 0), p.FirstMonth.AddDate(0, -1, 0), p.Zone)
}

// DayOf returns the local date of t.
func (p Period) DayOf(t schemas.Time) Day {
	year, month, dayOfMonth := t.Value().In(p.Zone).Date()
	return DayOfDate(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC))
}

// midnight returns the first instant of d. It searches, because time.Date
// promises nothing where a zone skips or repeats midnight.
func (p Period) midnight(d Day) schemas.Time {
	earliest := (int64(d) - 1) * secondsPerDay
	offset := sort.Search(2*secondsPerDay, func(seconds int) bool {
		return p.DayOf(schemas.Unix(earliest+int64(seconds))) >= d
	})
	return schemas.Unix(earliest + int64(offset))
}

// Days returns the number of days in the period.
func (p Period) Days() int64 { return int64(p.DayOf(p.until) - p.DayOf(p.from)) }

// SecondsOf returns the length of a day, as far as it is over by now.
func (p Period) SecondsOf(d Day, now time.Time) float64 {
	return max(p.midnight(d+1).Min(schemas.TimeOf(now)).SecondsSince(p.midnight(d)).Value(), 0)
}

// Holds reports whether t lies in the period.
func (p Period) Holds(t schemas.Time) bool { return !t.Before(p.from) && t.Before(p.until) }

// Overlaps reports whether any time from first to last lies in the period.
func (p Period) Overlaps(first, last schemas.Time) bool {
	return !last.Before(p.from) && first.Before(p.until)
}

// Covers reports whether the job was waiting or running at any time in the period.
func (p Period) Covers(job *schemas.Job) bool {
	return p.Overlaps(job.FirstEventTime.Min(job.SubmitTime).Min(job.StartTime), job.LastEventTime.Max(job.EndTime))
}

// From returns the period's first instant.
func (p Period) From() schemas.Time { return p.from }

// Until returns the first instant after the period.
func (p Period) Until() schemas.Time { return p.until }

// HasBeginning reports whether the period was given a beginning.
func (p Period) HasBeginning() bool { return !p.FirstMonth.IsZero() }

// Since returns the part of the period from a moment on.
func (p Period) Since(moment schemas.Time) Period {
	p.from = p.from.Max(moment)
	return p
}

// Within returns the omissions that reach into the period.
func (p Period) Within(omissions []load.Omission) []load.Omission {
	return slices.DeleteFunc(slices.Clone(omissions), func(o load.Omission) bool {
		return !p.Overlaps(schemas.TimeOf(o.From), schemas.TimeOf(o.To))
	})
}

// EventFiles lists the files that may hold events of the period.
func (s Source) EventFiles(p Period) []load.File {
	first, last := p.from.Value().Format(MonthLayout), p.until.AddSeconds(-1).Value().Format(MonthLayout)
	return slices.DeleteFunc(s.Files(schemas.Events.Table), func(file load.File) bool { return file.Month < first || file.Month > last })
}

// LastMonth returns the last month in zone that has an event and has begun by
// now, as midnight UTC of its first day. It is the zero time if there is none.
func (s Source) LastMonth(ctx context.Context, zone *time.Location, now time.Time) (time.Time, error) {
	thisMonth := monthOf(now.In(zone))
	until := NewPeriod(thisMonth, thisMonth, zone).until
	var newest schemas.Time
	for _, cluster := range s.Chosen() {
		last, err := s.NewestEvent(ctx, cluster, until, until)
		if err != nil {
			return time.Time{}, err
		}
		newest = newest.Max(last)
	}
	if !newest.Valid() {
		return time.Time{}, nil
	}
	return monthOf(newest.Value().In(zone)), nil
}

// NewestEvent returns the time of a cluster's last event before until, or NULL. If the
// manifest shows that this is not before enough, it reads no file and returns enough.
func (s Source) NewestEvent(ctx context.Context, cluster *load.Cluster, until, enough schemas.Time) (newest schemas.Time, err error) {
	// A file is named for its first day, so the last file has the newest event.
	for _, file := range slices.Backward(cluster.Files(schemas.Events.Table)) {
		firstDay, _ := time.Parse(time.DateOnly, file.Name)
		_, last, isKnown := file.Times()
		switch first := schemas.TimeOf(firstDay); {
		case !first.Before(until):
			continue
		case isKnown && last.Before(until) && !first.Before(enough):
			return enough, nil
		}
		if newest, err = s.lastEventBefore(ctx, file, until); err != nil || newest.Valid() {
			break
		}
	}
	return newest, err
}

func monthOf(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), 1, 0, 0, 0, 0, time.UTC) }

func (s Source) lastEventBefore(ctx context.Context, file load.File, until schemas.Time) (newest schemas.Time, err error) {
	err = s.Execute(ctx, Scan[schemas.Event, schemas.Time]{
		Table: schemas.Events, Files: []load.File{file}, Query: load.Query{Columns: []string{"event_time"}},
		Read: func(_ string, events iter.Seq[*schemas.Event]) (last schemas.Time) {
			for event := range events {
				if event.EventTime.Before(until) {
					last = last.Max(event.EventTime)
				}
			}
			return last
		},
		Collect: func(last schemas.Time) { newest = newest.Max(last) },
	})
	return newest, err
}
