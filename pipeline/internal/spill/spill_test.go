package spill

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/joblake/joblake/schemas"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeAll(t *testing.T, store *Store, entries []Entry, files int) (names []Name) {
	t.Helper()
	for part := range slices.Chunk(entries, len(entries)/files+1) {
		writer := store.NewWriter()
		for _, entry := range part {
			writer.Add(entry)
		}
		name, err := writer.Close()
		must(t, err)
		names = append(names, name)
	}
	return names
}

func loadAll(t *testing.T, set Set, selection Selection, targetBytes int64) (loaded []Entry) {
	t.Helper()
	var loader Loader
	for _, selection.Keys = range set.Divide(selection.Keys, targetBytes) {
		groups, err := loader.Load(set, selection)
		must(t, err)
		for group := range groups {
			loaded = append(loaded, group...)
		}
		loader.KeepRows()
	}
	return loaded
}

func randomEntries(random *rand.Rand, count int) (entries []Entry) {
	for i := range count {
		key := Key{High: random.Uint64N(5)<<BucketShift | random.Uint64N(2), Low: random.Uint64N(40)<<32 | random.Uint64N(3)}
		entries = append(entries, Entry{key, Kind(i % 3), uint64(i), schemas.Row(strings.Repeat("x", random.IntN(40)))})
	}
	return entries
}

func TestAnyRangeComesBackInOrderFromMemoryOrDisk(t *testing.T) {
	for _, memoryBytes := range []int64{0, 20 << 10, 1 << 20} {
		t.Run(fmt.Sprint(memoryBytes), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 1))
			store, entries := NewStore(t.TempDir(), memoryBytes, 4<<10), randomEntries(random, 3000)
			names := writeAll(t, store, entries, 3)
			if memoryBytes == 0 {
				store = store.Reopened()
			}
			set, err := store.Open(names...)
			must(t, err)
			slices.SortStableFunc(entries, func(a, b Entry) int { return a.Key.Compare(b.Key) })
			isOdd := func(entry Entry) bool { return entry.Number%2 == 1 }
			for range 50 {
				from := random.IntN(len(entries))
				keys := Range{entries[from].Key, entries[from+random.IntN(len(entries)-from)].Key}
				want := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !keys.Holds(e.Key) || isOdd(e) })
				if got := loadAll(t, set, Selection{Keys: keys, Skip: isOdd}, 10<<10); !slices.Equal(got, want) {
					t.Fatalf("%v: got %d entries, want %d, or in another order", keys, len(got), len(want))
				}
			}
			store.Remove(names...)
			if left, _ := os.ReadDir(store.Dir()); len(left) > 0 || store.freeBytes.Load() != memoryBytes {
				t.Errorf("%d files and %d free bytes are left", len(left), store.freeBytes.Load())
			}
		})
	}
}

func TestBucketsAreMeasuredExactlyAndCanBeIgnored(t *testing.T) {
	store := NewStore(t.TempDir(), 0, 1<<10)
	entries := []Entry{{Key{2 << BucketShift, 7}, Stored, 0, "ab"}, {Key{1 << BucketShift, 9}, Stored, 1, "c"}, {Key{1 << BucketShift, 7}, Stored, 2, ""}}
	set, err := store.Open(writeAll(t, store, entries, 1)...)
	must(t, err)
	if sizes := set.BucketBytes(); sizes[1] != 2*headerBytes+1 || sizes[2] != headerBytes+2 {
		t.Errorf("bytes by bucket: %v", sizes)
	}
	if got := loadAll(t, set, Selection{Keys: Everything, AcrossBuckets: true}, 1<<10); !slices.Equal(got, []Entry{entries[2], entries[0], entries[1]}) {
		t.Errorf("got %v", got)
	}
}

func TestOversizedKeysAreFoundByRowsOrBytes(t *testing.T) {
	store := NewStore(t.TempDir(), 0, 256)
	entries := slices.Concat(slices.Repeat([]Entry{{Key: Key{Low: 1}}, {Key: Key{Low: 2}}}, 10),
		[]Entry{{Key: Key{Low: 2}}, {Key: Key{Low: 3}, Row: schemas.Row(strings.Repeat("x", 101))}})
	set, err := store.Open(writeAll(t, store, entries, 2)...)
	must(t, err)
	found, err := new(Loader).Oversized(set, Selection{Keys: Everything}, Limit{Rows: 10, SizeBytes: 100})
	if err != nil || !slices.Equal(found, entries[20:]) {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestAFileThatIsCutShortIsAnError(t *testing.T) {
	store := NewStore(t.TempDir(), 0, 1<<10)
	name := writeAll(t, store, randomEntries(rand.New(rand.NewPCG(2, 2)), 100), 1)[0]
	info, err := os.Stat(store.path(name))
	must(t, err)
	must(t, os.Truncate(store.path(name), info.Size()-3))
	if _, err := store.Reopened().Open(name); err == nil {
		t.Error("it was opened")
	}
}

func TestAFolderThatCannotBeWrittenIsAnError(t *testing.T) {
	writer := NewStore(t.TempDir()+"/gone", 0, 1<<10).NewWriter()
	writer.Add(Entry{Row: "row"})
	if _, err := writer.Close(); err == nil {
		t.Error("no error")
	}
}
