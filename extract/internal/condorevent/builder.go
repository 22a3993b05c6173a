// Package condorevent gives HTCondor's events their meaning. The text, XML and
// JSON logs all hand it attributes under HTCondor's own names, so that copies of
// an event agree.
package condorevent

import (
	"strconv"
	"strings"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// ID is the cluster, proc and subproc of an event.
type ID struct{ Cluster, Proc, Subproc int64 }

// IsLogHeader reports whether an event is the global log's own header. Rotation
// rewrites it, so even its time says nothing about the events below it.
func IsLogHeader(code Code, info string) bool {
	return code == Generic && strings.HasPrefix(info, "Global JobLog:")
}

// Builder makes one event at a time.
type Builder struct {
	clock *clock.Clock
	out   *record.Output
	event *schemas.Event
	code  Code
	// ids holds the text of many job ids, to spare an allocation for each.
	ids strings.Builder

	undecided
}

// undecided is the attributes that are weighed against each other once all of them are known.
type undecided struct {
	executeHost, slotName         string
	normal, returnValue, bySignal string
	requeued                      bool
	endTag                        string
}

// NewBuilder returns a Builder for a log whose times logClock reads.
func NewBuilder(logClock *clock.Clock) *Builder { return &Builder{clock: logClock} }

// Begin starts an event, and drops any that was not emitted.
func (b *Builder) Begin(out *record.Output, code Code, id ID) {
	b.out, b.code = out, code
	b.undecided = undecided{}

	event, meaning := out.Begin(&Scheduler, schemas.KindEvent), code.meaning()
	event.EventCode = codeTexts[code]
	event.EventType = meaning.eventType
	event.State = meaning.state
	event.JobID = b.jobID(id)
	if id.Subproc != 0 {
		event.StepID = strconv.FormatInt(id.Subproc, 10)
	}
	if code == Checkpointed {
		event.Checkpointed = schemas.BoolOf(true)
	}
	b.event = event
}

func (b *Builder) jobID(id ID) string {
	const arenaBytes = 1 << 10
	var digits [48]byte
	text := strconv.AppendInt(append(strconv.AppendInt(digits[:0], id.Cluster, 10), '.'), id.Proc, 10)
	if b.ids.Cap()-b.ids.Len() < len(text) {
		b.ids.Reset()
		b.ids.Grow(arenaBytes)
	}
	b.ids.Write(text)
	return b.ids.String()[b.ids.Len()-len(text):]
}

// Set takes one attribute. What no column holds in full stays in attrs.
func (b *Builder) Set(name, value string) {
	if value == "" {
		return
	}
	if b.code == adInformation {
		if !b.setInformation(name, value) {
			b.out.Attr(name, value)
		}
	} else if !setResource(b.event, name, value) && !b.setDetail(name, value) {
		b.out.Attr(name, value)
	}
}

// Keep puts an attribute in attrs, for a caller who knows that no column holds it.
func (b *Builder) Keep(name, value string) { b.out.Attr(name, value) }

// SetNotCheckpointed records the wording of old text logs. The XML and JSON
// forms say "false" also for a job that keeps its own checkpoints.
func (b *Builder) SetNotCheckpointed() { b.event.Checkpointed = schemas.BoolOf(false) }

// setInformation reads a job ad information event (028). That repeats the fields of the event
// before it, which must not count twice, so only what it adds goes to columns.
func (b *Builder) setInformation(name, value string) bool {
	switch name {
	case "Owner":
		b.event.UserName = value
		return true
	case "DAGManJobId":
		b.event.DAGID = DAGID(value)
		return b.event.DAGID != ""
	case "TriggerEventTypeNumber":
		code, ok := parseCode(value)
		if ok {
			b.event.EventSubtype = codeTexts[code]
		}
		return ok
	}
	return isFraming(name)
}

func isFraming(name string) bool {
	switch name {
	case "MyType", "EventTypeNumber", "EventTime", "Cluster", "Proc", "Subproc":
		return true
	}
	return false
}

func (b *Builder) setDetail(name, value string) bool {
	event := b.event
	switch name {
	case "Reason", "HoldReason", "Message", "ErrorMsg", "DisconnectReason", "Info":
		if event.Reason != "" {
			return false
		}
		event.Reason = strings.TrimSpace(value)
	case "HoldReasonCode":
		return b.code == Held && setCount(&event.HoldCode, value, 1)
	case "SubmitHost":
		event.SubmitHost = hostName(value, "")
		return false
	case "ExecuteHost", "StartdAddr", "Host":
		b.executeHost = value
		return false
	case "SlotName", "StartdName":
		b.slotName = value
		return false
	case "LogNotes", "SkipEventLogNotes":
		node, ok := strings.CutPrefix(value, "DAG Node: ")
		if ok {
			event.DAGNode = record.Trim(node)
		}
		return ok
	case "DAGNodeName":
		event.DAGNode = value
	case "JobBatchName":
		event.JobName = value
	case "ExecuteProps", "StructuredNotes":
		return b.setFields(value)
	case "Type":
		return b.setTransferType(value)
	default:
		return b.setEnd(name, value) || isFraming(name)
	}
	return true
}

func (b *Builder) setFields(nested string) bool {
	for field := range classad.Fields(nested) {
		if strings.HasPrefix(field.Value, "[") {
			b.Keep(field.Name, field.Value)
		} else {
			b.Set(field.Name, field.Value)
		}
	}
	return nested[0] == '['
}

func (b *Builder) setTransferType(value string) bool {
	index, ok := parseCode(value)
	if !ok || b.code != FileTransfer || index == 0 || int(index) >= len(transferSubtypes) {
		return false
	}
	b.event.EventSubtype = transferSubtypes[index]
	return true
}

func (b *Builder) setEnd(name, value string) bool {
	switch name {
	case "TerminatedNormally":
		b.normal = value
	case "ReturnValue":
		b.returnValue = value
	case "TerminatedBySignal":
		b.bySignal = value
	case "TerminatedAndRequeued":
		b.requeued = isTrue(value)
	case "Checkpointed":
		if isTrue(value) {
			b.event.Checkpointed = schemas.BoolOf(true)
		}
	case "ToE":
		b.endTag = value
		return false
	default:
		return false
	}
	return true
}

// Emit sends the event, whose record reaches from start to the block's position.
func (b *Builder) Emit(block *record.Block, start record.Position, stamp clock.Stamp) {
	fillPlace(b.event, b.code, b.executeHost, b.slotName)
	if b.code == Evicted && b.requeued {
		b.event.EventType = schemas.TypeRequeue
	}
	if b.returnValue != "" || b.bySignal != "" {
		b.settleExit()
	}
	b.event.EventTime = b.clock.Next(stamp)
	if b.endTag != "" {
		b.readEndTag()
	}
	if !b.event.EventTime.Valid() && stamp.Year == 0 && stamp.Month == 2 && stamp.Day == 29 {
		b.out.Reject(block, start, "the year taken for this log has no 29 February; give the right one with --year")
		return
	}
	b.clock.Annotate(b.event)
	b.out.Emit(block, start, false)
}

func (b *Builder) readEndTag() {
	exited := endTagTime(b.endTag)
	if exited.Valid() && b.clock.LastIsAmbiguous() {
		b.event.EventTime = b.clock.SettleLast(exited)
	}
	// Other events may repeat the tag of an earlier attempt.
	if b.code == Terminated {
		b.event.ExitTime = exited
	}
}

func (b *Builder) settleExit() {
	event := b.event
	if b.code != Evicted || b.requeued {
		if code, err := strconv.ParseInt(b.returnValue, 10, 64); isTrue(b.normal) && err == nil {
			event.ExitCode, b.returnValue = schemas.IntOf(code), ""
		} else if signal, ok := parseCode(b.bySignal); !isTrue(b.normal) && ok && signal > 0 {
			event.ExitSignal, b.bySignal = schemas.IntOf(int64(signal)), ""
		}
	}
	b.Keep("ReturnValue", b.returnValue)
	b.Keep("TerminatedBySignal", b.bySignal)
	switch {
	case b.code != Terminated:
	case event.ExitCode == schemas.IntOf(0):
		event.State = schemas.Completed
	case event.ExitCode.Valid() || event.ExitSignal.Valid() || b.bySignal != "" && !isTrue(b.normal):
		event.State = schemas.Failed
	}
}
