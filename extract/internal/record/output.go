package record

import (
	"strings"
	"sync"

	"github.com/joblake/joblake/schemas"
)

const maxRejectTextBytes = 4 << 10

// Sink receives what a parser finds.
type Sink interface {
	// Event takes an event, which it may change and which is reused after the call. Its
	// strings last only until Close. end is the offset in the text just past the record.
	Event(event *schemas.Event, end int64)
	// Capacity is Event for a row of that table, whose hosts are still one node list.
	Capacity(row *schemas.Capacity, line, end int64)
	// Reject takes a record that could not be read.
	Reject(line int64, reason, text string)
	// Close says that no more records will come.
	Close()
}

// Discard is a Sink that keeps nothing.
type Discard struct{}

// Event implements [Sink].
func (Discard) Event(*schemas.Event, int64) {}

// Capacity implements [Sink].
func (Discard) Capacity(*schemas.Capacity, int64, int64) {}

// Reject implements [Sink].
func (Discard) Reject(int64, string, string) {}

// Close implements [Sink].
func (Discard) Close() {}

// Output builds one event at a time and hands it to a Sink.
type Output struct {
	sink      Sink
	scheduler *Scheduler
	event     schemas.Event
	keys      keySet
	// A record that is all ASCII needs no cleaning. One record may give many events.
	lastText string
	isASCII  bool
	// gaps holds the text between events, up to lastEnd in the block.
	gaps    []string
	lastEnd int
}

// An archive may be a hundred thousand files of five records each.
var outputs = sync.Pool{New: func() any { return new(Output) }}

// NewOutput returns an Output that writes to sink, for one block.
func NewOutput(sink Sink) *Output {
	o := outputs.Get().(*Output)
	o.sink = sink
	return o
}

// Release lets the Output's memory be used again.
func (o *Output) Release() {
	o.sink, o.lastText = nil, ""
	clear(o.gaps)
	o.gaps, o.lastEnd = o.gaps[:0], 0
	outputs.Put(o)
}

// Begin clears the event under construction and returns it.
func (o *Output) Begin(scheduler *Scheduler, recordKind string) *schemas.Event {
	o.scheduler = scheduler
	attrs := o.event.Attrs[:0]
	o.event = schemas.Event{}
	o.event.Scheduler, o.event.RecordKind = scheduler.Name, recordKind
	o.event.Attrs = attrs
	return &o.event
}

// Attr keeps a field in attrs, unless it is empty. The values of a repeated
// key are joined by newlines.
func (o *Output) Attr(key, value string) {
	if value != "" {
		o.event.Attrs = append(o.event.Attrs, schemas.Attr{Key: key, Value: value})
	}
}

// Emit sends the event, whose record reaches from start to the block's position.
// It fills in the line and the job numbers, cleans invalid UTF-8, drops impossible
// values, and rejects an event that has no id or no time.
// provisional says that nothing marks the record's end.
func (o *Output) Emit(block *Block, start Position, provisional bool) {
	event := &o.event
	DropImpossible(event)
	event.JobNumber = schemas.LeadingNumber(event.JobID)
	event.RawJobNumber = schemas.LeadingNumber(event.RawJobID)
	switch {
	case !event.JobNumber.Valid():
		o.Reject(block, start, "the record has no job id")
	case !o.scheduler.canGive(event.JobNumber) || !o.scheduler.canGive(event.RawJobNumber):
		o.Reject(block, start, "the record's job id is not one that the scheduler can give")
	case !event.EventTime.Valid() && len(event.Doubts) > 0:
		o.Reject(block, start, "the record has no time that can be true")
	case !event.EventTime.Valid():
		o.Reject(block, start, "the record has no time that can be read")
	case IsImpossibleTime(event.EventTime):
		o.Reject(block, start, "the record's time is Unix time 0, or not in the years 1970 to 2199")
	default:
		event.SourceLine = schemas.IntOf(start.Line)
		event.SourceProvisional = schemas.BoolOf(provisional)
		if text := block.Text[start.At:block.At]; text != o.lastText {
			o.lastText, o.isASCII = text, isASCII(text)
		}
		if !o.isASCII {
			schemas.Events.Clean(event)
		}
		if o.keys.repeats(event.Attrs) {
			event.Attrs = joinRepeats(event.Attrs)
		}
		o.noteGap(block, start.At)
		o.lastEnd = block.At
		o.sink.Event(event, block.Offset+int64(block.At))
	}
}

// EmitCapacity sends a row of capacity, whose record reaches from start to the block's position.
func (o *Output) EmitCapacity(row *schemas.Capacity, block *Block, start Position) {
	o.noteGap(block, start.At)
	o.lastEnd = block.At
	o.sink.Capacity(row, start.Line, block.Offset+int64(block.At))
}

func (o *Output) noteGap(block *Block, until int) {
	if until > o.lastEnd+len("\n") {
		o.gaps = append(o.gaps, block.Text[o.lastEnd:until])
	}
}

// Gaps returns the text that the parser has gone past in block, and that is part of no
// event: headers, prose and rejects, and perhaps the records of another format.
func (o *Output) Gaps(block *Block) []string {
	o.noteGap(block, block.At)
	return o.gaps
}

// Reject reports that the text from start to the block's position is a record
// that cannot be read.
func (o *Output) Reject(block *Block, start Position, reason string) {
	text := block.Text[start.At:min(block.At, start.At+maxRejectTextBytes)]
	o.sink.Reject(start.Line, reason, strings.TrimRight(text, "\n"))
}
