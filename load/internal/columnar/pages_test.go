package columnar

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/joblake/joblake/schemas"
)

func TestOnlyEncodingsThatOldSparkReadsAreWritten(t *testing.T) {
	want := []format.Encoding{format.Plain, format.RLE, format.DeltaBinaryPacked, format.DeltaByteArray, format.RLEDictionary}
	table := schemas.Events.Table
	written := encode(t, table, randomRows(rand.New(rand.NewPCG(2, 2)), table, 400))
	file, err := parquet.OpenFile(bytes.NewReader(written), int64(len(written)))
	must(t, err)
	var got []format.Encoding
	for _, chunk := range file.Metadata().RowGroups[0].Columns {
		got = append(got, chunk.MetaData.Encoding...)
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestValuesInRunsComeBack(t *testing.T) {
	// The dictionaries need indexes of 0 to 17 bits.
	for _, distinct := range []int64{1, 2, 17, 256, 257, 1<<16 + 1} {
		rows := make([]schemas.Row, 0, 3*distinct)
		for i := range distinct {
			event := schemas.Event{JobID: fmt.Sprint(i), UserName: fmt.Sprint("u", i), MaxRSSBytes: schemas.IntOf(i << 10)}
			rows = append(rows, slices.Repeat(eventRows(event), 3)...)
		}
		got, err := decode(encode(t, schemas.Events.Table, rows), schemas.Events.Table, nil, Filter{})
		if err != nil || !slices.Equal(got, rows) {
			t.Errorf("%d distinct values: the rows differ: %v", distinct, err)
		}
	}
}

func TestColumnsThatAreEqualOrNearlySoComeBack(t *testing.T) {
	one, two := schemas.IntOf(1), schemas.IntOf(2)
	want := eventRows(
		schemas.Event{
			JobID: "1", RawJobID: "1", WorkDir: "ab", Command: "a", UserName: "x", Account: "x", Queue: "y", QOS: "x",
			ExitCode: one, ExitSignal: one, HoldCode: one, Checkpointed: schemas.BoolOf(true),
			Doubts: []string{"a", "b"}, Conflicts: []string{"a"}, TimeReadings: []string{"a", "b"},
		},
		schemas.Event{
			JobID: "2", RawJobID: "2", WorkDir: "c", Command: "bc", UserName: "y", Account: "y", Queue: "x",
			ExitCode: two, ExitSignal: two, HoldCount: one, Conflicts: []string{"b"},
		},
		schemas.Event{QOS: "y", StartCount: one},
	)
	got, err := decode(encode(t, schemas.Events.Table, want), schemas.Events.Table, nil, Filter{})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSharingTheColumnsChangesNoByte(t *testing.T) {
	table := schemas.Events.Table
	alone, shared := NewEncoder(table), NewEncoder(table)
	pieces := 0
	shared.Share = func(piece func()) {
		pieces++
		go piece()
	}
	for seed := range uint64(3) {
		for _, row := range randomRows(rand.New(rand.NewPCG(seed, 6)), table, 500) {
			alone.Append(row)
			shared.Append(row)
		}
		want, err := alone.Marshal()
		must(t, err)
		if got, err := shared.Marshal(); err != nil || !bytes.Equal(got, want) || pieces < 20 {
			t.Errorf("row group %d differs, or %d pieces are too few: %v", seed, pieces, err)
		}
	}
}

func TestDeltasOfEveryWidthComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for span := int64(0); span <= maxDeltaSpan; span = 2*span + 1 {
		for _, count := range []int{1, 2, miniblockValues + 1, miniblockValues + 2, blockValues + 1, blockValues + 2} {
			values, least := make([]int64, count), []int64{math.MinInt64, -span / 2, math.MaxInt64 - span}[random.IntN(3)]
			for i := range values {
				values[i] = least + []int64{0, span, random.Int64N(span + 1)}[random.IntN(3)]
			}
			if random.IntN(3) == 0 {
				slices.Sort(values)
			}
			got, err := parquet.DeltaBinaryPacked.DecodeInt64(nil, appendDeltas(nil, values))
			if err != nil || !slices.Equal(got, values) {
				t.Fatalf("%d values from %d that span %d: %v", count, least, span, err)
			}
		}
	}
}

func TestNumbersAndTextsAtTheExtremesComeBack(t *testing.T) {
	var events []schemas.Event
	for i := range int64(maxNumberEntries + 2) {
		events = append(events, schemas.Event{
			MemoryBytes: schemas.IntOf((math.MaxInt64 - i) * (1 - i%2*2)),
			// Neighbours share half of their last rune, or one is the start of the other.
			JobID:   strings.Repeat("a", 30) + []string{"é", "è", "", "è1"}[i%4],
			WorkDir: strings.Repeat("/long", int(i%3*200)),
		})
	}
	want := eventRows(events...)
	got, err := decode(encode(t, schemas.Events.Table, want), schemas.Events.Table, nil, Filter{})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the rows differ: %v", err)
	}
}

func TestAPageOfMeasuredValuesShrinksAndComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	var page []byte
	for range 20_000 {
		page = fmt.Append(page, random.IntN(1e7), "K")
	}
	frame, err := new(compressor).appendFrame(nil, page)
	must(t, err)
	if got, err := parquet.Zstd.Decode(nil, frame); err != nil || !bytes.Equal(got, page) {
		t.Errorf("the page differs: %v", err)
	}
	// Eleven symbols need under four bits each.
	if len(frame) > len(page)/2 {
		t.Errorf("%d digits take %d bytes", len(page), len(frame))
	}
}
