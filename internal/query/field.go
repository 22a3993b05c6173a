package query

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Row is a row of a table, with what a question adds to it. Scans reuse it.
type Row[T any] struct {
	Stored  *T
	Cluster string
	// Day is the day of a job's submission, or the day on which usage falls.
	Day calendar.Day
	// Labels follow [Labels.Names]. They are nil if no group holds the row, or if
	// the question needs none.
	Labels []string

	// timeTexts are the [TimeNames] of timeDay, as far as they have been asked for.
	timeDay   calendar.Day
	timeTexts [len(TimeNames)]string
}

// Field is what a NAME on the command line stands for: a column or a label.
type Field[T any] struct {
	Name string
	Type schemas.Type

	// columns are those that must be read for it.
	columns []string
	isLabel bool
	// A field is either worked out by text, or stored at a position in T.
	text     func(*Row[T]) string
	position int
}

// Value returns the field of row as a string, int64, float64, bool, time.Time or
// []string. NULL is nil.
func (f *Field[T]) Value(row *Row[T]) any {
	if f.Type == schemas.TextType {
		text := f.Text(row)
		return known(text, text != "")
	}
	switch value := f.address(row).(type) {
	case *schemas.Int:
		return known(value.Value(), value.Valid())
	case *schemas.Float:
		return known(value.Value(), value.Valid())
	case *schemas.Bool:
		return known(value.Value(), value.Valid())
	case *schemas.Time:
		return known(value.Value(), value.Valid())
	case *[]string:
		return known(*value, *value != nil)
	default:
		return nil
	}
}

func known[V any](value V, isKnown bool) any {
	if !isKnown {
		return nil
	}
	return value
}

// Text returns a field that is no list as text, and "" for NULL. Equal values have
// equal text.
func (f *Field[T]) Text(row *Row[T]) string {
	if f.text != nil {
		return f.text(row)
	}
	switch value := f.address(row).(type) {
	case *string:
		return *value
	case interface {
		fmt.Stringer
		Valid() bool
	}:
		if value.Valid() {
			return value.String()
		}
	}
	return ""
}

// items returns a field that is a list.
func (f *Field[T]) items(row *Row[T]) []string {
	list, _ := f.address(row).(*[]string)
	return *list
}

func (f *Field[T]) address(row *Row[T]) any {
	return reflect.ValueOf(row.Stored).Elem().Field(f.position).Addr().Interface()
}

// AskError is a mistake in a question, such as a name that does not exist.
type AskError struct{ error }

func askErrorf(format string, args ...any) error { return AskError{fmt.Errorf(format, args...)} }

// PlainName is a name as fields have it, so that "Cost Centre" is cost_centre.
func PlainName(name string) string { return strings.Join(strings.Fields(strings.ToLower(name)), "_") }

// Fields are all that can be named in one kind of question.
type Fields[T any] []Field[T]

// Named returns the fields with the given names, in their order. An unknown name
// is an [AskError] that lists the others.
func (all Fields[T]) Named(names ...string) (Fields[T], error) {
	var chosen Fields[T]
	for _, name := range names {
		at := all.index(name)
		if at < 0 {
			return nil, unknownName(name, all.Names())
		}
		if chosen.index(name) >= 0 {
			return nil, askErrorf("%s is named twice", name)
		}
		chosen = append(chosen, all[at])
	}
	return chosen, nil
}

func unknownName(name string, names []string) error {
	return askErrorf("no column or label here is called %q; there are %s", name, strings.Join(names, ", "))
}

func (all Fields[T]) index(name string) int {
	name = PlainName(name)
	return slices.IndexFunc(all, func(f Field[T]) bool { return f.Name == name })
}

// Names returns the name of each field.
func (all Fields[T]) Names() []string {
	names := make([]string, len(all))
	for i := range all {
		names[i] = all[i].Name
	}
	return names
}

func (all Fields[T]) columns() (columns []string) {
	for i := range all {
		columns = append(columns, all[i].columns...)
	}
	return columns
}

func (all Fields[T]) hasLabel() bool {
	return slices.ContainsFunc(all, func(f Field[T]) bool { return f.isLabel })
}

// JobFields returns the labels, cluster, submit_month and the columns of jobs.
func (q Question) JobFields() Fields[schemas.Job] {
	filedUnder := workedOut(schemas.Jobs.MonthKey, func(row *Row[schemas.Job]) string {
		return calendar.DayOf(submission(row.Stored)).Month().String()
	})
	return slices.Concat(labelFields[schemas.Job](q.Labels), Fields[schemas.Job]{filedUnder}, TableFields(schemas.Jobs))
}

// TimeNames are the fields of usage that follow from its day.
var TimeNames = [...]string{"day", "month", "quarter", "year"}

func (r *Row[T]) timeText(position int) string {
	if r.timeDay != r.Day {
		r.timeDay = r.Day
		clear(r.timeTexts[:])
	}
	if r.timeTexts[position] == "" {
		r.timeTexts[position] = formatDay(TimeNames[position], r.Day)
	}
	return r.timeTexts[position]
}

// formatDay returns one of [TimeNames] of a day: 2025-03-31, 2025-03, 2025-Q1 or 2025.
func formatDay(name string, day calendar.Day) string {
	date := day.Start().Value()
	switch name {
	case "day":
		return date.Format(time.DateOnly)
	case "month":
		return day.Month().String()
	case "quarter":
		return fmt.Sprintf("%d-Q%d", date.Year(), (date.Month()+2)/3)
	default:
		return strconv.Itoa(date.Year())
	}
}

// UsageFields returns those by which usage can be added up: [TimeNames], the labels,
// cluster and the text columns of attempts.
func (q Question) UsageFields() Fields[schemas.Attempt] {
	return slices.DeleteFunc(q.attemptFields(), func(f Field[schemas.Attempt]) bool { return f.Type != schemas.TextType })
}

func (q Question) attemptFields() (fields Fields[schemas.Attempt]) {
	for i, name := range TimeNames {
		fields = append(fields, workedOut(name, func(row *Row[schemas.Attempt]) string { return row.timeText(i) }))
	}
	return slices.Concat(fields, labelFields[schemas.Attempt](q.Labels), TableFields(schemas.Attempts))
}

// IsColumn reports whether a name means something without any labels.
func IsColumn(name string) bool {
	return Question{}.JobFields().index(name) >= 0 || Question{}.attemptFields().index(name) >= 0
}

func workedOut[T any](name string, text func(*Row[T]) string) Field[T] {
	return Field[T]{Name: name, Type: schemas.TextType, text: text}
}

// TableFields returns cluster and the columns of a table.
func TableFields[T any](table *schemas.TableOf[T]) Fields[T] {
	fields := Fields[T]{workedOut("cluster", func(row *Row[T]) string { return row.Cluster })}
	for position, column := range table.Columns {
		fields = append(fields, Field[T]{Name: column.Name, Type: column.Type, columns: []string{column.Name}, position: position})
	}
	return fields
}

func labelFields[T any](labels Labels) (fields Fields[T]) {
	if labels == nil {
		return nil
	}
	for i, name := range labels.Names() {
		field := workedOut(name, func(row *Row[T]) string {
			if row.Labels == nil {
				return ""
			}
			return row.Labels[i]
		})
		field.isLabel, field.columns = true, labels.Columns()
		fields = append(fields, field)
	}
	return fields
}
