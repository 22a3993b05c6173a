package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/schemas"
)

type schemaCommand struct {
	Table string `arg:"" optional:"" help:"events, attempts, jobs, sources or rejects (default: all)."`
	// Every lake has this program's schema, but scripts pass --lake to every command.
	lakeFlag
	JSON     bool `xor:"form" help:"Print JSON."`
	Markdown bool `xor:"form" help:"Print Markdown."`
}

func (c *schemaCommand) Run(env *environment) error {
	tables := slices.DeleteFunc(schemas.Tables(), func(table *schemas.Table) bool {
		return c.Table != "" && !strings.EqualFold(table.Name, c.Table)
	})
	switch {
	case len(tables) == 0:
		return usageError{fmt.Errorf("there is no table %q; choose events, attempts, jobs, sources or rejects", c.Table)}
	case c.JSON:
		return env.printJSON(map[string]any{"tables": tables})
	case c.Markdown:
		printMarkdown(env.stdout, tables)
		return nil
	}
	for _, table := range tables {
		fmt.Fprintf(env.stdout, "%s\n%s\n\n", layoutOf(table), table.Doc)
		columns := terminal.Table{Indent: 2}
		for _, column := range table.Columns {
			columns.Add(column.Name, string(column.Type), column.Doc)
		}
		columns.Add()
		if err := columns.Print(env.stdout); err != nil {
			return err
		}
	}
	return nil
}

func layoutOf(table *schemas.Table) string {
	if table.MonthKey == "" {
		return table.Name + "/cluster=NAME/*.parquet"
	}
	return table.Name + "/cluster=NAME/" + table.MonthKey + "=YYYY-MM/*.parquet"
}

const markdownIntroduction = `# Tables

<!-- Generated from schemas/ by: go run ./cmd/etl schema --markdown > docs/tables.md -->

The cluster and the month are in each file's path only; readers add them as text columns. Times and months are UTC.
Unknown is NULL, never 0 or an empty string.
`

func printMarkdown(out io.Writer, tables []*schemas.Table) {
	fmt.Fprint(out, markdownIntroduction)
	for _, table := range tables {
		fmt.Fprintf(out, "\n## %s\n\n`%s`\n\n%s\n\n| Column | Type | Description |\n|---|---|---|\n", table.Name, layoutOf(table), table.Doc)
		for _, column := range table.Columns {
			fmt.Fprintf(out, "| `%s` | %s | %s |\n", column.Name, column.Type, column.Doc)
		}
	}
}
