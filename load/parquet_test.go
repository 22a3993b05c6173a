package load_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/load"
	"github.com/joblake/joblake/schemas"
)

func TestAParquetWriterCopiesItsRowsAndEndsRowGroups(t *testing.T) {
	const rowCount = 3000
	text := func(i int) string { return fmt.Sprint(strings.Repeat("a", 2000), i%7, strings.Repeat("z", 2000)) }
	var file bytes.Buffer
	writer := load.NewParquetWriter(&file, &schemas.Table{Columns: []schemas.Column{{Name: "text", Type: schemas.TextType}}})
	var reused []byte
	for i := range rowCount {
		reused = schemas.AppendText(reused[:0], 0, []byte(text(i)))
		if err := writer.Write(schemas.Borrow(reused)); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}

	type row struct {
		Text string `parquet:"text,optional"`
	}
	input := bytes.NewReader(file.Bytes())
	opened, err := parquet.OpenFile(input, input.Size())
	if err != nil {
		t.Fatal(err)
	}
	rows, err := parquet.Read[row](input, input.Size())
	if err != nil || len(rows) != rowCount || len(opened.RowGroups()) != 2 {
		t.Fatalf("%d rows in %d row groups: %v", len(rows), len(opened.RowGroups()), err)
	}
	for i, row := range rows {
		if row.Text != text(i) {
			t.Fatalf("row %d differs", i)
		}
	}
}

func TestAParquetWriterRefusesTooManyColumns(t *testing.T) {
	err := load.NewParquetWriter(io.Discard, &schemas.Table{Columns: make([]schemas.Column, 128)}).Close()
	if err == nil || !strings.Contains(err.Error(), "at most 127 columns") {
		t.Errorf("got %v", err)
	}
}
