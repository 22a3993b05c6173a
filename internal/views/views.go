// Package views writes the SQL that loads a lake into DuckDB.
package views

import (
	"embed"
	"fmt"
	"io"
	"strings"
	"text/template"
	"time"
	"unicode/utf8"

	"github.com/joblake/joblake/schemas"
)

// Options say which lake to load, and how.
type Options struct {
	// LakeDir is absolute, so that the database works from any folder.
	LakeDir string
	// Zone is where days and months begin.
	Zone *time.Location
	// Copy stores the rows in the database.
	Copy bool
	// Outdated says that some files lack the newer columns.
	Outdated bool
	// Absent holds the tables that such a lake does not have yet.
	Absent map[string]bool
}

var (
	//go:embed tables.sql.tmpl
	tablesTemplate string
	//go:embed *.sql
	answerFiles embed.FS

	tablesSQL = template.Must(template.New("tables").
			Funcs(template.FuncMap{"quote": quote, "files": filesPattern, "allFiles": allFilesPatterns, "filled": filledColumn}).
			Parse(tablesTemplate))
)

// answerOrder puts each file after those whose macros and views it uses.
var answerOrder = []string{"calendar.sql", "events.sql", "usage.sql", "timeline.sql", "jobs.sql", "dag.sql"}

// Write prints one transaction, which can be run on the same database again and again.
func Write(w io.Writer, options Options) error {
	// DuckDB splits a pattern at a backslash and has no escape for one.
	if strings.Contains(options.LakeDir, `\`) || !utf8.ValidString(options.LakeDir) {
		return fmt.Errorf("DuckDB cannot read a path with a backslash or with bytes that are not UTF-8; "+
			"rename %q, or give --lake a link to it", options.LakeDir)
	}
	var answers []string
	for _, name := range answerOrder {
		text, err := answerFiles.ReadFile(name)
		if err != nil {
			return err
		}
		answers = append(answers, string(text))
	}
	return tablesSQL.Execute(w, struct {
		Options
		Tables  []*schemas.Table
		Answers string
	}{options, schemas.Tables(), strings.Join(answers, "\n")})
}

func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// filesPattern leaves out names that begin with . or _, as Spark and pandas do.
func filesPattern(lakeDir string, table *schemas.Table) string {
	folders := "/cluster=*"
	if table.MonthKey != "" {
		folders += "/" + table.MonthKey + "=*"
	}
	return globEscaper.Replace(lakeDir) + "/" + table.Name + folders + "/[!._]*.parquet"
}

// allFilesPatterns returns a list, in SQL, of the patterns of all tables.
func allFilesPatterns(lakeDir string) string {
	var patterns []string
	for _, table := range schemas.Tables() {
		patterns = append(patterns, quote(filesPattern(lakeDir, table)))
	}
	return "[" + strings.Join(patterns, ", ") + "]"
}

// firstReleaseAmounts is query.FillAttempt in SQL.
var firstReleaseAmounts = map[string]string{
	"billing_seconds": "wall_seconds * billing",
	"node_seconds":    "wall_seconds * alloc_nodes",
	"lost_seconds":    "CASE WHEN lost THEN wall_seconds WHEN NOT lost THEN 0 END",
}

// filledColumn selects a column from files that may lack it.
func filledColumn(table *schemas.Table, column schemas.Column) string {
	if amount, ok := firstReleaseAmounts[column.Name]; ok && table == schemas.Attempts.Table {
		return fmt.Sprintf("coalesce(%s, %s) AS %[1]s", column.Name, amount)
	}
	return `"` + column.Name + `"`
}
