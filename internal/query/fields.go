package query

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/joblake/joblake/internal/base/calendar"
	"github.com/joblake/joblake/schemas"
)

// ListedJobFields returns what a list of jobs shows: the labels, submit_month, cluster and
// the columns of jobs.
func (q Question) ListedJobFields() Fields {
	return firstOfEachName(q.labelFields(), Fields{submitMonthField}, TableFields(schemas.Jobs.Table))
}

// JobFields returns all that [Job.Row] has: [Question.ListedJobFields], and size.
func (q Question) JobFields() Fields { return firstOfEachName(q.ListedJobFields(), Fields{sizeField}) }

// UsageFields returns those by which the rows of [Job.Usage] can be grouped: the labels, the
// units of time, size, cluster, and the text columns of attempts and else of jobs.
func (q Question) UsageFields() Fields {
	all := firstOfEachName(q.attemptFields(), q.JobFields())
	return slices.DeleteFunc(all, func(f *Field) bool { return f.Type != schemas.TextType })
}

// attemptFields returns those that can differ between the rows of usage of one job, and cluster.
func (q Question) attemptFields() Fields {
	return firstOfEachName(q.labelFields(), timeFields(), TableFields(schemas.Attempts.Table))
}

// firstOfEachName joins lists of fields. Labels come first in each, so a label hides whatever
// else has its name. See [IsReserved].
func firstOfEachName(lists ...Fields) (all Fields) {
	isTaken := map[string]bool{}
	for _, field := range slices.Concat(lists...) {
		if !isTaken[field.Name] {
			all, isTaken[field.Name] = append(all, field), true
		}
	}
	return all
}

func (q Question) labelFields() (fields Fields) {
	if q.Labels == nil {
		return nil
	}
	columns := q.Labels.Columns()
	jobColumns := columns
	if slices.Contains(columns, "outcome") {
		jobColumns = append(slices.Clip(columns), "state")
	}
	for i, name := range q.Labels.Names() {
		fields = append(fields, &Field{
			Name: name, Type: schemas.TextType, Kind: Label, jobColumns: jobColumns, attemptColumns: columns,
			text: func(row *Row) string { return row.label(i) },
		})
	}
	return fields
}

var clusterField = &Field{Name: "cluster", Type: schemas.TextType, text: func(row *Row) string { return row.Job.Cluster }}

var submitMonthField = &Field{
	Name: schemas.Jobs.MonthKey, Type: schemas.TextType, unit: &monthUnit,
	text: func(row *Row) string { return calendar.DayOf(submission(&row.Job.Job)).Month().String() },
}

// TableFields returns cluster and the columns of jobs, or of attempts.
func TableFields(table *schemas.Table) Fields {
	fields := Fields{clusterField}
	for position, column := range table.Columns {
		field := &Field{
			Name: column.Name, Type: column.Type, vocabulary: vocabularies[column.Name], isNumbered: strings.HasSuffix(column.Name, "_id"),
		}
		if table == schemas.Jobs.Table {
			field.jobColumns = []string{column.Name}
			field.readFrom(func(row *Row) reflect.Value { return reflect.ValueOf(&row.Job.Job).Elem().Field(position) })
		} else {
			field.attemptColumns = []string{column.Name}
			field.readFrom(func(row *Row) reflect.Value { return reflect.ValueOf(row.Attempt).Elem().Field(position) })
		}
		fields = append(fields, field)
	}
	return fields
}

func (f *Field) readFrom(stored func(*Row) reflect.Value) {
	switch f.Type {
	case schemas.TextType:
		f.text = func(row *Row) string { return stored(row).String() }
	case schemas.ListType:
		f.list = func(row *Row) []string { return valueIn[[]string](stored(row)) }
	case schemas.FloatType:
		f.number = func(row *Row) schemas.Int { return schemas.Int(valueIn[schemas.Float](stored(row))) }
	case schemas.TimeType:
		f.number = func(row *Row) schemas.Int { return schemas.Int(valueIn[schemas.Time](stored(row))) }
	case schemas.BoolType:
		f.number = func(row *Row) schemas.Int { return schemas.Int(valueIn[schemas.Bool](stored(row))) }
	default:
		f.number = func(row *Row) schemas.Int { return valueIn[schemas.Int](stored(row)) }
	}
}

func valueIn[V any](field reflect.Value) V {
	value, _ := reflect.TypeAssert[V](field) // The column's type is that of its field.
	return value
}

// Outcomes are those that an attempt can have.
var Outcomes = []string{
	schemas.Running, schemas.Completed, schemas.Failed, schemas.Cancelled, schemas.Timeout, schemas.OutOfMemory,
	schemas.Evicted, schemas.Preempted, schemas.Requeued, schemas.NodeFail, schemas.LostContact, schemas.Held,
}

// vocabularies holds the words that some columns can have.
var vocabularies = map[string][]string{
	"scheduler": {schemas.HTCondor, schemas.Slurm, schemas.PBS, schemas.LSF, schemas.GridEngine},
	"outcome":   Outcomes,
	"state": {
		schemas.Pending, schemas.Held, schemas.Running, schemas.Suspended, schemas.Completed, schemas.Failed,
		schemas.Cancelled, schemas.Timeout, schemas.OutOfMemory, schemas.NodeFail, schemas.Preempted, schemas.Unknown,
	},
	"findings": {
		schemas.FindingRestartLoop, schemas.FindingAttemptsMissing, schemas.FindingOutOfMemory, schemas.FindingOutOfTime,
		schemas.FindingAtMemoryLimit, schemas.FindingInstantFailure, schemas.FindingMemoryOverrequest, schemas.FindingLowCPUUse,
	},
	"doubts": {
		schemas.DoubtAmbiguousTime, schemas.DoubtZoneConflict, schemas.DoubtImpossibleValue, schemas.DoubtSourcesDisagree,
		schemas.DoubtRunaway,
	},
}

// Sizes are the classes of jobs by their CPUs, and maxCPUs the most that a job of each has.
var (
	Sizes   = [...]string{"1", "2-8", "9-32", "33-128", "129-1024", "1025+"}
	maxCPUs = [len(Sizes)]int64{1, 8, 32, 128, 1024, math.MaxInt64}
)

// SizeOf returns the position of a job's class in [Sizes], or len(Sizes) if that is unknown.
// It reads alloc_cpus, and else request_cpus.
func SizeOf(job *schemas.Job) int {
	cpus := cmp.Or(job.AllocCPUs, job.RequestCPUs).Value()
	if cpus <= 0 {
		return len(Sizes)
	}
	size, _ := slices.BinarySearch(maxCPUs[:], cpus)
	return size
}

var sizeField = &Field{
	Name: "size", Type: schemas.TextType, jobColumns: []string{"alloc_cpus", "request_cpus"}, vocabulary: Sizes[:], isNumbered: true,
	text: func(row *Row) string {
		if size := SizeOf(&row.Job.Job); size < len(Sizes) {
			return Sizes[size]
		}
		return ""
	},
}
