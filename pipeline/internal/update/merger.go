package update

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// record is one copy of an event, old or new. Only its head is unpacked until
// it turns out to have equals.
type record struct {
	event     schemas.Event
	row, head schemas.Row
	tag       uint32
}

func (r *record) isOld() bool { return readingOf(r.tag) == 0 }

// merger turns the copies in a unit into its events, one family at a time.
type merger struct {
	origins []schemas.Row
	rows    *load.Encoder
	// changed says that the unit's rows differ from the old ones, and added
	// how many more there are.
	changed bool
	added   int64

	// The last family's events, their packed heads, and whether the fold would
	// see anything new in them.
	events  []*schemas.Event
	heads   []schemas.Row
	touched bool

	records []record
	order   []*record
	packed  []byte
}

// merge appends a family's events to m.rows.
func (m *merger) merge(entries []shuffle.Entry) {
	m.events, m.heads, m.touched = m.events[:0], m.heads[:0], false
	m.records, m.order = slices.Grow(m.records[:0], len(entries))[:len(entries)], m.order[:0]
	hasProvisional := false
	for i, entry := range entries {
		if reading := readingOf(entry.Tag); reading == 0 || m.origins[reading] != "" {
			r := &m.records[i]
			r.row, r.tag = entry.Row, entry.Tag
			r.head = schemas.Events.UnpackBefore(attrsColumn, entry.Row, &r.event)
			m.order = append(m.order, r)
			hasProvisional = hasProvisional || entry.Tag&provisionalTag != 0
		}
	}
	slices.SortStableFunc(m.order, func(a, b *record) int { return transform.CompareRecords(&a.event, &b.event) })
	if hasProvisional {
		m.dropSuperseded()
	}
	for rest := m.order; len(rest) > 0; {
		count := 1
		for count < len(rest) && transform.CompareRecords(&rest[0].event, &rest[count].event) == 0 {
			count++
		}
		if only := rest[0]; count == 1 {
			m.emit(only, m.origins[readingOf(only.tag)])
		} else {
			m.mergeEquals(rest[:count])
		}
		rest = rest[count:]
	}
}

// dropSuperseded takes out each provisional record that was cut so early that
// it no longer equals its whole copy. That copy is in the same job and second.
func (m *merger) dropSuperseded() {
	var superseded []*record
	for at, cut := range m.order {
		if cut.tag&provisionalTag == 0 {
			continue
		}
		isNear := func(i int) bool {
			other := &m.order[i].event
			return other.JobID == cut.event.JobID && other.EventTime.Unix() == cut.event.EventTime.Unix()
		}
		first, last := at, at
		for first > 0 && isNear(first-1) {
			first--
		}
		for last+1 < len(m.order) && isNear(last+1) {
			last++
		}
		if slices.ContainsFunc(m.order[first:last+1], func(other *record) bool { return m.supersedes(other, cut) }) {
			superseded = append(superseded, cut)
		}
	}
	for _, cut := range superseded {
		if cut.isOld() {
			m.changed, m.touched, m.added = true, true, m.added-1
		}
	}
	m.order = slices.DeleteFunc(m.order, func(r *record) bool { return slices.Contains(superseded, r) })
}

func (m *merger) supersedes(other, cut *record) bool {
	if transform.CompareRecords(&other.event, &cut.event) == 0 {
		return false
	}
	m.unpackWhole(other)
	m.unpackWhole(cut)
	return transform.Supersedes(&other.event, &cut.event)
}

func (m *merger) unpackWhole(r *record) {
	schemas.Events.Unpack(r.row+m.origins[readingOf(r.tag)], &r.event)
}

// mergeEquals numbers the equals that each reading found, and merges those
// that have the same place.
func (m *merger) mergeEquals(equals []*record) {
	for _, r := range equals {
		m.unpackWhole(r)
	}
	slices.SortStableFunc(equals, func(a, b *record) int {
		return cmp.Or(cmp.Compare(readingOf(a.tag), readingOf(b.tag)), cmp.Compare(a.event.SourceLine.Value(), b.event.SourceLine.Value()))
	})
	place := 0
	for i, r := range equals {
		if place++; i == 0 || readingOf(r.tag) != readingOf(equals[i-1].tag) {
			place = 0
		}
		if !r.isOld() {
			r.event.EventSeq = transform.Sequence(&r.event, place)
		}
	}
	// The old row keeps its source; of new ones, the first by path does.
	slices.SortStableFunc(equals, func(a, b *record) int {
		return cmp.Or(cmp.Compare(a.event.EventSeq.Value(), b.event.EventSeq.Value()),
			cmp.Compare(min(readingOf(a.tag), 1), min(readingOf(b.tag), 1)), cmp.Compare(a.event.SourcePath, b.event.SourcePath))
	})
	for len(equals) > 0 {
		kept, count := equals[0], 1
		for ; count < len(equals) && equals[count].event.EventSeq == kept.event.EventSeq; count++ {
			transform.Merge(&kept.event, &equals[count].event)
		}
		m.emitMerged(kept)
		equals = equals[count:]
	}
}

func (m *merger) emitMerged(kept *record) {
	oldRow, oldHead := kept.row, kept.head
	m.packed = schemas.Events.Pack(m.packed[:0], &kept.event)
	kept.row = schemas.Row(m.packed)
	kept.head = schemas.Events.UnpackBefore(attrsColumn, kept.row, &kept.event)
	m.changed, m.touched = m.changed || kept.row != oldRow, m.touched || kept.head != oldHead
	m.emit(kept, "")
}

func (m *merger) emit(r *record, origin schemas.Row) {
	m.rows.Append(r.row, origin)
	m.events, m.heads = append(m.events, &r.event), append(m.heads, r.head)
	if !r.isOld() {
		m.changed, m.touched, m.added = true, true, m.added+1
	}
}
