package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/internal/usage"
)

type usageCommand struct {
	filterFlags
	By []string `default:"month,cluster" env:"-" placeholder:"NAME" help:"Add up by day, week, month, quarter, year, cluster, size, a text column of attempts or jobs, or a label of groups.csv (default: month,cluster)."`
	orderFlags
	Format string `enum:",table,csv,json,parquet" default:"" env:"-" placeholder:"FORMAT" help:"table, csv, json or parquet (default: by the ending of --output, else table)."`
	Output string `short:"o" default:"-" env:"-" placeholder:"FILE" help:"Write to this file (default: to standard output)."`
}

func (*usageCommand) Help() string {
	return `Splits each attempt at midnight, and adds up the hours. Without a period it covers the whole lake. With rates.csv it adds the charge, and with Slurm's node events or capacity.csv the utilization; see docs/billing.md. A table ends in the total of all rows, also those beyond --limit.

Examples:

    etl usage
    etl usage --by user --month last-month --sort core_hours --limit 10
    etl usage --by department,quarter --from 2025-01 --to 2025-12
    etl usage --by day,account --where qos=high --output usage.parquet`
}

func (c *usageCommand) Validate() error { return cmp.Or(c.zoneFlag.Validate(), c.checkLimit()) }

func (c *usageCommand) Run(env *environment) error {
	format := c.format()
	if format == tabular.Parquet && c.Output == "-" && terminal.IsTerminal(env.stdout) {
		return usageError{errors.New("--format parquet is not for a terminal; name a file with --output")}
	}
	question, files, err := c.open(env)
	if err != nil {
		return err
	}
	groupings := [][]string{c.By}
	if format == tabular.Table && len(c.By) > 0 {
		groupings = append(groupings, nil) // for the total
	}
	plan, err := usage.NewPlan(question, files, groupings...)
	if err != nil {
		return err
	}
	answer, summary, err := c.answer(env, plan)
	if err != nil {
		return err
	}
	err = writeOutput(env, c.Output, func(file io.Writer) error {
		for i, fields := range c.tablesOf(answer) {
			if i > 0 {
				fmt.Fprintln(file)
			}
			out := tabular.NewWriter(file, format, answerColumns(fields), question.Period.Zone)
			if err := cmp.Or(writeGroups(out, answer, fields), c.writeTotal(out, answer, summary, fields), out.Close()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	// Without --from that is no caveat, but the first rows are then only what is left of their months.
	isOnScreen := format == tabular.Table && c.Output == "-"
	if pruned := question.Policy.Pruned.Month; pruned != "" && !question.Period.HasBeginning() && isOnScreen {
		env.printf("")
		env.printf("The jobs that ended before %s are pruned.", pruned)
	}
	if len(answer.Groups) == 0 {
		env.warnf("no usage matches; etl status lists the lake's clusters and months")
	}
	for _, caution := range summary.Cautions(true) {
		env.warnf("%s", caution)
	}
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

// answer reads the usage, and returns the groups that --sort and --limit choose.
func (c *usageCommand) answer(env *environment, plan *usage.Plan) (*query.Answer[usage.Sum], *usage.Summary, error) {
	answer, err := query.NewAnswer(plan.By(), plan.Figures())
	if err != nil {
		return nil, nil, err
	}
	sortBy, err := c.sortBy(answer.Fields)
	if err != nil {
		return nil, nil, err
	}
	summary, err := plan.Run(env.ctx, time.Now())
	if err != nil {
		return nil, nil, err
	}
	answer.Groups = summary.Groupings[0]
	if sortBy != nil {
		answer.SortBy(sortBy)
	}
	if c.Limit != nil {
		answer.Groups = answer.Groups[:min(len(answer.Groups), *c.Limit)]
	}
	return answer, summary, nil
}

// tablesOf returns the columns of each table to write. For a person, capacity has its own,
// since one line would take over 200 characters.
func (c *usageCommand) tablesOf(answer *query.Answer[usage.Sum]) []query.Fields {
	all := answer.Fields
	at := slices.IndexFunc(all, func(field *query.Field) bool { return field.Name == usage.FirstCapacityFigure })
	if c.format() != tabular.Table || at < len(c.By) || len(answer.Groups) == 0 {
		return []query.Fields{all}
	}
	return []query.Fields{all[:at], slices.Concat(all[:len(c.By)], all[at:])}
}

// writeTotal ends a table with the summary's second grouping, if it has one, after a row that
// says how many groups are not shown.
func (c *usageCommand) writeTotal(out tabular.Writer, answer *query.Answer[usage.Sum], summary *usage.Summary, fields query.Fields) error {
	if len(summary.Groupings) < 2 || len(answer.Groups) == 0 {
		return nil
	}
	row := slices.Repeat([]any{""}, len(fields))
	if hidden := len(summary.Groupings[0]) - len(answer.Groups); hidden > 0 {
		row[0] = "(" + words.Count(int64(hidden), "more row") + ")"
		if err := out.Write(row); err != nil {
			return err
		}
	}
	row[0] = "total"
	for i := len(c.By); i < len(row); i++ {
		row[i] = answer.Value(summary.Groupings[1][0], fields[i])
	}
	return out.Write(row)
}
