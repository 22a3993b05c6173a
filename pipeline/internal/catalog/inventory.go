package catalog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

// Inventory sums up the logs for those who ask questions of the lake.
func (c *Catalog) Inventory(now time.Time) load.Inventory {
	inventory := load.Inventory{Zone: c.UsualZone(), Covered: c.covered(now), Refused: c.Refused(), Doubled: c.Doubled}
	notLoaded, rejected := omissions{}, omissions{}
	for _, log := range c.Logs {
		if log.Failure != "" {
			inventory.FailedFiles++
		}
		if log.IsCutShort {
			inventory.CutShort = append(inventory.CutShort, unixSpan(log.CoversFromUnix, log.CoversToUnix))
		}
		if log.Rejected > 0 && log.Records > 0 {
			first, last := log.Days()
			rejected.add(calendar.Window{From: first.Month(), To: last.Month()}, log.span(), log.Rejected)
		}
		for _, month := range log.Months {
			if month.Pending {
				notLoaded.add(calendar.Window{From: month.Month, To: month.Month}, month.span(), 1)
			}
		}
	}
	inventory.CutShort = load.JoinSpans(inventory.CutShort)
	inventory.NotLoaded, inventory.Rejected = notLoaded.sorted(), rejected.sorted()
	for _, other := range othersOf(c.Files) {
		if other.Status == schemas.SourceFailed {
			inventory.FailedFiles++
		}
	}
	return inventory
}

// Refused returns each refusal once, however many logs have its records.
func (c *Catalog) Refused() (refused []load.Omission) {
	for _, refusal := range c.Refusals {
		if job := (load.Omission{Span: refusal.span(), Count: 1, Detail: refusal.Reason}); !slices.Contains(refused, job) {
			refused = append(refused, job)
		}
	}
	return refused
}

// covered keeps a dump that ends in the future apart from the others, since it was made
// by a wrong clock and covers nothing yet.
func (c *Catalog) covered(now time.Time) []load.Span {
	var past, future []load.Span
	for _, log := range c.Logs {
		span := unixSpan(log.CoversFromUnix, log.CoversToUnix)
		switch {
		case log.CoversToUnix == 0 || log.IsCutShort || log.Failure != "" || span.To.Before(span.From):
		case span.To.After(now):
			future = append(future, span)
		default:
			past = append(past, span)
		}
	}
	return append(load.JoinSpans(past), future...)
}

func unixSpan(fromUnix, toUnix int64) load.Span {
	return load.Span{From: time.Unix(fromUnix, 0).UTC(), To: time.Unix(toUnix, 0).UTC()}
}

func (l *Log) span() load.Span {
	return load.Span{From: time.UnixMicro(l.FirstMicros).UTC(), To: time.UnixMicro(l.LastMicros).UTC()}
}

// span is the whole month if an earlier release read the log.
func (m Holding) span() load.Span {
	if m.LastUnix == 0 {
		return monthSpan(m.Month)
	}
	return unixSpan(m.FirstUnix, m.LastUnix)
}

func monthSpan(month calendar.Month) load.Span {
	return unixSpan(month.FirstDay().Start().Unix(), (month+1).FirstDay().Start().Unix()-1)
}

// span is all time if an earlier release refused the job.
func (r Refusal) span() load.Span {
	const year2200Unix = 7258118400
	return unixSpan(r.FirstUnix, cmp.Or(r.LastUnix, year2200Unix))
}

// omissions joins those of the same months, so that the inventory does not grow with the logs.
type omissions map[calendar.Window]load.Omission

func (o omissions) add(months calendar.Window, span load.Span, count int64) {
	joined, isKnown := o[months]
	if !isKnown || span.From.Before(joined.From) {
		joined.From = span.From
	}
	if span.To.After(joined.To) {
		joined.To = span.To
	}
	joined.Count += count
	o[months] = joined
}

func (o omissions) sorted() []load.Omission {
	return slices.SortedFunc(maps.Values(o), func(a, b load.Omission) int {
		return cmp.Or(a.From.Compare(b.From), a.To.Compare(b.To), cmp.Compare(a.Count, b.Count))
	})
}
