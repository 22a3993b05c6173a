package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/words"
	"github.com/joblake/joblake/internal/query"
	"github.com/joblake/joblake/internal/tabular"
	"github.com/joblake/joblake/schemas"
)

// orderFlags are shared by the commands that answer in rows.
type orderFlags struct {
	Sort  string `env:"-" placeholder:"NAME" help:"Put the largest of this column first."`
	Limit *int   `env:"-" placeholder:"N" help:"Show at most this many rows."`
}

func (f orderFlags) checkLimit() error {
	if f.Limit != nil && *f.Limit < 1 {
		return errors.New("--limit must be 1 or more")
	}
	return nil
}

// sortBy returns nil without --sort.
func (f orderFlags) sortBy(all query.Fields) (*query.Field, error) {
	if f.Sort == "" {
		return nil, nil
	}
	named, err := all.Named(f.Sort)
	if err != nil {
		return nil, err
	}
	return named[0], nil
}

// writeGroups writes some fields of each group of an answer.
func writeGroups[Sum any](out tabular.Writer, answer *query.Answer[Sum], fields query.Fields) error {
	values := make([]any, len(fields))
	for _, group := range answer.Groups {
		for i, field := range fields {
			values[i] = answer.Value(group, field)
		}
		if err := out.Write(values); err != nil {
			return err
		}
	}
	return nil
}

func answerColumns(fields query.Fields) (columns []tabular.Column) {
	for _, field := range fields {
		column := tabular.Column{Name: field.Name, Type: field.Type, Heading: field.ShortName(), Show: showFor(field)}
		if field.Kind == query.Time && field.Name == "day" {
			column.Type = tabular.DateType
		}
		columns = append(columns, column)
	}
	return columns
}

// showFor returns how a table puts a column, by the unit in its name. It may be nil.
func showFor(field *query.Field) func(any) string {
	float := func(show func(schemas.Float) string) func(any) string {
		return func(value any) string { return show(schemas.FloatOf(value.(float64))) }
	}
	switch name := field.Name; {
	case field.Type == schemas.IntType && strings.HasSuffix(name, "_bytes"):
		return func(value any) string { return words.Bytes(schemas.IntOf(value.(int64))) }
	case field.Type == schemas.IntType && name == "jobs":
		return func(value any) string { return words.Comma(value.(int64)) }
	case field.Type != schemas.FloatType:
		return nil
	case strings.HasSuffix(name, "_seconds") && field.ShortName() == name:
		return float(words.TwoPlaces)
	case strings.HasSuffix(name, "_seconds"):
		return float(words.Duration)
	case strings.HasSuffix(name, "_hours"), name == "charge":
		return float(words.TwoPlaces)
	case strings.HasSuffix(name, "_efficiency"), strings.HasSuffix(name, "_utilization"):
		return float(words.Percent)
	default:
		return nil
	}
}

// formatOf returns the format that is asked for, else the one of endings in which the output's
// name ends, else the table.
func formatOf(asked, output string, endings ...string) string {
	ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(output), "."))
	switch {
	case asked != "":
		return asked
	case slices.Contains(endings, ending):
		return ending
	default:
		return tabular.Table
	}
}

// writeOutput writes to a file, or to standard output if its path is -.
func writeOutput(env *environment, path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(env.stdout)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
