package interop

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	python    = flag.String("python", "", "a Python that has DuckDB, pandas, Polars and pyspark; .ci/readers installs one")
	oldPython = flag.String("old-python", "", "another, with the oldest releases of those that the docs name")
)

// columnFacts is what a reader sees of one column, with DuckDB's name for its type.
type columnFacts struct {
	Type   string `json:"type"`
	Rows   int    `json:"rows"`
	Values int    `json:"values"`
	// Digest stands for the values, in any order.
	Digest string `json:"digest"`
}

type tableFacts map[string]columnFacts

func TestEveryReaderSeesWhatDuckDBSees(t *testing.T) {
	lake := *otherLake
	if lake == "" {
		lake = lakeWithEveryEncoding(t)
	}
	seen := map[string]map[string]map[string]tableFacts{}
	for age, interpreter := range map[string]string{"new": *python, "old": *oldPython} {
		var readers map[string]map[string]tableFacts
		// Spark 3.3 writes its warnings to standard output.
		_, output, _ := strings.Cut(runPython(t, interpreter, "readers.py", lake), `{"duckdb"`)
		if err := json.Unmarshal([]byte(`{"duckdb"`+output), &readers); err != nil {
			t.Fatal(err)
		}
		seen[age] = readers
	}
	for _, table := range []string{"events", "attempts", "jobs", "capacity", "sources", "rejects", "commits"} {
		want := seen["new"]["duckdb"][table]
		compareWithView(open(t, lake), table, want)
		for age, readers := range seen {
			for _, reader := range []string{"duckdb", "pandas", "polars", "spark"} {
				t.Run(age+"/"+reader+"/"+table, func(t *testing.T) { compareColumns(t, readers[reader][table], want) })
			}
		}
	}
}

// lakeWithEveryEncoding adds generated jobs to the test lake, whose few rows
// would all go into dictionaries.
func lakeWithEveryEncoding(t *testing.T) string {
	lake := copyOf(t, testLake(), "lake")
	for format, jobs := range map[string]string{"condor": "300", "sacct": "600"} {
		archive := filepath.Join(t.TempDir(), format)
		runPython(t, *python, "-B", "../testdata/bench/gen.py", format, archive, "--jobs", jobs, "--start", "2024-12-01", "--end", "2024-12-10")
		etl(t, "run", archive, "--lake", lake, "--cluster", format, "--timezone", "UTC")
	}
	const sacctmgr = "../extract/internal/sacctmgr/testdata/"
	etl(t, "run", sacctmgr+"event-collected.txt", sacctmgr+"reservation-collected.txt", sacctmgr+"reservation-flags.txt",
		"--lake", lake, "--cluster", "prairie", "--timezone", "UTC")
	return lake
}

func compareWithView(db database, table string, facts tableFacts) {
	described, counts := db.rows("DESCRIBE "+table), db.rows("SELECT count(COLUMNS(*)) FROM " + table)[0]
	if len(facts) != len(described) {
		db.t.Errorf("%s has %d columns, but its view has %d", table, len(facts), len(described))
	}
	for i, column := range described {
		seen := facts[column[0]]
		if seen.Type != column[1] || fmt.Sprint(seen.Values) != counts[i] {
			db.t.Errorf("%s.%s: %d values of type %s, but the view has %s of type %s", table, column[0], seen.Values, seen.Type, counts[i], column[1])
		}
	}
}

func compareColumns(t *testing.T, got, want tableFacts) {
	if len(got) != len(want) {
		t.Errorf("%d columns, but DuckDB sees %d", len(got), len(want))
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s: %+v, but DuckDB sees %+v", name, got[name], want[name])
		}
	}
}

func TestEveryDuckDBGivesTheSameAnswers(t *testing.T) {
	queries := []string{"FROM waste_by_user()", recipe(t, "backlog"), recipe(t, "model of waits"), "FROM my_jobs"}
	for _, view := range open(t, testLake()).rows("SELECT view_name FROM duckdb_views() WHERE NOT internal") {
		queries = append(queries, "FROM "+view[0])
	}
	lakes := []string{testLake(), misreadLake(t), waitingLake(t), copyOf(t, "../testdata/lakes/v1", "lake")}
	for _, interpreter := range []string{*python, *oldPython} {
		for i, lake := range lakes {
			flags := []string{"--timezone", "Asia/Kathmandu", fmt.Sprint("--copy=", i%2 == 1)}
			script := etl(t, append([]string{"duckdb", "--lake", lake}, flags...)...) + recipe(t, "reload") + ";"
			dir := t.TempDir()
			for n, query := range queries {
				script += fmt.Sprintf("COPY (%s) TO '%s/%d.parquet';", query, dir, n)
			}
			runPython(t, interpreter, "-c", "import duckdb, sys; duckdb.execute(open(sys.argv[1]).read())", logFile(t, script))

			db := open(t, lake, flags...)
			db.rows(recipe(t, "reload"))
			for n, query := range queries {
				db.wantRows(fmt.Sprintf("FROM '%s/%d.parquet' ORDER BY ALL", dir, n), db.rows("FROM ("+query+") ORDER BY ALL"))
			}
		}
	}
}

// Spark can only count October if it never opens the file of November.
func TestSparkPrunesByMonth(t *testing.T) {
	lake := copyOf(t, testLake(), "lake")
	wreckNovember(t, lake)
	output := runPython(t, *python, "-c", `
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
		if output := runPython(t, *python, "-c", block[1]); !strings.Contains(output, "completed") {
			t.Errorf("%s\nprinted no completed jobs:\n%s", block[1], output)
		}
	}
}

func runPython(t *testing.T, interpreter string, args ...string) string {
	t.Helper()
	if interpreter == "" {
		t.Skip("needs -python and -old-python; run .ci/readers")
	}
	output, err := outputOf("env", append([]string{"TZ=UTC", "PYSPARK_PYTHON=" + interpreter, interpreter}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}
