package query

import (
	"fmt"
	"slices"

	"github.com/joblake/joblake/internal/base/calendar"
)

// Question is the part of a lake that a command is asked about.
type Question struct {
	Source
	Period Period
	// Where must all hold.
	Where []Condition
	// Labels may be nil.
	Labels Labels
	// Today is what a condition such as start_time>=yesterday counts from.
	Today calendar.Day
}

// AtAnyTime returns the question about all jobs that the conditions on jobs choose.
func (q Question) AtAnyTime() Question {
	fields := q.JobFields()
	q.Where = slices.DeleteFunc(slices.Clone(q.Where), func(c Condition) bool { return fields.Find(c.Name) == nil })
	q.Period = NewPeriod(calendar.AllDays, q.Period.Zone)
	return q
}

// Labels are a site's own names for groups of jobs, such as departments.
type Labels interface {
	Names() []string
	// Columns are those of [TraitNames] that Of looks at.
	Columns() []string
	// Of returns a value for each name, or nil if no group has these traits on that day.
	Of(traits *Traits, day calendar.Day) []string
}

// TraitNames are the columns by which site files tell jobs and attempts apart.
var TraitNames = [...]string{
	"user_name", "account", "group_name", "wckey", "reservation", "grid_site", "gpu_type", "qos", "queue", "outcome", "cluster",
}

// Traits holds the value of each of [TraitNames].
type Traits [len(TraitNames)]string

// AskError is a mistake in a question, such as a name that does not exist.
type AskError struct{ error }

// AskErrorf returns an [AskError].
func AskErrorf(format string, args ...any) error { return AskError{fmt.Errorf(format, args...)} }
