package columnar

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

func encode(t testing.TB, table *schemas.Table, groups ...[]schemas.Row) []byte {
	t.Helper()
	var file bytes.Buffer
	writer, err := NewWriter(&file, table, "key", "value")
	must(t, err)
	encoder := NewEncoder(table)
	for _, rows := range groups {
		for _, row := range rows {
			encoder.Append(row)
		}
		encoded, err := encoder.Marshal()
		must(t, err)
		must(t, writer.Write(encoded))
	}
	must(t, writer.Close())
	return file.Bytes()
}

func decode(file []byte, table *schemas.Table, columns []string, filter Filter) (rows []schemas.Row, _ error) {
	reader, err := NewReader(bytes.NewReader(file), int64(len(file)), table)
	if err != nil {
		return nil, err
	}
	for group := range reader.Groups() {
		err := reader.ReadGroup(group, columns, filter, func(batch *Batch) bool {
			rows = slices.AppendSeq(rows, batch.Packed())
			return true
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// randomRows fills each column never, seldom, often or always.
func randomRows(random *rand.Rand, table *schemas.Table, count int) []schemas.Row {
	packed := make([][]byte, count)
	for position, column := range table.Columns {
		share, variety := []float64{0, 0.02, 0.7, 1}[random.IntN(4)], 1<<random.IntN(40)
		text := func() string { return fmt.Sprint("é", random.IntN(variety)) }
		for i, row := range packed {
			if random.Float64() >= share {
				continue
			}
			switch number := int64(random.IntN(variety) - variety/2); column.Type {
			case schemas.TextType:
				packed[i] = schemas.AppendText(row, position, []byte(text()))
			case schemas.FloatType:
				packed[i] = schemas.AppendFloat(row, position, float64(number)/8)
			case schemas.BoolType:
				packed[i] = schemas.AppendInt(row, position, number&1)
			case schemas.ListType:
				packed[i] = schemas.AppendList(row, position, []string{text(), "", text()}[:random.IntN(4)])
			case schemas.MapType:
				packed[i] = schemas.AppendMap(row, position, []schemas.Attr{{Key: text(), Value: text()}, {Key: "k", Value: text()}}[:random.IntN(3)])
			default:
				packed[i] = schemas.AppendInt(row, position, number)
			}
		}
	}
	rows := make([]schemas.Row, count)
	for i := range rows {
		rows[i] = schemas.Row(packed[i])
	}
	return rows
}

func TestRowsComeBackAsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, table := range schemas.Tables() {
		for _, count := range []int{0, 1, 7, 8, 9, 129, 1500} {
			first, second := randomRows(random, table, count), randomRows(random, table, count/2)
			got, err := decode(encode(t, table, first, second), table, nil, Filter{})
			if want := slices.Concat(first, second); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, %d rows: %v, and %d rows that differ", table.Name, len(want), err, len(got))
			}
		}
	}
}

func eventRows(events ...schemas.Event) (rows []schemas.Row) {
	for _, event := range events {
		rows = append(rows, schemas.Row(schemas.Events.Pack(nil, &event)))
	}
	return rows
}

func TestRowsAreChosenByEitherNumber(t *testing.T) {
	event := func(id string, raw schemas.Int) schemas.Event {
		return schemas.Event{JobID: id, JobNumber: schemas.LeadingNumber(id), RawJobNumber: raw, UserName: "ann"}
	}
	file := encode(t, schemas.Events.Table,
		eventRows(event("5", schemas.Int{}), event("6_1", schemas.IntOf(9)), event("7", schemas.IntOf(7))),
		eventRows(event("20", schemas.Int{})))
	rows, err := decode(file, schemas.Events.Table, []string{"job_id"}, byNumbers(NumberSet{{0, 0}, {5, 5}, {9, 9}}))
	must(t, err)
	var got []string
	for _, row := range rows {
		var event schemas.Event
		schemas.Events.Unpack(row, &event)
		got = append(got, event.JobID+event.UserName)
	}
	if want := []string{"5", "6_1"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInvalidUTF8IsCleaned(t *testing.T) {
	table := schemas.Rejects
	pack := func(path, text string) schemas.Row {
		return schemas.Row(table.Pack(nil, &schemas.Reject{SourcePath: path, Text: text}))
	}
	// The two halves of é are valid only side by side.
	got, err := decode(encode(t, table.Table, []schemas.Row{pack("t\xe2che", "a\xc3"), pack("ok", "\xa9b")}), table.Table, nil, Filter{})
	if want := []schemas.Row{pack("t\uFFFDche", "a\uFFFD"), pack("ok", "\uFFFDb")}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADamagedFileNeverPanicsNorGivesOtherValues(t *testing.T) {
	table := schemas.Rejects.Table
	reject := schemas.Reject{SourceID: "id", SourceLine: schemas.IntOf(77), Text: "some text"}
	want := []schemas.Row{schemas.Row(schemas.Rejects.Pack(nil, &reject))}
	file, refused := encode(t, table, want), 0
	for at := range file {
		damaged := slices.Clone(file)
		damaged[at] ^= 0x04
		got, err := decode(damaged, table, nil, Filter{})
		if err != nil {
			refused++
			continue
		}
		// A damaged footer can hide a column. The manifest's checksum covers that.
		for _, row := range got {
			var read schemas.Reject
			schemas.Rejects.Unpack(row, &read)
			if read.Text != "" && read.Text != reject.Text {
				t.Errorf("byte %d: read %+v", at, read)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

// BenchmarkEncode compares this package with the fastest route through
// parquet-go's own Writer, on events like those of an HTCondor log.
func BenchmarkEncode(b *testing.B) {
	table, rows := schemas.Events.Table, make([]schemas.Row, 0, 50_000)
	for i := range int64(cap(rows)) {
		rows = append(rows, eventRows(schemas.Event{
			Scheduler: schemas.HTCondor, JobID: fmt.Sprint(i/14, ".0"), JobNumber: schemas.IntOf(i / 14), EventTime: schemas.Unix(1e9 + 300*i),
			EventSeq: schemas.IntOf(2e6), RecordKind: schemas.KindEvent, EventType: schemas.TypeUsage, EventCode: "006",
			MemoryBytes: schemas.IntOf(i * i % 9000 << 20), SourceID: "0123456789abcdef", SourceLine: schemas.IntOf(4 * i),
		})...)
	}
	b.Run("columnar", func(b *testing.B) {
		for b.Loop() {
			encode(b, table, rows)
		}
	})
	b.Run("ColumnWriters", func(b *testing.B) {
		sample := encode(b, table, rows)
		file, err := parquet.OpenFile(bytes.NewReader(sample), int64(len(sample)))
		must(b, err)
		columns := make([][]parquet.Value, len(file.RowGroups()[0].ColumnChunks()))
		for i, chunk := range file.RowGroups()[0].ColumnChunks() {
			values, buffer := parquet.NewColumnChunkValueReader(chunk), make([]parquet.Value, len(rows))
			count, _ := values.ReadValues(buffer)
			for _, value := range buffer[:count] {
				columns[i] = append(columns[i], value.Clone())
			}
		}
		for b.Loop() {
			writer := parquet.NewWriter(io.Discard, file.Schema(), parquet.Compression(&parquet.Snappy))
			for i, column := range writer.ColumnWriters() {
				for batch := range slices.Chunk(columns[i], 1024) {
					_, err := column.WriteRowValues(batch)
					must(b, err)
				}
			}
			must(b, writer.Close())
		}
	})
}
