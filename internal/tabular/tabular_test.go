package tabular

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/joblake/joblake/schemas"
)

var (
	noon    = time.Date(2025, time.March, 31, 12, 0, 0, 0, time.UTC)
	columns = []Column{
		{Name: "name", Type: schemas.TextType},
		{Name: "hours", Type: schemas.FloatType, Show: func(any) string { return "few" }},
		{Name: "exit", Type: schemas.IntType},
		{Name: "hosts", Type: schemas.ListType},
		{Name: "end", Type: schemas.TimeType},
		{Name: "day", Type: DateType},
	}
	rows = [][]any{
		{"=1+1", 1.0 / 3, int64(-9), []string{"a", "b"}, noon, "1970-01-03"},
		{"東京\x1b\u009b\u202e", json.Number("-2.50"), nil, []string{}, nil, nil},
	}
)

func written(t *testing.T, format string, columns []Column, rows [][]any) string {
	t.Helper()
	var out strings.Builder
	if err := WriteAll(NewWriter(&out, format, columns, time.FixedZone("", 7200)), rows); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextFormats(t *testing.T) {
	for format, want := range map[string]string{
		Table: `name  hours  exit  hosts  end                  day
=1+1    few    -9  a,b    2025-03-31 14:00:00  1970-01-03
東京    few     –         –                    –
`,
		CSV: `name,hours,exit,hosts,end,day
'=1+1,0.3333333333333333,-9,"a,b",2025-03-31T12:00:00Z,1970-01-03
` + "東京\x1b\u009b\u202e,-2.50,,,,\n",
		JSON: `[
  {"name": "=1+1", "hours": 0.3333333333333333, "exit": -9, "hosts": ["a","b"], "end": "2025-03-31T12:00:00Z", "day": "1970-01-03"},
  {"name": "東京\u001b\u009b\u202e", "hours": -2.50, "exit": null, "hosts": [], "end": null, "day": null}
]
`,
	} {
		if diff := cmp.Diff(want, written(t, format, columns, rows)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
	if got := written(t, JSON, columns, nil); got != "[]\n" {
		t.Errorf("no rows: got %q", got)
	}
}

func TestParquet(t *testing.T) {
	type row struct {
		Name  string   `parquet:"name,optional"`
		Hours float64  `parquet:"hours,optional"`
		Exit  *int64   `parquet:"exit,optional"`
		Hosts []string `parquet:"hosts,list,optional"`
		End   int64    `parquet:"end,optional,timestamp(microsecond)"`
		Day   int32    `parquet:"day,optional,date"`
	}
	data := []byte(written(t, Parquet, columns, rows))
	got, err := parquet.Read[row](bytes.NewReader(data), int64(len(data)))
	want := []row{{"=1+1", 1.0 / 3, new(int64(-9)), []string{"a", "b"}, noon.UnixMicro(), 2}, {"東京\x1b\u009b\u202e", -2.5, nil, []string{}, 0, 0}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestNoCellIsAFormulaAndEachReadsBack(t *testing.T) {
	formula := regexp.MustCompile(`(^|[;\t\n])[ "]*[-=+@]`)
	for _, text := range []string{"=1", "+1", "-1", "@A1", "\t=1", " =1", "'=1", "''-1", "'plain", "a=1", "'", "x;=1+2;", "x; \"-1", "a\n=1", "a;'=1"} {
		cells, err := csv.NewReader(strings.NewReader(written(t, CSV, columns[:1], [][]any{{text}}))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if cell := cells[1][0]; formula.MatchString(cell) || CellText(cell) != text {
			t.Errorf("%q is written as %q, and read as %q", text, cell, CellText(cell))
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsAnError(t *testing.T) {
	for _, format := range []string{Table, CSV, JSON, Parquet} {
		if err := WriteAll(NewWriter(fullDisk{}, format, columns, time.UTC), rows); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}
