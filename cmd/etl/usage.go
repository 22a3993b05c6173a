package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/internal/usage"
	"github.com/joblake/joblake/schemas"
)

type usageCommand struct {
	filterFlags
	By     []string `default:"month,cluster" env:"-" placeholder:"NAME" help:"Add up by day, month, quarter, year, cluster, a text column of attempts, or a label of groups.csv (default: month,cluster)."`
	Format string   `enum:",table,csv,json,parquet" default:"" env:"-" placeholder:"FORMAT" help:"table, csv, json or parquet (default: by the ending of --output, else table)."`
	Output string   `short:"o" default:"-" env:"-" placeholder:"FILE" help:"Write to this file (default: to standard output)."`
}

func (*usageCommand) Help() string {
	return `Splits each attempt at midnight, and adds up the hours. Without --from and --to it covers the whole lake. With rates.csv it adds the charge, and with capacity.csv the utilization; see docs/billing.md.

Examples:

    etl usage
    etl usage --by department,quarter --from 2025-01 --to 2025-12
    etl usage --by day,account --where qos=high --output usage.parquet`
}

func (c *usageCommand) Run(env *environment) error {
	format := c.format()
	if format == tabular.Parquet && c.Output == "-" && terminal.IsTerminal(env.stdout) {
		return usageError{errors.New("--format parquet is not for a terminal; name a file with --output")}
	}
	question, files, err := c.open(env)
	if err != nil {
		return err
	}
	summary, err := usage.Summarize(env.ctx, question, files, c.By, time.Now())
	if err != nil {
		return err
	}
	columns, rows, err := usageTable(summary)
	if err != nil {
		return err
	}
	if c.Output == "-" {
		err = tabular.WriteAll(tabular.NewWriter(env.stdout, format, columns, question.Period.Zone), rows)
	} else {
		var file bytes.Buffer
		err = tabular.WriteAll(tabular.NewWriter(&file, format, columns, question.Period.Zone), rows)
		err = errors.Join(err, os.WriteFile(c.Output, file.Bytes(), 0o666))
	}
	if err != nil {
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	// Without --from that is no caveat, but the first rows are then only what is left of their months.
	if pruned := question.Policy.Pruned.Month; pruned != "" && !question.Period.HasBeginning() && format == tabular.Table && c.Output == "-" {
		env.printf("")
		env.printf("The jobs that ended before %s are pruned.", pruned)
	}
	warnOfUsage(env, summary)
	return env.warnOfCaveats(question)
}

func (c *usageCommand) format() string {
	ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Output), "."))
	switch {
	case c.Format != "":
		return c.Format
	case slices.Contains([]string{tabular.CSV, tabular.JSON, tabular.Parquet}, ending):
		return ending
	default:
		return tabular.Table
	}
}

func warnOfUsage(env *environment, summary *usage.Summary) {
	if len(summary.Rows) == 0 {
		env.warnf("no usage matches; etl status lists the lake's clusters and months")
	}
	for _, caution := range summary.Cautions(true) {
		env.warnf("%s", caution)
	}
}

// usageFigure is a column that follows those of --by.
type usageFigure struct {
	tabular.Column
	of func(*usage.Row) any
}

func floatFigure(name string, show func(any) string, of func(*usage.Row) schemas.Float) usageFigure {
	return usageFigure{tabular.Column{Name: name, Type: schemas.FloatType, Show: show}, func(row *usage.Row) any {
		if value := of(row); value.Valid() {
			return value.Value()
		}
		return nil
	}}
}

func showTwoPlaces(value any) string { return words.TwoPlaces(schemas.FloatOf(value.(float64))) }
func showPercent(value any) string   { return words.Percent(schemas.FloatOf(value.(float64))) }
func showCount(value any) string     { return humanize.Comma(value.(int64)) }

func usageFigures(summary *usage.Summary) []usageFigure {
	hours := func(name string, seconds func(*usage.Row) schemas.Float) usageFigure {
		return floatFigure(name, showTwoPlaces, func(r *usage.Row) schemas.Float { return usage.Hours(seconds(r)) })
	}
	figures := []usageFigure{
		hours("wall_hours", func(r *usage.Row) schemas.Float { return r.WallSeconds }),
		hours("core_hours", func(r *usage.Row) schemas.Float { return r.CoreSeconds }),
		hours("gpu_hours", func(r *usage.Row) schemas.Float { return r.GPUSeconds }),
		hours("node_hours", func(r *usage.Row) schemas.Float { return r.NodeSeconds }),
		hours("billing_hours", func(r *usage.Row) schemas.Float { return r.BillingSeconds }),
		hours("lost_core_hours", func(r *usage.Row) schemas.Float { return r.LostCoreSeconds }),
		{tabular.Column{Name: "jobs", Type: schemas.IntType, Show: showCount}, func(r *usage.Row) any { return r.Jobs }},
	}
	if summary.HasCharge {
		figures = append(figures, floatFigure("charge", showTwoPlaces, func(r *usage.Row) schemas.Float { return r.Charge }))
	}
	if summary.HasUtilization {
		figures = append(figures,
			floatFigure("core_utilization", showPercent, func(r *usage.Row) schemas.Float { return r.CoreUtilization }),
			floatFigure("gpu_utilization", showPercent, func(r *usage.Row) schemas.Float { return r.GPUUtilization }))
	}
	return figures
}

func usageTable(summary *usage.Summary) (columns []tabular.Column, rows [][]any, _ error) {
	for _, field := range summary.By {
		column := tabular.Column{Name: field.Name, Type: field.Type}
		if field.Name == "day" {
			column.Type = tabular.DateType
		}
		columns = append(columns, column)
	}
	figures := usageFigures(summary)
	for _, figure := range figures {
		if slices.Contains(summary.By.Names(), figure.Name) {
			return nil, nil, fmt.Errorf("the label %s has the name of a figure; rename it in %s", figure.Name, site.GroupsFile)
		}
		columns = append(columns, figure.Column)
	}
	for i := range summary.Rows {
		values := summary.Rows[i].Values
		for _, figure := range figures {
			values = append(values, figure.of(&summary.Rows[i]))
		}
		rows = append(rows, values)
	}
	return columns, rows, nil
}
