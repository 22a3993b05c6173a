package interop

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

var python = flag.String("python", "", "a Python that has pandas, Polars and pyspark; .ci/readers installs one")

// tableFacts is what a reader sees of one table, with DuckDB's names for types.
type tableFacts struct {
	Rows    int `json:"rows"`
	Columns map[string]struct {
		Type   string `json:"type"`
		Values int    `json:"values"`
	} `json:"columns"`
}

func TestEveryReaderSeesWhatDuckDBSees(t *testing.T) {
	output := runPython(t, "readers.py", anyLake())
	var readers map[string]map[string]tableFacts
	if err := json.Unmarshal([]byte(output), &readers); err != nil {
		t.Fatal(err)
	}
	for _, reader := range []string{"pandas", "polars", "spark"} {
		for _, table := range []string{"events", "attempts", "jobs", "sources", "rejects"} {
			t.Run(reader+"/"+table, func(t *testing.T) { compareTable(open(t, anyLake()), table, readers[reader][table]) })
		}
	}
}

func compareTable(db database, table string, facts tableFacts) {
	db.want("SELECT count(*) FROM "+table, fmt.Sprint(facts.Rows))
	described, counts := db.rows("DESCRIBE "+table), db.rows("SELECT count(COLUMNS(*)) FROM " + table)[0]
	if len(facts.Columns) != len(described) {
		db.t.Errorf("%d columns, but DuckDB sees %d", len(facts.Columns), len(described))
	}
	for i, column := range described {
		seen := facts.Columns[column[0]]
		if seen.Type != column[1] || fmt.Sprint(seen.Values) != counts[i] {
			db.t.Errorf("%s: %d values of type %s, but DuckDB sees %s of type %s", column[0], seen.Values, seen.Type, counts[i], column[1])
		}
	}
}

// Spark can only count October if it never opens the file of November.
func TestSparkPrunesByMonth(t *testing.T) {
	lake := copyOfLake(t, "lake")
	wreckNovember(t, lake)
	output := runPython(t, "-c", `
from pyspark.sql import SparkSession
events = SparkSession.builder.getOrCreate().read.parquet("`+lake+`/events")
print(events.where("month = '2024-10' AND cluster <> 'sample' AND job_id IS NOT NULL").count())`)
	if strings.TrimSpace(output) != "2" {
		t.Errorf("Spark counts %q events in October, want 2", output)
	}
}

func TestThePythonInTheCookbookRuns(t *testing.T) {
	text, err := os.ReadFile("../docs/cookbook.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?ms)^```python\n(.*?)^```").FindAllStringSubmatch(string(text), -1)
	if len(blocks) != 3 {
		t.Fatalf("found %d blocks, want one for each reader", len(blocks))
	}
	t.Chdir(workDir)
	for _, block := range blocks {
		if output := runPython(t, "-c", block[1]); !strings.Contains(output, "completed") {
			t.Errorf("%s\nprinted no completed jobs:\n%s", block[1], output)
		}
	}
}

func runPython(t *testing.T, args ...string) string {
	t.Helper()
	if *python == "" {
		t.Skip("needs -python; run .ci/readers")
	}
	output, err := outputOf(*python, args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}
