package keys

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/joblake/joblake/pipeline/internal/spill"
	"github.com/joblake/joblake/transform"
)

func TestKeysKeepGroupsAndTheirOrder(t *testing.T) {
	groups := []transform.Group{
		{Number: -1 << 40}, {Number: -1, Part: math.MaxUint32}, {}, {Number: math.MaxUint32, Part: 3}, {Number: 1 << 32},
		{Number: 999_999_999_999_999_999}, {Scheduler: 127, Number: -5},
	}
	var all []spill.Key
	for _, group := range groups {
		key := OnDay(LastDay, Of(group))
		if Group(key) != group || Day(key) != LastDay {
			t.Errorf("%v comes back as %v on day %d", group, Group(key), Day(key))
		}
		all = append(all, key)
	}
	if !slices.IsSortedFunc(all, spill.Key.Compare) {
		t.Errorf("out of order: %x", all)
	}
}

func TestASetHoldsAllThatWasAddedInFewRanges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{50, 20 * maxRangesOfATask} {
		var builder Builder
		added := map[transform.Group]bool{}
		for range count {
			group := transform.Group{Scheduler: uint8(random.IntN(2)), Number: random.Int64N(int64(10 * count))}
			builder.Add(Number(group, group.Number))
			added[group] = true
		}
		set := builder.Set()
		cursor, numbers, extra := set.Cursor(), set.JobRanges(), 0
		for i := range 20 * count {
			group := transform.Group{Scheduler: uint8(i / (10 * count)), Number: int64(i % (10 * count))}
			holds := set.Holds(Of(group))
			if holds != cursor.Holds(Of(group)) || added[group] && !holds {
				t.Fatalf("%v: added %v, held %v", group, added[group], holds)
			}
			if added[group] && !slices.ContainsFunc(numbers, func(r [2]int64) bool { return r[0] <= group.Number && group.Number <= r[1] }) {
				t.Fatalf("%v is not in the job ranges", group)
			}
			if holds && !added[group] {
				extra++
			}
		}
		if len(set) > maxRangesOfATask || count <= maxRangesOfATask && extra > 0 {
			t.Errorf("%d numbers gave %d ranges and %d extra numbers", count, len(set), extra)
		}
	}
}

func TestAnEmptySetChoosesNoJobAndAllChoosesEvery(t *testing.T) {
	if none, all := Set(nil).JobRanges(), All.JobRanges(); none == nil || len(none) > 0 || all != nil {
		t.Errorf("got %#v and %#v", none, all)
	}
}
