// Package slurm turns the fields of a Slurm job record into an event. Each
// format only finds its fields; what they mean, and which are facts, is decided
// here.
package slurm

import (
	"math"
	"math/bits"
	"strings"
	"sync"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Scheduler is Slurm, whose job ids are unsigned and have 32 bits.
var Scheduler = record.Scheduler{Name: schemas.Slurm, MaxJobNumber: math.MaxUint32}

// Record holds the fields of one record as text, and is reused for the next.
type Record struct {
	// UTC says that times without an offset are not local.
	UTC bool

	kind    string
	clock   *clock.Clock
	dates   DateReader
	reading timeReading
	texts   arena
	// job is the last record that was not a step.
	job      jobSpan
	lastTRES struct {
		list string
		resources
	}

	out    *record.Output
	event  *schemas.Event
	fields *fieldValues
	// given are the fields that the record has, filled those with a value, and
	// typed those that the event's columns hold in full. The rest go to attrs.
	given, filled, typed fieldSet
	unreadable           int
	err                  error
}

type fieldValues [fieldCount]schemas.Attr

// The values are most of a Record's memory, and an archive may be a hundred thousand small logs.
var spareValues = sync.Pool{New: func() any { return new(fieldValues) }}

// NewRecord returns a Record for a log of the given record kind. head is the
// start of that log, which may show whether its dates put the day first.
func NewRecord(kind string, clock *clock.Clock, head string) *Record {
	return &Record{kind: kind, clock: clock, dates: NewDateReader(head)}
}

// Begin starts a record, whose event is built in out.
func (r *Record) Begin(out *record.Output) {
	if r.fields == nil {
		r.fields = spareValues.Get().(*fieldValues)
	}
	r.out, r.event = out, out.Begin(&Scheduler, r.kind)
	r.given = 0
	r.filled = 0
	r.typed = 0
	r.unreadable = 0
	r.err = nil
}

// Release lets other logs use the memory of the fields, until the next record begins.
func (r *Record) Release() {
	if r.fields != nil {
		spareValues.Put(r.fields)
		r.fields = nil
	}
}

// Set adds a field under the scheduler's own name for it.
func (r *Record) Set(field Field, name, value string) {
	r.given |= 1 << field
	switch {
	case IsAbsent(value) && (!names.has(field) || value == "" || value == "(null)"):
	case field != Other && !r.filled.has(field):
		r.fill(field, 1<<field, name, value)
	case field == Other || r.fields[field].Value != value:
		r.out.Attr(name, value)
	}
}

// SetQuickly is Set for the usual value, the first of a typed field, and reports
// whether value is plainly that. Unlike Set, it is small enough to be inlined. The
// value must not be empty.
func (r *Record) SetQuickly(field Field, name, value string) bool {
	bit := fieldSet(1) << (field % 64)
	if (r.filled|1<<Other)&bit != 0 || startsAbsent[value[0]] {
		return false
	}
	r.fill(field, bit, name, value)
	return true
}

func (r *Record) fill(field Field, bit fieldSet, name, value string) {
	r.given |= bit
	r.filled |= bit
	r.fields[field] = schemas.Attr{Key: name, Value: value}
}

// Join returns the parts as one string, mostly without an allocation.
func (r *Record) Join(parts ...string) string { return r.texts.join(parts...) }

// Finish fills the event's columns and returns it, ready to be emitted. poll is
// when the record was printed, or NULL. An error fails the whole log.
func (r *Record) Finish(poll schemas.Time) (*schemas.Event, error) {
	r.fillIdentity()
	r.fillNames()
	allocation := r.fillProgress(poll)
	r.fillResources(allocation)
	r.fillUsage()
	r.noteHowTimesWereRead()
	for left := uint64(r.filled &^ r.typed); left != 0; left &= left - 1 {
		r.event.Attrs = append(r.event.Attrs, r.fields[bits.TrailingZeros64(left)])
	}
	fillGPUsFromAttrs(r.event)
	return r.event, r.err
}

// Unreadable counts the finished record's times, durations, counts, states and
// exit codes that could not be read.
func (r *Record) Unreadable() int { return r.unreadable }

func (r *Record) text(field Field) string {
	if !r.filled.has(field) {
		return ""
	}
	return r.fields[field].Value
}

// take returns a field's text and keeps it out of attrs.
func (r *Record) take(field Field) string {
	r.typed |= 1 << field
	return r.text(field)
}

// takeIf keeps a field out of attrs if a column holds its value.
func (r *Record) takeIf(field Field, held bool) {
	if held {
		r.typed |= 1 << field
	}
}

func (r *Record) count(field Field) (count schemas.Int) {
	if r.filled.has(field) {
		count = ParseCount(r.fields[field].Value)
		if isImpossibleCount(r.fields[field].Value, count) {
			record.DoubtImpossible(r.event)
			return schemas.Int{}
		}
		if !count.Valid() {
			r.unreadable++
		}
	}
	return count
}

func (r *Record) takeCount(field Field) schemas.Int {
	count := r.count(field)
	r.takeIf(field, count.Valid())
	return count
}

func (r *Record) duration(field Field) (seconds schemas.Float) {
	if r.filled.has(field) {
		seconds = ParseDuration(r.fields[field].Value)
		if !seconds.Valid() && !IsNoLimit(r.fields[field].Value) {
			r.unreadable++
		}
	}
	return seconds
}

// takeDuration reads a duration that may also be given as a count of units.
func (r *Record) takeDuration(spelled, counted Field, secondsPerUnit float64) schemas.Float {
	seconds := r.duration(spelled)
	r.takeIf(spelled, seconds.Valid())
	switch units := quantity.Number(r.text(counted)); {
	case units.Value() >= record.ImpossibleCount:
		// As a limit, this is how Slurm says that there is none.
		if counted != TimeLimitMinutes {
			record.DoubtImpossible(r.event)
		}
	case units.Valid():
		same := schemas.FloatOf(float64(units.Value()) * secondsPerUnit)
		if !seconds.Valid() {
			seconds = same
		}
		r.takeIf(counted, seconds == same)
	}
	return seconds
}

func (r *Record) fillNames() {
	event := r.event
	event.JobName = r.take(JobName)
	event.Account = r.take(Account)
	event.Queue = r.take(Partition)
	event.QOS = r.take(QOS)
	event.Reservation, event.WCKey = r.take(Reservation), strings.TrimPrefix(r.take(WCKey), "*")
	event.SlurmCluster, event.WorkDir = r.take(Cluster), r.take(WorkDir)
	event.UserName, event.GroupName = r.take(User), r.take(Group)
	if r.filled&(1<<UserWithID|1<<GroupWithID|1<<SubmitHost) != 0 {
		event.UserName = nameBeforeID(event.UserName, r.text(UserWithID))
		event.GroupName = nameBeforeID(event.GroupName, r.text(GroupWithID))
		event.SubmitHost = r.text(SubmitHost)
		if at := strings.LastIndexByte(event.SubmitHost, ':'); at >= 0 {
			event.SubmitHost = event.SubmitHost[:at]
		}
	}
	event.FailedHost, event.Command = r.take(FailedNode), r.take(Command)
	event.StderrPath = r.take(StdErr)
	if event.Command == "" {
		event.Command = r.take(SubmitLine)
	}
}

func nameBeforeID(name, withID string) string {
	if name == "" {
		name, _, _ = strings.Cut(withID, "(")
	}
	return name
}

// arena makes many short strings out of one allocation.
type arena struct{ chunk strings.Builder }

func (a *arena) join(parts ...string) string {
	const smallestChunk, largestChunk = 64, 16 << 10
	length := 0
	for _, part := range parts {
		length += len(part)
	}
	if size := a.chunk.Cap(); size-a.chunk.Len() < length {
		a.chunk.Reset()
		a.chunk.Grow(max(length, smallestChunk, min(2*size, largestChunk)))
	}
	for _, part := range parts {
		a.chunk.WriteString(part)
	}
	return a.chunk.String()[a.chunk.Len()-length:]
}
