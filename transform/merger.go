package transform

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

var (
	lineColumn        = schemas.Events.Index("source_line")
	provisionalColumn = schemas.Events.Index("source_provisional")
)

// Copy is one copy of an event, packed.
type Copy struct {
	// Row and Source together are the packed event. Source holds the columns that
	// name its log, unless Row does.
	Row, Source schemas.Row
	// Pass is the same for the copies from one pass over one log, and is 0 for an
	// event that is already in the lake.
	Pass uint64
}

// Merged is an event that [Merger.Merge] has made of one or more copies.
type Merged struct {
	Copy
	// ForFold is the start of Row that holds the columns which the fold reads.
	// Event holds at least those.
	ForFold schemas.Row
	Event   schemas.Event

	provisional bool
}

func (m *Merged) isOld() bool { return m.Pass == 0 }

func (m *Merged) unpackWhole() { schemas.Events.Unpack(m.Row+m.Source, &m.Event) }

// MergeOutcome says how a job's events differ from those that the lake held.
type MergeOutcome struct {
	// Added is how many more there are.
	Added int64
	// Changed says that they differ at all, and FoldChanged that the fold can see it.
	Changed, FoldChanged bool
}

// Merger decides which copies are the same event, and merges them. It reuses
// its memory from call to call.
type Merger struct {
	copies         []Merged
	sorted, events []*Merged
	outcome        MergeOutcome
}

// Merge returns the events that the copies tell of, in the order of
// [compareRecords]. It needs all copies of a job and second together. The events
// are valid until the next call, but their rows last as long as the copies' do.
func (m *Merger) Merge(copies []Copy) ([]*Merged, MergeOutcome) {
	m.copies = slices.Grow(m.copies[:0], len(copies))[:len(copies)]
	m.sorted = m.sorted[:0]
	m.events = m.events[:0]
	m.outcome = MergeOutcome{}
	hasProvisional := false
	for i, packed := range copies {
		// Only the columns before attrs are unpacked, until a copy turns out to have equals.
		c := &m.copies[i]
		c.Copy, c.ForFold = packed, schemas.Events.UnpackBefore(attrsColumn, packed.Row, &c.Event)
		c.provisional = findNumber(packed.Row[len(c.ForFold):], provisionalColumn) != 0
		m.sorted, hasProvisional = append(m.sorted, c), hasProvisional || c.provisional
	}
	// If any copies are equals, the sort must compare two of them. Most jobs have none, and need no second look.
	hasEquals := false
	slices.SortStableFunc(m.sorted, func(a, b *Merged) int {
		order := compareRecords(&a.Event, &b.Event)
		hasEquals = hasEquals || order == 0
		return order
	})
	if hasProvisional {
		m.dropSuperseded()
	}
	for rest := m.sorted; len(rest) > 0; {
		count := 1
		for hasEquals && count < len(rest) && compareRecords(&rest[0].Event, &rest[count].Event) == 0 {
			count++
		}
		if count == 1 {
			m.emit(rest[0])
		} else {
			m.mergeEquals(rest[:count])
		}
		rest = rest[count:]
	}
	return m.events, m.outcome
}

// dropSuperseded takes out each provisional record that was cut so early that
// it no longer equals its whole copy. That copy is in the same job and second.
func (m *Merger) dropSuperseded() {
	superseded := map[*Merged]bool{}
	for at, cut := range m.sorted {
		if cut.provisional && slices.ContainsFunc(m.sameSecond(at), cut.isSupersededBy) {
			superseded[cut] = true
			if cut.isOld() {
				m.outcome = MergeOutcome{Added: m.outcome.Added - 1, Changed: true, FoldChanged: true}
			}
		}
	}
	m.sorted = slices.DeleteFunc(m.sorted, func(c *Merged) bool { return superseded[c] })
}

// sameSecond returns the copies that have the job and second of the one at a position.
func (m *Merger) sameSecond(at int) []*Merged {
	isSame := func(i int) bool {
		a, b := &m.sorted[at].Event, &m.sorted[i].Event
		return a.JobID == b.JobID && a.EventTime.Unix() == b.EventTime.Unix()
	}
	first, last := at, at
	for first > 0 && isSame(first-1) {
		first--
	}
	for last+1 < len(m.sorted) && isSame(last+1) {
		last++
	}
	return m.sorted[first : last+1]
}

func (m *Merged) isSupersededBy(other *Merged) bool {
	if compareRecords(&other.Event, &m.Event) == 0 {
		return false
	}
	m.unpackWhole()
	other.unpackWhole()
	return supersedes(&other.Event, &m.Event)
}

// mergeEquals numbers the equals that each pass found, and merges those that
// have the same place.
func (m *Merger) mergeEquals(equals []*Merged) {
	for _, c := range equals {
		c.unpackWhole()
	}
	slices.SortStableFunc(equals, func(a, b *Merged) int {
		return cmp.Or(cmp.Compare(a.Pass, b.Pass), cmp.Compare(a.Event.SourceLine.Value(), b.Event.SourceLine.Value()))
	})
	firstOfPass := 0
	for i, c := range equals {
		if c.Pass != equals[firstOfPass].Pass {
			firstOfPass = i
		}
		place := i - firstOfPass
		if c.isOld() {
			place = placeOf(&c.Event)
		}
		c.Event.EventSeq = sequence(&c.Event, place)
	}
	// The old row keeps its source; of new ones, the first by path does.
	slices.SortStableFunc(equals, func(a, b *Merged) int {
		return cmp.Or(
			cmp.Compare(a.Event.EventSeq.Value(), b.Event.EventSeq.Value()),
			fold.CompareBools(b.isOld(), a.isOld()),
			cmp.Compare(a.Event.SourcePath, b.Event.SourcePath),
		)
	})
	for len(equals) > 0 {
		kept, count := equals[0], 1
		for ; count < len(equals) && equals[count].Event.EventSeq == kept.Event.EventSeq; count++ {
			mergeInto(&kept.Event, &equals[count].Event)
		}
		m.repack(kept)
		m.emit(kept)
		equals = equals[count:]
	}
}

func (m *Merger) repack(kept *Merged) {
	oldRow, oldForFold := kept.Row, kept.ForFold
	room := make([]byte, 0, len(kept.Row)+len(kept.Source))
	kept.Row, kept.Source = schemas.Borrow(schemas.Events.Pack(room, &kept.Event)), ""
	kept.ForFold = schemas.Events.UnpackBefore(attrsColumn, kept.Row, &kept.Event)
	m.outcome.Changed = m.outcome.Changed || kept.Row != oldRow
	m.outcome.FoldChanged = m.outcome.FoldChanged || kept.ForFold != oldForFold
}

func (m *Merger) emit(event *Merged) {
	m.events = append(m.events, event)
	if !event.isOld() {
		m.outcome = MergeOutcome{Added: m.outcome.Added + 1, Changed: true, FoldChanged: true}
	}
}

// Content returns the start of a packed event that holds what its record says,
// without the columns of its source. forFold is the start before attrs.
func Content(row, forFold schemas.Row) schemas.Row {
	end := len(forFold)
	if end < len(row) && row.Column(end) == attrsColumn {
		_, end = row.Text(end)
	}
	return row[:end]
}

// Repeats reports which of some packed events of one log can be left out, because
// an earlier line says the very same and merging would drop them anyway. The
// events have no source but their line.
func Repeats(rows []schemas.Row) (isRepeat []bool) {
	type firstSeen struct {
		position int
		line     int64
	}
	isRepeat, firsts := make([]bool, len(rows)), map[schemas.Row]firstSeen{}
	var event schemas.Event
	for i, row := range rows {
		forFold := schemas.Events.UnpackBefore(attrsColumn, row, &event)
		if HasPlace(&event) {
			break // In this kind of log, equal records are different events.
		}
		if findNumber(row[len(forFold):], provisionalColumn) != 0 {
			continue
		}
		content, line := Content(row, forFold), findNumber(row[len(forFold):], lineColumn)
		switch first, isSeen := firsts[content]; {
		case isSeen && first.line <= line:
			isRepeat[i] = true
			continue
		case isSeen:
			isRepeat[first.position] = true
		}
		firsts[content] = firstSeen{i, line}
	}
	return isRepeat
}

// findNumber returns the value of a column, or 0.
func findNumber(cells schemas.Row, column int) int64 {
	if at, found := cells.Find(column); found {
		number, _ := cells.Number(at)
		return number.Int()
	}
	return 0
}
