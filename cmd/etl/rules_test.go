package main

import (
	"cmp"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// In the pages of rules, a section whose heading says "example" has a log in a block of
// code, and then tables with all the rows that it gives. Their first column is job_id or attempt.
func TestTheExamplesOfTheRulesGiveTheirRows(t *testing.T) {
	examples := 0
	for _, name := range []string{"slurm", "htcondor", "batch"} {
		page, err := os.ReadFile("../../docs/rules-" + name + ".md")
		if err != nil {
			t.Fatal(err)
		}
		for section := range strings.SplitSeq(string(page), "\n## ") {
			if heading, _, _ := strings.Cut(section, "\n"); strings.HasSuffix(strings.ToLower(heading), "example") {
				examples++
				t.Run(name+" "+heading, func(t *testing.T) { checkRulesExample(t, section) })
			}
		}
	}
	if examples != 5 {
		t.Errorf("found %d examples, want one for each scheduler", examples)
	}
}

func checkRulesExample(t *testing.T, section string) {
	_, rest, _ := strings.Cut(section, "```\n")
	log, rest, _ := strings.Cut(rest, "```\n")
	lake, exported := t.TempDir(), t.TempDir()
	for _, args := range [][]string{{"run", fileWith(t, "example", log)}, {"export", exported, "--format", "csv"}} {
		if ran := etl(t, append(args, "--lake", lake, "--timezone", "UTC")...); ran.exit != 0 {
			t.Fatalf("etl %s exits %d: %s", args[0], ran.exit, ran.stderr)
		}
	}
	tables := 0
	for paragraph := range strings.SplitSeq(rest, "\n\n") {
		want := cellsOfMarkdown(paragraph)
		if want == nil {
			continue
		}
		file, showsRows := map[string]string{"job_id": "jobs.csv", "attempt": "attempts.csv"}[want[0][0]]
		if !showsRows {
			continue
		}
		tables++
		if got := columnsOfCSV(t, filepath.Join(exported, file), want[0]); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s has %q, and the page %q", file, got, want)
		}
	}
	if tables == 0 {
		t.Error("the example shows no rows")
	}
}

// cellsOfMarkdown returns a table's header and rows, or nil for other text.
func cellsOfMarkdown(paragraph string) (rows [][]string) {
	for line := range strings.Lines(paragraph) {
		if strings.HasPrefix(line, "| ") {
			rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
		}
	}
	return rows
}

// columnsOfCSV returns the header and the rows of some columns.
func columnsOfCSV(t *testing.T, path string, names []string) (rows [][]string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		var row []string
		for _, name := range names {
			at := slices.Index(records[0], name)
			if at < 0 {
				t.Fatalf("%s has no column %s", path, name)
			}
			row = append(row, cmp.Or(record[at], "NULL"))
		}
		rows = append(rows, row)
	}
	return rows
}
