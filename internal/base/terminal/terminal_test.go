package terminal

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain näme 計算":      "plain näme 計算",
		"\x1b[31mred\x1b[0m": "[31mred[0m",
		"one\ntwo\tthree\r":  "one two three ",
		"bell\a\x7f\u009b":   "bell",
		"turned\u202eround":  "turnedround",
		"bad\x9bbyte":        "bad\ufffdbyte",
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestBuffersAndPipesAreNotTerminals(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	defer writer.Close()
	if IsTerminal(writer) || IsTerminal(new(bytes.Buffer)) {
		t.Error("a pipe or a buffer was taken for a terminal")
	}
}

func TestATableLinesUpWideAndColouredText(t *testing.T) {
	table := Table{Indent: 1, AlignsRight: []bool{false, true}}
	table.Add("name", "jobs", "state")
	table.AddCells(Cell{"mm", "31"}, Cell{Text: "7"}, Cell{Text: ""})
	table.Add("東京\t\x1b", "", "held")
	table.Add()
	var got strings.Builder
	const want = " name   jobs  state\n \x1b[31mmm\x1b[0m        7\n 東京         held\n\n"
	if err := table.Print(&got); err != nil || got.String() != want {
		t.Errorf("got %q, %v; want %q", &got, err, want)
	}
}
