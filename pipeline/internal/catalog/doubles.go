package catalog

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/load"
)

// Twins finds the logs of another cluster that are the same as a given one, though
// either may have grown, moved or been read in another zone.
type Twins struct {
	byFirstRecord map[uint64][]*Log
	// These are for logs that an earlier release read, whose first record is not known.
	byID    map[string][]*Log
	byStart map[pathAndTime][]*Log
}

type pathAndTime struct {
	path        string
	firstMicros int64
}

// NewTwins takes the catalog of the other cluster.
func NewTwins(other *Catalog) *Twins {
	t := &Twins{map[uint64][]*Log{}, map[string][]*Log{}, map[pathAndTime][]*Log{}}
	for _, log := range other.Logs {
		if log.Records == 0 {
			continue
		}
		start := pathAndTime{log.Path, log.FirstMicros}
		t.byFirstRecord[log.FirstRecordHash] = append(t.byFirstRecord[log.FirstRecordHash], log)
		t.byID[log.ID] = append(t.byID[log.ID], log)
		t.byStart[start] = append(t.byStart[start], log)
	}
	return t
}

func (t *Twins) of(log *Log) (twins []*Log) {
	if log.FirstRecordHash != 0 {
		twins = slices.Clip(t.byFirstRecord[log.FirstRecordHash])
	}
	// Each cluster takes its own records from a dump that names several.
	if strings.Contains(log.SlurmClusters, ",") {
		return twins
	}
	for _, other := range slices.Concat(t.byID[log.ID], t.byStart[pathAndTime{log.Path, log.FirstMicros}]) {
		// Once the state is lost, such a dump has only the name that its events give.
		isSharedOut := log.SlurmClusters != "" && other.SlurmClusters != "" && log.SlurmClusters != other.SlurmClusters
		if !isSharedOut && (log.FirstRecordHash == 0 || other.FirstRecordHash == 0) {
			twins = append(twins, other)
		}
	}
	return twins
}

// SharedMonths returns the months in which both clusters hold records of a log, once
// this one has loaded those in window.
func (t *Twins) SharedMonths(log *Log, window calendar.Window) []calendar.Month {
	twins := t.of(log)
	if len(twins) == 0 {
		return nil
	}
	var theirs []calendar.Month
	for _, twin := range twins {
		theirs = append(theirs, twin.HeldMonths(calendar.Never)...)
	}
	return slices.DeleteFunc(log.HeldMonths(window), func(month calendar.Month) bool { return !slices.Contains(theirs, month) })
}

// HeldMonths returns the months of which the lake has records of the log, or will have
// once those in window are loaded.
func (l *Log) HeldMonths(window calendar.Window) (months []calendar.Month) {
	if l.Unread && l.Records > 0 {
		first, last := l.Days()
		for month := first.Month(); month <= last.Month(); month++ {
			isLeftOut := func(m Holding) bool { return m.Month == month && !m.isHeldAfter(window) }
			if !slices.ContainsFunc(l.Months, isLeftOut) {
				months = append(months, month)
			}
		}
		return months
	}
	for _, month := range l.Months {
		if month.isHeldAfter(window) {
			months = append(months, month.Month)
		}
	}
	return months
}

func (m Holding) isHeldAfter(window calendar.Window) bool {
	return m.HeldBytes > 0 || m.ProvisionalDays != 0 || m.Pending && window.Holds(m.Month)
}

// Doubled counts, by month, the logs of c that the named other cluster holds too.
func (t *Twins) Doubled(c *Catalog, otherName string) []load.Omission {
	doubled := omissions{}
	for _, log := range c.Logs {
		for _, shared := range t.SharedMonths(log, calendar.Never) {
			month := Holding{Month: shared}
			if at := slices.IndexFunc(log.Months, func(m Holding) bool { return m.Month == shared }); at >= 0 {
				month = log.Months[at]
			}
			doubled.add(calendar.Window{From: shared, To: shared}, month.span(), 1)
		}
	}
	all := doubled.sorted()
	for i := range all {
		all[i].Detail = otherName
	}
	return all
}
