package transform

import (
	"bytes"
	"testing"

	"github.com/joblake/joblake/transform/internal/notation"
)

func TestARecordIsWrittenAlikeInEveryZoneAndYear(t *testing.T) {
	written := func(line string, utcOffsetSeconds int64) ([]byte, int) {
		identity, _ := IdentityOf(notation.Event(line))
		identity, year := identity.AsWritten(utcOffsetSeconds)
		return identity.AppendTo(nil), year
	}
	// 14 November at 22:13:20, read in UTC and 2023, and in Berlin and 2022.
	inUTC, year := written("event 7.0 0 001", 0)
	inBerlin, otherYear := written("event 7.0 -31539600 001", 3600)
	if !bytes.Equal(inUTC, inBerlin) || year != 2023 || otherYear != 2022 {
		t.Errorf("got %q in %d, and %q in %d", inUTC, year, inBerlin, otherYear)
	}
	if other, _ := written("event 7.0 0 001", 3600); bytes.Equal(inUTC, other) {
		t.Error("23:13:20 is written like 22:13:20")
	}
}
