package main

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/terminal"
	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/tabular"
)

type jobsCommand struct {
	filterFlags
	By      []string `env:"-" placeholder:"NAME" help:"Give a row for each group of jobs that are equal in these columns or labels, or in size."`
	Columns []string `env:"-" placeholder:"NAME" help:"Show these columns or labels (default: a few in a table, else all)."`
	orderFlags
	Format string `enum:"table,csv,json,ids,array" default:"table" env:"-" placeholder:"FORMAT" help:"table, csv, json, ids for one job_id a line, or array for the tasks of one array as sbatch --array takes them (default: table)."`
}

func (*jobsCommand) Help() string {
	return `Lists the jobs that waited or ran in the period, or groups them. Without a period it covers the whole lake. A table shows 50 rows unless --limit says otherwise. etl schema lists the columns.

Examples:

    etl jobs --user ada --from yesterday --sort peak_memory_bytes
    etl jobs --month 2025-03 --where 'wall_seconds>2h' --where 'cpu_efficiency<10%'
    etl jobs --where parent_job_id=7000 --by state,exit_code
    etl jobs --where parent_job_id=7000 --where 'state!=completed' --format array`
}

const (
	formatIDs        = "ids"
	formatArray      = "array"
	defaultTableRows = 50
)

var defaultTableColumns = []string{
	"job_id", "user_name", "job_name", "state", "exit_code", "submit_time", "wall_seconds", "peak_memory_bytes",
}

func (c *jobsCommand) Validate() error {
	if (c.Format == formatIDs || c.Format == formatArray) && len(c.By)+len(c.Columns) > 0 {
		return fmt.Errorf("--format %s prints only ids, so it takes no --by or --columns", c.Format)
	}
	return cmp.Or(c.zoneFlag.Validate(), c.checkLimit())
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
		_, err = fmt.Fprintf(env.stdout, "\n%d of %s; choose with --sort and --limit, or get all with --format csv\n",
			c.limit(), words.Count(total, noun))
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

func (c *jobsCommand) list(env *environment, question query.Question) (jobs int64, _ error) {
	sortBy, err := c.sortBy(question.JobFields())
	if err != nil {
		return 0, err
	}
	fields, err := c.listedFields(question, sortBy)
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

// listedFields returns the columns of a list of jobs. sortBy may be nil.
func (c *jobsCommand) listedFields(question query.Question, sortBy *query.Field) (query.Fields, error) {
	all := question.JobFields()
	switch {
	case len(c.Columns) > 0:
		return all.Named(c.Columns...)
	case c.Format == formatIDs:
		return all.Named("job_id")
	case c.Format == formatArray:
		return all.Named(arrayColumns...)
	case c.Format != tabular.Table:
		return question.ListedJobFields(), nil
	}
	names := slices.Clone(defaultTableColumns)
	if len(question.Clusters) > 1 {
		names = slices.Insert(names, 1, "cluster")
	}
	if sortBy != nil && !slices.Contains(names, sortBy.Name) {
		names = append(names, sortBy.Name)
	}
	return all.Named(names...)
}

func (c *jobsCommand) group(env *environment, question query.Question) (groups int64, _ error) {
	by, err := question.JobFields().Named(c.By...)
	if err != nil {
		return 0, err
	}
	answer, err := query.NewAnswer(by, query.JobFigures())
	if err != nil {
		return 0, err
	}
	shown, columnsErr := answer.Fields.Named(c.Columns...)
	sortBy, sortErr := c.sortBy(answer.Fields)
	if err := cmp.Or(columnsErr, sortErr); err != nil {
		return 0, err
	}
	if answer.Groups, err = question.GroupJobs(env.ctx, by); err != nil {
		return 0, err
	}
	groups = int64(len(answer.Groups))
	if sortBy != nil {
		answer.SortBy(sortBy)
	}
	if c.limit() > 0 {
		answer.Groups = answer.Groups[:min(len(answer.Groups), c.limit())]
	}
	if len(shown) == 0 {
		shown = c.defaultGroupFields(answer)
	}
	out := c.newWriter(env, question, shown)
	return groups, cmp.Or(writeGroups(out, answer, shown), out.Close())
}

// defaultGroupFields spares a table the figures that no group has, such as Slurm's disk use.
func (c *jobsCommand) defaultGroupFields(answer *query.Answer[query.JobSum]) (shown query.Fields) {
	for i, field := range answer.Fields {
		hasValue := func(group query.Group[query.JobSum]) bool { return answer.Value(group, field) != nil }
		if c.Format != tabular.Table || i <= len(c.By) || slices.ContainsFunc(answer.Groups, hasValue) {
			shown = append(shown, field)
		}
	}
	return shown
}

func (c *jobsCommand) newWriter(env *environment, question query.Question, fields query.Fields) tabular.Writer {
	switch c.Format {
	case formatIDs:
		return idWriter{bufio.NewWriter(env.stdout)}
	case formatArray:
		return &arrayWriter{out: env.stdout, isListed: map[int64]bool{}}
	default:
		return tabular.NewWriter(env.stdout, c.Format, answerColumns(fields), question.Period.Zone)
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
