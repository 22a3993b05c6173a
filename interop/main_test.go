package interop

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
)

var otherLake = flag.String("lake", "", "check the rules that hold for any lake on this one, in place of the test lake")

// workDir holds the etl binary and a fresh lake, under its default name.
var workDir string

func TestMain(m *testing.M) {
	var err error
	workDir, err = os.MkdirTemp("", "interop")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(workDir)
	if err := buildAndLoad(); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func buildAndLoad() error {
	// Without cgo, as in a release; the profile would only slow the build.
	if _, err := outputOf("env", "CGO_ENABLED=0", "go", "build", "-C", "..", "-pgo=off", "-o", filepath.Join(workDir, "etl"), "./cmd/etl"); err != nil {
		return err
	}
	for cluster, archive := range map[string]string{"sample": "../testdata/tiny/archive", "hpc": "testdata/slurm", "pool": "testdata/htcondor"} {
		if _, err := outputOf(filepath.Join(workDir, "etl"), "run", archive, "--lake", testLake(), "--cluster", cluster, "--timezone", "UTC"); err != nil {
			return err
		}
	}
	return nil
}

func testLake() string { return filepath.Join(workDir, "lake") }

// anyLake is for tests that compare a lake with itself.
func anyLake() string {
	if *otherLake != "" {
		return *otherLake
	}
	return testLake()
}

func outputOf(program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%v: %w\n%s%s", command, err, stdout, &stderr)
	}
	return string(stdout), nil
}

func etl(t testing.TB, args ...string) string {
	t.Helper()
	stdout, err := outputOf(filepath.Join(workDir, "etl"), args...)
	if err != nil {
		t.Fatal(err)
	}
	return stdout
}

// newLake loads logs, whose local times are UTC, into a lake of their own.
func newLake(t testing.TB, archives ...string) string {
	t.Helper()
	lake := filepath.Join(t.TempDir(), "lake")
	etl(t, append([]string{"run", "--lake", lake, "--timezone", "UTC"}, archives...)...)
	return lake
}

// logFile writes the lines of a log, and returns its path.
func logFile(t testing.TB, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.txt")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// copyOf returns a copy of a lake, in a folder of the given name.
func copyOf(t *testing.T, lake, name string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), name)
	if err := os.CopyFS(folder, os.DirFS(lake)); err != nil {
		t.Fatal(err)
	}
	return folder
}

type database struct {
	*sql.DB
	t testing.TB
}

// open returns a new database that has run the output of etl duckdb.
func open(t testing.TB, lake string, flags ...string) database {
	t.Helper()
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	db.SetMaxOpenConns(1)
	d := database{db, t}
	// No view may depend on the session's zone, so it is set to an odd one.
	d.rows("SET TimeZone = 'Pacific/Chatham'")
	d.load(lake, flags...)
	return d
}

func (d database) load(lake string, flags ...string) {
	d.t.Helper()
	if _, err := d.Exec(etl(d.t, append([]string{"duckdb", "--lake", lake}, flags...)...)); err != nil {
		d.t.Fatal(err)
	}
}

// rows returns a query's result as text.
func (d database) rows(query string) [][]string {
	d.t.Helper()
	result, err := d.Query(query)
	if err != nil {
		d.t.Fatalf("%v\n%s", err, query)
	}
	defer result.Close()
	columns, _ := result.Columns()
	var rows [][]string
	for result.Next() {
		values := make([]any, len(columns))
		for i := range values {
			values[i] = new(any)
		}
		if err := result.Scan(values...); err != nil {
			d.t.Fatal(err)
		}
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = strings.ReplaceAll(fmt.Sprint(*value.(*any)), "<nil>", "NULL")
		}
		rows = append(rows, row)
	}
	if err := result.Err(); err != nil {
		d.t.Fatalf("%v\n%s", err, query)
	}
	return rows
}

// want checks a query against rows written as "a|b|c".
func (d database) want(query string, lines ...string) {
	d.t.Helper()
	rows := make([][]string, len(lines))
	for i, line := range lines {
		rows[i] = strings.Split(line, "|")
	}
	d.wantRows(query, rows)
}

func (d database) wantRows(query string, want [][]string) {
	d.t.Helper()
	if got := d.rows(query); !sameRows(got, want) {
		d.t.Errorf("%s\n got %q\nwant %q", query, got, want)
	}
}

func sameRows(a, b [][]string) bool {
	return slices.EqualFunc(a, b, func(x, y []string) bool { return slices.EqualFunc(x, y, sameValue) })
}

// sameValue allows for sums taken in another order.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return a == b || errX == nil && errY == nil && math.Abs(x-y) <= 1e-9*max(1, math.Abs(x))
}
