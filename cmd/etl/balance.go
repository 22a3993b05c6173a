package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/balance"
	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/site"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/schemas"
)

type balanceCommand struct {
	lakeFlag
	siteFlag
	zoneFlag
	On     string `default:"today" env:"-" placeholder:"DAY" help:"Count up to the end of this day, such as 2025-03-05 or yesterday, or of this month (default: today)."`
	Format string `enum:",table,csv,json" default:"" env:"-" placeholder:"FORMAT" help:"table, csv or json (default: by the ending of --output, else table)."`
	Output string `short:"o" default:"-" env:"-" placeholder:"FILE" help:"Write to this file (default: to standard output)."`
}

func (*balanceCommand) Help() string {
	return `Gives a line for each award of allocations.csv that is in force on the day. It runs out when nothing is left at the pace of the last 30 days. A line whose figures may be wrong says why under caveats. See docs/billing.md.

Examples:

    etl balance
    etl balance --on last-month --output awards.csv`
}

func (c *balanceCommand) Run(env *environment) error {
	question, files, err := (&filterFlags{lakeFlag: c.lakeFlag, siteFlag: c.siteFlag, zoneFlag: c.zoneFlag}).open(env)
	if err != nil {
		return err
	}
	days, err := parseDays("--on", c.On, question.Today)
	if err != nil {
		return err
	}
	if days.Holds(question.Today) {
		days.Last = question.Today // The rest of this month would pass for idle days.
	}
	if files.Allocations == nil {
		return fmt.Errorf("there is no %s in %s; write one as docs/billing.md shows, or name another folder with --site",
			site.AllocationsFile, files.Dir)
	}
	lines, warnings, err := balance.On(env.ctx, question.Source, files, days.Last, question.Period.Zone, time.Now(), balance.Holders{})
	if err != nil {
		return err
	}
	format := formatOf(c.Format, c.Output, tabular.CSV, tabular.JSON)
	columns, rows := balanceRows(lines, format == tabular.Table)
	err = writeOutput(env, c.Output, func(file io.Writer) error {
		return tabular.WriteAll(tabular.NewWriter(file, format, columns, question.Period.Zone), rows)
	})
	if err != nil {
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	if len(lines) == 0 {
		env.warnf("no award of %s is in force on %s; name another day with --on", site.AllocationsFile, days.Last)
	}
	env.warnOf(warnings)
	return nil
}

// balanceRows gives a table a bar for each line, and the column of caveats only if there are any.
func balanceRows(lines []balance.Line, isTable bool) (columns []tabular.Column, rows [][]any) {
	add := func(column tabular.Column, value func(balance.Line) any) {
		columns = append(columns, column)
		for i, line := range lines {
			rows[i] = append(rows[i], value(line))
		}
	}
	addDay := func(name string, of func(balance.Line) *calendar.Day) {
		add(tabular.Column{Name: name, Type: tabular.DateType}, func(line balance.Line) any { return dayCell(of(line), isTable) })
	}
	addAmount := func(name string, of func(balance.Line) schemas.Float) {
		show := func(value any) string { return words.TwoPlaces(schemas.FloatOf(value.(float64))) }
		add(tabular.Column{Name: name, Type: schemas.FloatType, Show: show}, func(line balance.Line) any { return amountCell(of(line)) })
	}
	rows = make([][]any, len(lines))
	add(tabular.Column{Name: "name", Type: schemas.TextType}, func(line balance.Line) any { return line.Name })
	add(tabular.Column{Name: "resource", Type: schemas.TextType}, func(line balance.Line) any { return line.Resource })
	addDay("from", func(line balance.Line) *calendar.Day { return &line.First })
	addDay("to", func(line balance.Line) *calendar.Day { return &line.Last })
	addAmount("awarded", func(line balance.Line) schemas.Float { return line.Awarded })
	addAmount("used", func(line balance.Line) schemas.Float { return line.Used })
	addAmount("left", func(line balance.Line) schemas.Float { return line.Left })
	addAmount("per_day", func(line balance.Line) schemas.Float { return line.PerDay })
	addDay("runs_out", func(line balance.Line) *calendar.Day { return line.RunsOut })
	if isTable {
		add(tabular.Column{Type: schemas.TextType}, usedBar)
	}
	if !isTable || slices.ContainsFunc(lines, func(line balance.Line) bool { return len(line.Caveats) > 0 }) {
		add(tabular.Column{Name: "caveats", Type: schemas.ListType}, func(line balance.Line) any { return append([]string{}, line.Caveats...) })
	}
	return columns, rows
}

// dayCell is NULL for no day. A table leaves it blank, since its dash means unknown.
func dayCell(day *calendar.Day, isTable bool) any {
	switch {
	case day != nil && *day != calendar.AllDays.Last:
		return day.String()
	case isTable:
		return ""
	default:
		return nil
	}
}

func amountCell(amount schemas.Float) any {
	if !amount.Valid() {
		return nil
	}
	return amount.Value()
}

// usedBar draws the share that is used, as in "███░░░░░░░ 35%". It is full only if nothing is left.
func usedBar(line balance.Line) any {
	const width = 10
	if !line.Used.Valid() {
		return nil
	}
	if line.Awarded.Value() == 0 {
		return strings.Repeat("█", width)
	}
	share := line.Used.Value() / line.Awarded.Value()
	filled := int(math.Floor(min(max(share, 0), 1) * width))
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + " " + words.Percent(schemas.FloatOf(share))
}
