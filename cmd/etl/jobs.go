package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/schemas"
)

type jobsCommand struct {
	filterFlags
	By      []string `env:"-" placeholder:"NAME" help:"Give a row for each group of jobs that are equal in these columns or labels."`
	Columns []string `env:"-" placeholder:"NAME" help:"Show these columns or labels (default: a few in a table, else all)."`
	Sort    string   `env:"-" placeholder:"NAME" help:"Put the largest of this column first."`
	Limit   *int     `env:"-" placeholder:"N" help:"Show at most this many rows (default: 50 in a table, else all)."`
	Format  string   `enum:"table,csv,json,ids" default:"table" env:"-" placeholder:"FORMAT" help:"table, csv, json, or ids for one job_id a line (default: table)."`
}

func (*jobsCommand) Help() string {
	return `Lists the jobs that waited or ran in the period, or groups them. Without --from and --to it covers the whole lake. etl schema lists the columns.

Examples:

    etl jobs --user ada --from 2025-03 --sort peak_memory_bytes
    etl jobs --where parent_job_id=7000 --by state,exit_code
    etl jobs --where parent_job_id=7000 --where state=failed,held --format ids`
}

const (
	formatIDs        = "ids"
	defaultTableRows = 50
)

var defaultTableColumns = []string{"job_id", "user_name", "job_name", "state", "exit_code", "submit_time", "wall_seconds", "peak_memory_bytes"}

type jobFields = query.Fields[schemas.Job]

func (c *jobsCommand) Validate() error {
	switch {
	case c.Limit != nil && *c.Limit < 1:
		return errors.New("--limit must be 1 or more")
	case c.Format == formatIDs && len(c.By)+len(c.Columns) > 0:
		return errors.New("--format ids prints only job ids, so it takes no --by or --columns")
	default:
		return nil
	}
}

func (c *jobsCommand) Run(env *environment) error {
	question, _, err := c.open(env)
	if err != nil {
		return err
	}
	answer, noun := c.list, "job"
	if len(c.By) > 0 {
		answer, noun = c.group, "group"
	}
	total, err := answer(env, question)
	switch {
	case err != nil:
		return err
	case total == 0:
		env.warnf("no job matches; etl status lists the lake's clusters and months")
	case c.Format == tabular.Table && total > int64(c.limit()):
		_, err = fmt.Fprintf(env.stdout, "\n%d of %s; choose with --sort and --limit, or get all with --format csv\n", c.limit(), words.Count(total, noun))
	case c.Format == tabular.Table:
		_, err = fmt.Fprintf(env.stdout, "\n%s\n", words.Count(total, noun))
	}
	return cmp.Or(err, env.warnOfCaveats(question))
}

// limit is 0 if there is none.
func (c *jobsCommand) limit() int {
	switch {
	case c.Limit != nil:
		return *c.Limit
	case c.Format == tabular.Table:
		return defaultTableRows
	default:
		return 0
	}
}

func (c *jobsCommand) sortBy(all jobFields) (jobFields, error) {
	if c.Sort == "" {
		return nil, nil
	}
	return all.Named(c.Sort)
}

// listedNames returns the columns of a list of jobs.
func (c *jobsCommand) listedNames(question query.Question) []string {
	switch {
	case len(c.Columns) > 0:
		return c.Columns
	case c.Format == formatIDs:
		return []string{"job_id"}
	case c.Format != tabular.Table:
		return question.JobFields().Names()
	}
	names := slices.Clone(defaultTableColumns)
	if len(question.Clusters) > 1 {
		names = slices.Insert(names, 1, "cluster")
	}
	if sort := query.PlainName(c.Sort); sort != "" && !slices.Contains(names, sort) {
		names = append(names, sort)
	}
	return names
}

func (c *jobsCommand) list(env *environment, question query.Question) (jobs int64, _ error) {
	fields, err := question.JobFields().Named(c.listedNames(question)...)
	if err != nil {
		return 0, err
	}
	sortBy, err := c.sortBy(question.JobFields())
	if err != nil {
		return 0, err
	}
	out := c.newWriter(env, question, fields)
	jobs, err = query.JobList{Fields: fields, SortBy: sortBy, Limit: c.limit()}.Run(env.ctx, question, out.Write)
	if err != nil {
		return 0, err
	}
	return jobs, out.Close()
}

func (c *jobsCommand) group(env *environment, question query.Question) (groups int64, _ error) {
	by, err := question.JobFields().Named(c.By...)
	if err != nil {
		return 0, err
	}
	all, err := query.JobGroupFields(by)
	if err != nil {
		return 0, err
	}
	shown := all
	if len(c.Columns) > 0 {
		if shown, err = all.Named(c.Columns...); err != nil {
			return 0, err
		}
	}
	sortBy, err := c.sortBy(all)
	if err != nil {
		return 0, err
	}
	rows, err := question.GroupJobs(env.ctx, by)
	if err != nil {
		return 0, err
	}
	groups, names := int64(len(rows)), all.Names()
	for _, name := range sortBy.Names() {
		at := slices.Index(names, name)
		slices.SortStableFunc(rows, func(a, b []any) int { return query.LargestFirst(name, a[at], b[at]) })
	}
	if c.limit() > 0 {
		rows = rows[:min(len(rows), c.limit())]
	}
	if len(c.Columns) == 0 && c.Format == tabular.Table {
		shown = withoutEmptyFigures(all, len(by), rows)
	}
	for i, row := range rows {
		rows[i] = make([]any, len(shown))
		for j := range shown {
			rows[i][j] = row[slices.Index(names, shown[j].Name)]
		}
	}
	return groups, tabular.WriteAll(c.newWriter(env, question, shown), rows)
}

// withoutEmptyFigures spares a table the columns that no group has, such as Slurm's disk use.
func withoutEmptyFigures(all jobFields, firstFigure int, rows [][]any) (shown jobFields) {
	for i, field := range all {
		if i <= firstFigure || slices.ContainsFunc(rows, func(row []any) bool { return row[i] != nil }) {
			shown = append(shown, field)
		}
	}
	return shown
}

func (c *jobsCommand) newWriter(env *environment, question query.Question, fields jobFields) tabular.Writer {
	if c.Format == formatIDs {
		return idWriter{bufio.NewWriter(env.stdout)}
	}
	columns := make([]tabular.Column, len(fields))
	for i, field := range fields {
		columns[i] = tabular.Column{Name: field.Name, Type: field.Type, Show: showFor(field.Name, field.Type)}
	}
	return tabular.NewWriter(env.stdout, c.Format, columns, question.Period.Zone)
}

// showFor returns how a table puts a column of jobs, by the unit in its name. It may be nil.
func showFor(name string, valueType schemas.Type) func(any) string {
	switch {
	case valueType == schemas.IntType && strings.HasSuffix(name, "_bytes"):
		return func(value any) string { return words.Bytes(schemas.IntOf(value.(int64))) }
	case valueType == schemas.IntType && name == "jobs":
		return showCount
	case valueType != schemas.FloatType:
		return nil
	case strings.HasSuffix(name, "_seconds"):
		return func(value any) string { return words.Duration(schemas.FloatOf(value.(float64))) }
	case strings.HasSuffix(name, "_efficiency"), strings.HasSuffix(name, "_utilization"):
		return showPercent
	default:
		return nil
	}
}

// idWriter prints the one value of each row on a line.
type idWriter struct{ out *bufio.Writer }

func (w idWriter) Write(values []any) error {
	id, _ := values[0].(string)
	_, err := w.out.WriteString(terminal.Printable(id) + "\n")
	return err
}

func (w idWriter) Close() error { return w.out.Flush() }
