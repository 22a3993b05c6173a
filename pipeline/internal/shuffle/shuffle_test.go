package shuffle

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func TestRangesGiveEachRowOnceInOrder(t *testing.T) {
	for seed := range uint64(20) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		shuffle := NewSpace(dir, random.Int64N(40_000), 2000).New()
		writers := []*Writer{shuffle.Writer(), shuffle.Writer()}
		var want []Entry
		for i := range random.IntN(2000) {
			entry := Entry{Key: random.Uint64N(4)<<GroupShift | random.Uint64N(1<<(2*seed+1)), Tag: uint32(i), Row: schemas.Row(fmt.Sprint("row ", i))}
			writers[random.IntN(2)].Add(entry.Key, entry.Tag, entry.Row)
			want = append(want, entry)
		}
		writers[0].Release()
		writers[1].Release()
		if err := shuffle.Seal(); err != nil {
			t.Fatal(err)
		}

		var got []Entry
		var loader Loader
		for group := range uint64(4) {
			for _, keys := range (Set{shuffle}).Divide(Range{group << GroupShift, (group + 1) << GroupShift}, 3000) {
				equals, err := loader.Load(Set{shuffle}, keys, math.MaxUint64)
				if err != nil {
					t.Fatal(err)
				}
				for entries := range equals {
					slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Tag, b.Tag) })
					for _, entry := range entries {
						got = append(got, Entry{entry.Key, entry.Tag, schemas.Row([]byte(entry.Row))})
					}
				}
			}
		}
		slices.SortStableFunc(want, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: %d entries differ from the %d added", seed, len(got), len(want))
		}
		shuffle.Close()
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("Close left %v", left)
		}
	}
}

func TestASpillThatFailsIsReported(t *testing.T) {
	shuffle := NewSpace(filepath.Join(t.TempDir(), "absent"), 0, 100).New()
	writer := shuffle.Writer()
	writer.Add(1, 0, "row")
	writer.Release()
	if shuffle.Seal() == nil {
		t.Error("a row was lost without an error")
	}
}
