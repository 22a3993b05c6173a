package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// Question is the part of a lake that a command is asked about.
type Question struct {
	Source
	Period Period
	// Where must all hold.
	Where []Condition
	// Labels may be nil.
	Labels Labels
}

// Condition holds if a field, or any item of a list, has one of the values. The
// value "" stands for NULL.
type Condition struct {
	Name   string
	Values []string
}

// Labels are a site's own names for groups of jobs, such as departments.
type Labels interface {
	Names() []string
	// Columns are those of [TraitNames] that Of looks at.
	Columns() []string
	// Of returns a value for each name, or nil if no group has these traits on that day.
	Of(traits *Traits, day calendar.Day) []string
}

// TraitNames are the columns by which site files tell jobs and attempts apart. Those
// with the most values come first.
var TraitNames = [...]string{
	"user_name", "account", "group_name", "wckey", "reservation", "grid_site", "gpu_type", "qos", "queue", "outcome", "cluster",
}

// Traits holds the value of each of [TraitNames].
type Traits [len(TraitNames)]string

// TraitsOf returns those of an attempt.
func TraitsOf(cluster string, a *schemas.Attempt) Traits {
	return Traits{a.UserName, a.Account, a.GroupName, a.WCKey, a.Reservation, a.GridSite, a.GPUType, a.QOS, a.Queue, a.Outcome, cluster}
}

// traitsOfJob takes the job's state for its outcome.
func traitsOfJob(cluster string, j *schemas.Job) Traits {
	return Traits{j.UserName, j.Account, j.GroupName, j.WCKey, j.Reservation, j.GridSite, j.GPUType, j.QOS, j.Queue, j.State, cluster}
}

func submission(job *schemas.Job) schemas.Time { return cmp.Or(job.SubmitTime, job.FirstEventTime) }

// filter is conditions whose names have been looked up.
type filter[T any] struct {
	fields Fields[T]
	// values holds, for each field, the texts that it may have.
	values [][]string
}

// newFilter also returns the conditions whose names are not among fields.
func newFilter[T any](fields Fields[T], conditions []Condition) (f filter[T], others []Condition, _ error) {
	for _, condition := range conditions {
		at := fields.index(condition.Name)
		if at < 0 {
			others = append(others, condition)
			continue
		}
		values, err := textsOf(&fields[at], condition.Values)
		if err != nil {
			return f, nil, err
		}
		f.fields, f.values = append(f.fields, fields[at]), append(f.values, values)
	}
	return f, others, nil
}

// UsageFilter returns the question's conditions as a test for rows that are made up
// by the caller. It passes over those that only jobs can meet.
func (q Question) UsageFilter() (keeps func(*Row[schemas.Attempt]) bool, _ error) {
	where, _, err := newFilter(q.attemptFields(), q.Where)
	return where.keeps, err
}

// textsOf spells values as [Field.Text] does.
func textsOf[T any](field *Field[T], values []string) ([]string, error) {
	var texts []string
	for _, value := range values {
		text, example := spell(field.Type, value)
		if example != "" {
			return nil, askErrorf("%s has no value such as %q; give one such as %s", field.Name, value, example)
		}
		if field.Name == "state" || field.Name == "outcome" {
			text = strings.ToLower(text) // Slurm's users know these in capitals.
		}
		texts = append(texts, text)
	}
	if field.Type == schemas.TextType && len(values) > 1 {
		// The commas may have been part of one value, as in "Biology, marine".
		texts = append(texts, strings.Join(values, ","))
	}
	return texts, nil
}

// spell returns either the text of a value, or an example of what it should be like.
func spell(fieldType schemas.Type, value string) (text, example string) {
	var err error
	switch value = strings.TrimSpace(value); {
	case value == "":
	case fieldType == schemas.IntType:
		var n int64
		n, err = strconv.ParseInt(value, 10, 64)
		text, example = schemas.IntOf(n).String(), "127"
	case fieldType == schemas.FloatType:
		var n float64
		n, err = strconv.ParseFloat(value, 64)
		text, example = schemas.FloatOf(n).String(), "0.5"
	case fieldType == schemas.BoolType:
		var b bool
		b, err = strconv.ParseBool(value)
		text, example = schemas.BoolOf(b).String(), "true"
	case fieldType == schemas.TimeType:
		var t time.Time
		t, err = time.Parse(time.RFC3339, value)
		text, example = schemas.TimeOf(t).String(), "2025-03-31T12:00:00Z"
	default:
		text = value
	}
	if err != nil {
		return "", example
	}
	return text, ""
}

func (f *filter[T]) keeps(row *Row[T]) bool {
	for i := range f.fields {
		field, values := &f.fields[i], f.values[i]
		isWanted := func(text string) bool { return slices.Contains(values, text) }
		if field.Type != schemas.ListType {
			if !isWanted(field.Text(row)) {
				return false
			}
			continue
		}
		if items := field.items(row); !slices.ContainsFunc(items, isWanted) && (len(items) > 0 || !isWanted("")) {
			return false
		}
	}
	return true
}
