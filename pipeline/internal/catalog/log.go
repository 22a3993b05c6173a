package catalog

import (
	"cmp"
	"iter"
	"slices"

	"github.com/joblake/joblake/extract"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Log is one log, under whatever names it has had.
type Log struct {
	ID, Path, Format string
	// Failure says why the last attempt to read it failed, if it did.
	Failure   string
	SizeBytes int64
	Content   Content

	Records, Rejected int64
	// LastRejectLine keeps a growing log from being warned about twice.
	LastRejectLine int64
	// The times of its earliest and latest record, if it has any.
	FirstMicros, LastMicros int64

	// Zone is empty if the log has only exact times.
	Zone       string
	ZoneStated bool
	Year       int
	YearSource string
	// FirstLineHash is set if the first record gives no year. Logs that start
	// with the same record must be given the same year.
	FirstLineHash uint64

	// FirstRecordHash stands for the first record that the cluster takes from the log,
	// whatever its zone. It is 0 if an earlier release read the log.
	FirstRecordHash uint64
	// ReaderVersion is 0 if the first release read it.
	ReaderVersion int
	// IsStale says that its events still hold values of a log that was unloaded.
	IsStale bool
	// The log says that it has every job between these times, unless they are 0.
	CoversFromUnix, CoversToUnix int64
	// IsCutShort says that it does not hold them all, since it lacks its end.
	IsCutShort bool
	Capacity   Capacity
	// SlurmClusters holds the names that its whole records give, in lower case,
	// sorted and joined by commas. HasUnnamed says that some record gives none.
	SlurmClusters string
	HasUnnamed    bool
	// OverruledBy holds the ids of the logs whose copies beat this log's, sorted.
	OverruledBy []string

	// Months lists, in order, the months in which the log has records.
	// While Unread, it may lack some.
	Months []Holding
	Unread bool
	// ResumePoint, if set, saves parsing the start of a large log when it has grown. It sums
	// up the records before the place from which the log is then parsed.
	ResumePoint *Totals
}

// Capacity is what a log has for the table capacity.
type Capacity struct {
	Records int64
	// Kinds holds the kinds of row that it lists in full, joined by commas. It lists them
	// between the two times, which are 0 for a dump made by hand.
	Kinds            string
	FromUnix, ToUnix int64
}

// Totals sums up the records in a stretch of a log's text, which ends at EndBytes.
type Totals struct {
	EndBytes                          int64
	Records, Rejected, LastRejectLine int64
	FirstMicros, LastMicros           int64
	// PlacedUntilUnix is the second after the latest event that is numbered by
	// its place among equals, or 0 if there is none.
	PlacedUntilUnix int64
}

// Add takes in the records that follow.
func (t *Totals) Add(next Totals) {
	if next.Records > 0 && (t.Records == 0 || next.FirstMicros < t.FirstMicros) {
		t.FirstMicros = next.FirstMicros
	}
	t.EndBytes = max(t.EndBytes, next.EndBytes)
	t.Records += next.Records
	t.Rejected += next.Rejected
	t.LastRejectLine = max(t.LastRejectLine, next.LastRejectLine)
	t.LastMicros = max(t.LastMicros, next.LastMicros)
	t.PlacedUntilUnix = max(t.PlacedUntilUnix, next.PlacedUntilUnix)
}

// Holding says how much of a log's records of one month the lake holds.
type Holding struct {
	Month calendar.Month
	// The lake holds each whole record that ends within HeldBytes of the log's
	// text. The latest of them is in the second HeldUntilUnix.
	HeldBytes, HeldUntilUnix int64
	// FirstUnix is the earliest start that the month's records tell of, which may lie in an
	// earlier month, and LastUnix their latest time. Both are 0 if an earlier release read them.
	FirstUnix, LastUnix int64
	// Pending says that the log has more records of this month.
	Pending bool
	// ProvisionalDays has a bit for each day of the month, from the lowest, on
	// which the lake holds a provisional record of the log.
	ProvisionalDays uint32
}

// Include widens the time of the month's records.
func (m *Holding) Include(firstUnix, lastUnix int64) {
	if m.LastUnix == 0 || firstUnix < m.FirstUnix {
		m.FirstUnix = firstUnix
	}
	m.LastUnix = max(m.LastUnix, lastUnix)
}

// MarkProvisional notes a provisional record on day.
func (m *Holding) MarkProvisional(day calendar.Day) {
	m.ProvisionalDays |= 1 << (day - m.Month.FirstDay())
}

// provisional yields the days that have provisional records.
func (m *Holding) provisional() iter.Seq[calendar.Day] {
	return func(yield func(calendar.Day) bool) {
		for offset := 0; m.ProvisionalDays>>offset != 0; offset++ {
			if m.ProvisionalDays>>offset&1 != 0 && !yield(m.Month.FirstDay()+calendar.Day(offset)) {
				return
			}
		}
	}
}

// HoldingOf returns the entry for month, which it adds if need be. The pointer
// lasts until the next call.
func (l *Log) HoldingOf(month calendar.Month) *Holding {
	at, found := slices.BinarySearchFunc(l.Months, month, func(m Holding, wanted calendar.Month) int { return cmp.Compare(m.Month, wanted) })
	if !found {
		l.Months = slices.Insert(l.Months, at, Holding{Month: month})
	}
	return &l.Months[at]
}

// MarkPartlyHeld notes that the lake has some records of a month, if others of it are pending.
func (l *Log) MarkPartlyHeld(month calendar.Month) {
	for i := range l.Months {
		if held := &l.Months[i]; held.Month == month && held.Pending {
			held.HeldBytes = 1 // No record is so short, so all are still read again.
		}
	}
}

// IsEmpty reports whether the log has no record of any kind, readable or not.
func (l *Log) IsEmpty() bool { return l.Records+l.Capacity.Records+l.Rejected == 0 }

// IsHeld reports whether the lake holds all the log's records in a window.
func (l *Log) IsHeld(window calendar.Window) bool {
	return !l.Unread && !slices.ContainsFunc(l.Months, func(m Holding) bool { return m.Pending && window.Holds(m.Month) })
}

// IsOutdated reports whether the log must be read again: it is stale, or was read by
// another reader than today's.
func (l *Log) IsOutdated() bool {
	return l.IsStale || l.ReaderVersion != extract.ReaderVersion(l.Format) && l.ReaderVersion != extract.ReaderVersion("")
}

// HasLeftovers reports whether the lake holds something of the log that may
// come of its being cut short.
func (l *Log) HasLeftovers() bool {
	return l.Rejected > 0 || slices.ContainsFunc(l.Months, func(m Holding) bool { return m.ProvisionalDays != 0 })
}

// HasProvisionalIn reports whether the log ends in a cut record on a day from first to last.
func (l *Log) HasProvisionalIn(first, last calendar.Day) bool {
	for _, month := range l.Months {
		for day := range month.provisional() {
			if first <= day && day <= last {
				return true
			}
		}
	}
	return false
}

// Days returns the days of the log's first and last record.
func (l *Log) Days() (first, last calendar.Day) {
	return calendar.DayOfMicros(l.FirstMicros), calendar.DayOfMicros(l.LastMicros)
}

// LastEventTime is NULL for a log without records, and for nil.
func (l *Log) LastEventTime() schemas.Time {
	if l == nil || l.Records == 0 {
		return schemas.Time{}
	}
	return schemas.UnixMicro(l.LastMicros)
}

// AssumesZone reports whether the log has local times in a zone that it does not state.
func (l *Log) AssumesZone() bool { return l.Zone != "" && !l.ZoneStated }

// AssumesYear reports whether the log's year did not come from the log.
func (l *Log) AssumesYear() bool { return l.YearSource != "" && l.YearSource != schemas.FromLog }
