package update

import (
	"math"
	"sync/atomic"

	"github.com/joblake/joblake/pipeline/internal/shuffle"
	"github.com/joblake/joblake/schemas"
)

// spans knows the days over which each family's events lie. Most jobs lie
// within one unit, and are folded there, while their events are at hand.
//
// Families share the slots of a table of fixed size. That can only make a span
// look longer, which sends the family the long way round.
type spans [1 << 20]atomic.Uint32

// A slot holds the last day plus one, above the complement of the first day, so
// that both halves only grow. Days past 2148 count as the whole of time.
const (
	dayBits   = 16
	dayMask   = 1<<dayBits - 1
	wholeTime = math.MaxUint32
)

func (s *spans) slot(family uint64) *atomic.Uint32 {
	// Neighbouring jobs get neighbouring slots, and HTCondor's clusters room for some procs.
	number := family >> numberShift
	if !isSlurm(family) {
		number = number*8 + family&(htcondorBit-1)
	}
	return &s[number%uint64(len(s))]
}

// note takes in an event. Families that a record links belong to no one unit.
func (s *spans) note(key uint64, event *schemas.Event) {
	family, day := key&familyMask, key>>shuffle.GroupShift
	if isLink(event) {
		s.scatter(slurmFamily(event.RawJobNumber.Value()))
	}
	if isLink(event) || day >= dayMask {
		s.scatter(family)
		return
	}
	for slot := s.slot(family); ; {
		old := slot.Load()
		wider := max(old>>dayBits, uint32(day)+1)<<dayBits | max(old&dayMask, ^uint32(day)&dayMask)
		if wider == old || slot.CompareAndSwap(old, wider) {
			return
		}
	}
}

// scatter keeps a family from being folded in any unit.
func (s *spans) scatter(family uint64) { s.slot(family).Store(wholeTime) }

// isWithin reports whether all the noted events of a family have keys in a range.
func (s *spans) isWithin(family uint64, keys shuffle.Range) bool {
	span := s.slot(family).Load()
	first, last := uint64(^span&dayMask), uint64(span>>dayBits-1)
	return span != wholeTime && keys.From <= first<<shuffle.GroupShift|family && last<<shuffle.GroupShift|family < keys.Until
}
