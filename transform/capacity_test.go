package transform

import (
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestTwoRowsOfOneLogAreNoShiftedCopies(t *testing.T) {
	const midnight = 1741046400
	course := func(log string, hour int64, offset schemas.Int) *schemas.Capacity {
		start := schemas.Unix(midnight + hour*hourSeconds)
		return &schemas.Capacity{
			Kind: schemas.CapacityReservation, Name: "course", StartTime: start, EndTime: start.AddSeconds(2 * hourSeconds),
			SourceID: log, UTCOffsetSeconds: offset,
		}
	}
	collected := func(hour int64) *schemas.Capacity { return course("collected", hour, schemas.Int{}) }
	byHand := func(hour int64) *schemas.Capacity { return course("by hand", hour, schemas.IntOf(0)) }
	for _, c := range []struct {
		name      string
		rows      []*schemas.Capacity
		wantHours []int64
	}{
		{"only the morning was collected", []*schemas.Capacity{collected(9), byHand(9), byHand(14)}, []int64{9, 14}},
		{"only the afternoon was", []*schemas.Capacity{collected(14), byHand(9), byHand(14)}, []int64{9, 14}},
		{"the zone is wrong", []*schemas.Capacity{collected(9), collected(14), byHand(3), byHand(8)}, []int64{9, 14}},
	} {
		var hours []int64
		// A later run merges the stored rows again.
		for _, row := range MergeCapacity(MergeCapacity(c.rows, ZoneChoice{}), ZoneChoice{}) {
			hours = append(hours, (row.StartTime.Unix()-midnight)/hourSeconds)
		}
		if !slices.Equal(hours, c.wantHours) {
			t.Errorf("%s: the reservations start at the hours %v, want %v", c.name, hours, c.wantHours)
		}
	}
}
