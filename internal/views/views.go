// Package views writes the SQL that loads a lake into DuckDB.
package views

import (
	_ "embed"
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
}

var (
	//go:embed tables.sql.tmpl
	tablesTemplate string
	//go:embed answers.sql
	answersSQL string

	tablesSQL = template.Must(template.New("tables").
			Funcs(template.FuncMap{"quote": quote, "files": filesPattern}).
			Parse(tablesTemplate))
)

// Write prints one transaction, which can be run on the same database again and again.
func Write(w io.Writer, options Options) error {
	// DuckDB splits a pattern at a backslash and has no escape for one.
	if strings.Contains(options.LakeDir, `\`) || !utf8.ValidString(options.LakeDir) {
		return fmt.Errorf("DuckDB cannot read a path with a backslash or with bytes that are not UTF-8; "+
			"rename %q, or give --lake a link to it", options.LakeDir)
	}
	return tablesSQL.Execute(w, struct {
		Options
		Tables  []*schemas.Table
		Answers string
	}{options, schemas.Tables(), answersSQL})
}

func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

func filesPattern(lakeDir string, table *schemas.Table) string {
	folders := "/cluster=*"
	if table.MonthKey != "" {
		folders += "/" + table.MonthKey + "=*"
	}
	return globEscaper.Replace(lakeDir) + "/" + table.Name + folders + "/*.parquet"
}
