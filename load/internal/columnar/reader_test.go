package columnar

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

func byNumbers(set NumberSet) Filter { return Filter{Numbers: set} }

func randomSet(random *rand.Rand) NumberSet {
	var set NumberSet
	step := int64(1) << random.IntN(36)
	for least := -step * 4; len(set) < 6; {
		greatest := least + random.Int64N(step)
		set = append(set, [2]int64{least, greatest})
		least = greatest + 1 + random.Int64N(2*step)
	}
	return set
}

func keeps(filter Filter, row schemas.Row) bool {
	var event schemas.Event
	schemas.Events.Unpack(row, &event)
	holds := func(number schemas.Int) bool {
		return number.Valid() && slices.ContainsFunc(filter.Numbers, func(r [2]int64) bool {
			return r[0] <= number.Value() && number.Value() <= r[1]
		})
	}
	return holds(event.JobNumber) || holds(event.RawJobNumber)
}

func TestStructsAreWhatUnpackingGives(t *testing.T) {
	table := schemas.Events
	rows := randomRows(rand.New(rand.NewPCG(5, 5)), table.Table, 300)
	for seed := range uint64(10) {
		rows = append(rows, randomRows(rand.New(rand.NewPCG(seed, 5)), table.Table, 30)...)
	}
	file := encode(t, table.Table, rows[:300], rows[300:])
	reader, err := NewReader(bytes.NewReader(file), int64(len(file)), table.Table)
	must(t, err)
	var got []schemas.Event
	for group := range reader.Groups() {
		must(t, reader.ReadGroup(group, nil, Filter{}, func(batch *Batch) bool {
			for event := range Structs[schemas.Event](batch) {
				got = append(got, *event)
				*event = schemas.Event{Reason: "left by the caller", Doubts: []string{"too"}}
			}
			return true
		}))
	}
	want := make([]schemas.Event, len(rows))
	for i, row := range rows {
		table.Unpack(row, &want[i])
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%d events differ from the %d that were written", len(got), len(want))
	}
}

func TestAFilterKeepsWhatALoopOverAllRowsWould(t *testing.T) {
	random, table, partial := rand.New(rand.NewPCG(2, 2)), schemas.Events.Table, 0
	for round := range 30 {
		first, second := randomRows(random, table, 150), randomRows(random, table, 70)
		file := encode(t, table, first, second)
		for _, filter := range []Filter{
			byNumbers(randomSet(random)), byNumbers(randomSet(random)), byNumbers(NumberSet{FullRange}), byNumbers(NumberSet{}),
		} {
			want := slices.DeleteFunc(slices.Concat(first, second), func(row schemas.Row) bool { return !keeps(filter, row) })
			got, err := decode(file, table, nil, filter)
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("round %d, %v: %d rows and %v, want %d", round, filter, len(got), err, len(want))
			}
			if len(want) > 0 && len(want) < 70 {
				partial++
			}
		}
	}
	if partial < 10 {
		t.Errorf("only %d filters kept a few rows", partial)
	}
}

func TestARowGroupOfSeveralBatches(t *testing.T) {
	rows := make([]schemas.Row, maxBatchRows+3)
	number, hosts := schemas.Attempts.Index("job_number"), schemas.Attempts.Index("hosts")
	for i := range rows {
		packed := schemas.AppendInt(nil, number, int64(i))
		if i%3 > 0 {
			packed = schemas.AppendList(packed, hosts, []string{"a", "b", "c", "d", "e"}[i%5:])
		}
		rows[i] = schemas.Row(packed)
	}
	got, err := decode(encode(t, schemas.Attempts.Table, rows), schemas.Attempts.Table, nil, Filter{})
	if err != nil || !slices.Equal(got, rows) {
		t.Errorf("%d rows and %v, want the %d that were written", len(got), err, len(rows))
	}
}

// writtenByLibrary returns rows as a file that this package did not encode.
func writtenByLibrary[T any](t *testing.T, rows []T, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	writer := parquet.NewGenericWriter[T](&file, options...)
	for batch := range slices.Chunk(rows, 7) {
		_, err := writer.Write(batch)
		must(t, err)
	}
	must(t, writer.Close())
	return file.Bytes()
}

func TestAFileOfManyPagesAndFewColumns(t *testing.T) {
	type stored struct {
		Number int64    `parquet:"job_number"`
		User   *string  `parquet:"user_name,dict"`
		Hosts  []string `parquet:"hosts,list,optional"`
		Lost   *bool    `parquet:"lost"`
	}
	var rows []stored
	var want []schemas.Row
	for i := range int64(300) {
		row := stored{Number: i, Hosts: slices.Repeat([]string{fmt.Sprint("node", i)}, int(1+i%3))}
		attempt := schemas.Attempt{JobNumber: schemas.IntOf(i), Hosts: row.Hosts}
		if i%4 != 0 {
			row.User, row.Lost = new(fmt.Sprint("user", i%5)), new(i%3 == 0)
			attempt.UserName, attempt.Lost = *row.User, schemas.BoolOf(*row.Lost)
		}
		rows = append(rows, row)
		if i == 3 || i >= 100 && i <= 170 || i == 299 {
			want = append(want, schemas.Row(schemas.Attempts.Pack(nil, &attempt)))
		}
	}
	for _, version := range []int{1, 2} {
		file := writtenByLibrary(t, rows, parquet.PageBufferSize(64), parquet.DataPageVersion(version))
		got, err := decode(file, schemas.Attempts.Table, nil, byNumbers(NumberSet{{3, 3}, {100, 170}, {299, 400}}))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("pages of version %d: %d rows and %v, want %d", version, len(got), err, len(want))
		}
	}
}

func TestAColumnOfAnotherTypeIsAnError(t *testing.T) {
	for _, c := range []struct {
		column string
		stored parquet.Node
		value  parquet.Value
	}{
		{"cpu_seconds", parquet.Int(64), parquet.Int64Value(500)},
		{"job_number", parquet.Leaf(parquet.DoubleType), parquet.DoubleValue(5)},
		{"exit_code", parquet.Int(32), parquet.Int32Value(1)},
		{"exit_code", parquet.Decimal(2, 18, parquet.Int64Type), parquet.Int64Value(100)},
		{"exit_code", parquet.Timestamp(parquet.Microsecond), parquet.Int64Value(1)},
		{"exit_code", parquet.Repeated(parquet.Int(64)), parquet.Int64Value(1).Level(0, 1, 0)},
		{"end_time", parquet.Timestamp(parquet.Nanosecond), parquet.Int64Value(1)},
		{"end_time", parquet.Int(64), parquet.Int64Value(1)},
		{"user_name", parquet.Int(64), parquet.Int64Value(1000)},
		{"user_name", parquet.List(parquet.String()), parquet.ValueOf("ann").Level(0, 1, 0)},
		{"hosts", parquet.String(), parquet.ValueOf("node1")},
	} {
		var file bytes.Buffer
		writer := parquet.NewWriter(&file, parquet.NewSchema("attempts", parquet.Group{c.column: c.stored}))
		_, err := writer.WriteRows([]parquet.Row{{c.value.Level(0, c.value.DefinitionLevel(), 0)}})
		must(t, err)
		must(t, writer.Close())
		rows, err := decode(file.Bytes(), schemas.Attempts.Table, nil, Filter{})
		if err == nil || !strings.Contains(err.Error(), "column "+c.column+": it is stored as") {
			t.Errorf("%s as %s: got %q, %v", c.column, c.stored.Type(), rows, err)
		}
	}
}

func TestAPageTooLargeForItsHeaderIsAnError(t *testing.T) {
	defer func(limit int) { maxPageBytes = limit }(maxPageBytes)
	maxPageBytes = 1000
	texts, numbers := NewEncoder(schemas.Jobs.Table), NewEncoder(schemas.Jobs.Table)
	for i := range 300 {
		texts.Append(schemas.Row(schemas.Jobs.Pack(nil, &schemas.Job{Command: "sleep 60"})))
		numbers.Append(schemas.Row(schemas.Jobs.Pack(nil, &schemas.Job{WallSeconds: schemas.FloatOf(float64(i))})))
	}
	for column, encoder := range map[string]*Encoder{"command": texts, "wall_seconds": numbers} {
		if _, err := encoder.Marshal(); err == nil || !strings.Contains(err.Error(), "column "+column) {
			t.Errorf("%s: got %v", column, err)
		}
	}
}

// BenchmarkRead reads a row group of 30,000 events like those of a sacct dump.
func BenchmarkRead(b *testing.B) {
	var rows []schemas.Row
	for i := range int64(30_000) {
		rows = append(rows, eventRows(schemas.Event{
			Scheduler: schemas.Slurm, JobID: fmt.Sprint(i / 3), JobNumber: schemas.IntOf(i / 3), RawJobNumber: schemas.IntOf(i / 3),
			EventTime: schemas.Unix(1e9 + 3*i), EventSeq: schemas.IntOf(2e6), RecordKind: schemas.KindEvent, EventType: schemas.TypeUsage,
			UserName: fmt.Sprint("user", i%90), MemoryBytes: schemas.IntOf(i * i % 9000 << 20), SourceID: "0123456789abcdef",
			SourceLine: schemas.IntOf(i), Attrs: []schemas.Attr{{Key: "Flags", Value: "SchedMain"}, {Key: "Priority", Value: fmt.Sprint(i * i % 7919)}},
		})...)
	}
	file := encode(b, schemas.Events.Table, rows)
	for _, c := range []struct {
		name    string
		columns []string
		filter  Filter
	}{
		{"all", nil, Filter{}},
		{"numbers", NumberColumns[:], Filter{}},
		{"300 rows", nil, byNumbers(NumberSet{{5000, 5099}})},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_, err := decode(file, schemas.Events.Table, c.columns, c.filter)
				must(b, err)
			}
		})
	}
}
