package condortext

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/extract/internal/record"
)

// body turns the lines of an event into the attributes that its XML and JSON
// forms have. It knows lines by their words, since indentation gets lost.
type body struct {
	*condorevent.Builder
	code  condorevent.Code
	table table
	// reason holds the lines of free text.
	reason []string
	// notes counts the lines of notes in a submit event.
	notes int
}

func (b *body) begin(out *record.Output, h *header) {
	b.Begin(out, h.code, h.id)
	b.code = h.code
	b.reason = b.reason[:0]
	b.notes = 0
	b.table.columns = 0
	if !b.readHeadline(h.text) {
		b.Keep("EventHead", h.text)
	}
}

func (b *body) finish() {
	if len(b.reason) > 0 {
		b.Set("Reason", strings.Join(b.reason, "\n"))
	}
}

// readLine takes a line that is not empty and has no blanks around it.
func (b *body) readLine(line string) {
	if !b.readKnownLine(line) {
		b.Keep("EventPayloadLines", line)
	}
}

func (b *body) readKnownLine(line string) bool {
	switch b.code {
	case condorevent.ImageSize:
		return b.readFigure(line)
	case condorevent.Submit, condorevent.ClusterSubmit, condorevent.PreSkip:
		return b.readNote(line)
	case condorevent.Execute, condorevent.NodeExecute:
		return b.readAttribute(line) || b.setAfter("SlotName", line, "SlotName:")
	case condorevent.Terminated, condorevent.NodeTerminated, condorevent.Checkpointed:
		return b.readAttempt(line)
	case condorevent.Evicted:
		return b.readAttempt(line) || b.readEviction(line) || b.addReason(strings.TrimPrefix(line, "Reason: "))
	case condorevent.PostScript:
		return b.readExit(line) || b.setAfter("DAGNodeName", line, "DAG Node:")
	case condorevent.ShadowException:
		return b.readFigure(line) || b.addReason(line)
	case condorevent.Aborted, condorevent.Released, condorevent.FactoryResumed, condorevent.DataflowSkipped:
		return b.readEndTag(line) || b.addReason(line)
	case condorevent.Held, condorevent.RemoteError:
		return line == "Reason unspecified" || b.readCodes(line, "HoldReasonCode", "HoldReasonSubCode") || b.addReason(line)
	case condorevent.Disconnected, condorevent.ReconnectFailed:
		return b.readReconnection(line) || b.addReason(line)
	case condorevent.FactoryPaused:
		return b.setAfter("PauseCode", line, "PauseCode ") || b.setAfter("HoldCode", line, "HoldCode ") || b.addReason(line)
	case condorevent.ClusterRemove:
		return b.readMaterialized(line) || b.setAfter("Notes", line, "")
	}
	return b.readAttribute(line) || b.readLabelled(line)
}

func (b *body) setAfter(name, line, prefix string) bool {
	value, ok := strings.CutPrefix(line, prefix)
	if ok {
		b.Set(name, skipBlanks(value))
	}
	return ok
}

func (b *body) addReason(line string) bool {
	b.reason = append(b.reason, line)
	return true
}

func (b *body) readAttribute(line string) bool {
	attribute, ok := classad.ParseLine(line)
	if ok {
		b.Set(attribute.Name, attribute.Value)
	}
	return ok
}

// readLabelled reads "Label: value". An unknown label is its own name.
func (b *body) readLabelled(line string) bool {
	const maxLabelBytes = 40
	label, value, ok := strings.Cut(line, ": ")
	switch label {
	case "Transferring to host":
		label = "Host"
	case "Seconds spent in queue":
		label = "QueueingDelay"
	case "Number of processes actually suspended":
		label = "NumberOfPIDs"
	case "startd address":
		label = "StartdAddr"
	case "starter address":
		label = "StarterAddr"
	}
	ok = ok && label != "" && len(label) <= maxLabelBytes
	if ok {
		b.Set(label, skipBlanks(value))
	}
	return ok
}

// readNote reads a submit event's body, where only its place tells whose a note is.
func (b *body) readNote(line string) bool {
	const warning = "WARNING: Committed job submission into the queue with the following warning(s):"
	if line[0] == '[' && line[len(line)-1] == ']' && strings.Contains(line, " = ") {
		return b.setAfter("StructuredNotes", line, "")
	}
	if b.setAfter("Warnings", line, warning) {
		return true
	}
	b.notes++
	if b.notes == 1 || strings.HasPrefix(line, "DAG Node: ") {
		return b.setAfter("LogNotes", line, "")
	}
	return b.setAfter("UserNotes", line, "")
}

// readAttempt reads the account of an attempt: its exit, its usage and its resources.
func (b *body) readAttempt(line string) bool {
	return b.readFigure(line) || b.readExit(line) || b.readEndTag(line) || b.table.readLine(line, b.Builder)
}

// readFigure reads "125  -  MemoryUsage of job (MB)" and the like.
func (b *body) readFigure(line string) bool {
	if !isDigit(line[0]) && line[0] != 'U' {
		return false
	}
	value, label, found := strings.Cut(line, "-")
	if !found {
		value, label, _ = strings.Cut(line, enDash)
	}
	name := figureName(skipBlanks(label))
	switch name {
	case "":
	case "ResidentSetSize", "ProportionalSetSize":
		b.Keep(name, record.Trim(value))
	default:
		b.Set(name, record.Trim(value))
	}
	return name != ""
}

func figureName(label string) string {
	switch label {
	case "MemoryUsage of job (MB)":
		return "MemoryUsage"
	case "ResidentSetSize of job (KB)":
		return "ResidentSetSize"
	case "ProportionalSetSize of job (KB)":
		return "ProportionalSetSize"
	case "Run Remote Usage":
		return "RunRemoteUsage"
	case "Run Local Usage":
		return "RunLocalUsage"
	case "Total Remote Usage":
		return "TotalRemoteUsage"
	case "Total Local Usage":
		return "TotalLocalUsage"
	case "Run Bytes Sent By Job", "Run Bytes Sent By Node", "Run Bytes Sent By Job For Checkpoint":
		return "SentBytes"
	case "Run Bytes Received By Job", "Run Bytes Received By Node":
		return "ReceivedBytes"
	case "Total Bytes Sent By Job", "Total Bytes Sent By Node":
		return "TotalSentBytes"
	case "Total Bytes Received By Job", "Total Bytes Received By Node":
		return "TotalReceivedBytes"
	}
	return ""
}

func (b *body) readExit(line string) bool {
	if line[0] != '(' {
		return false
	}
	if code, ok := between(line, "(1) Normal termination (return value ", ")"); ok && code != "" {
		b.Set("TerminatedNormally", "true")
		b.Set("ReturnValue", code)
		return true
	}
	if signal, ok := between(line, "(0) Abnormal termination (signal ", ")"); ok && signal != "" {
		b.Set("TerminatedBySignal", signal)
		return true
	}
	return line == "(0) No core file" || b.setAfter("CoreFile", line, "(1) Corefile in:")
}

func (b *body) readEndTag(line string) bool {
	return (strings.HasPrefix(line, "Job terminated of ") || strings.HasPrefix(line, "Job terminated by ")) &&
		b.setAfter("ToE", line, "")
}

func (b *body) readEviction(line string) bool {
	switch line {
	case "(0) CPU times":
	case "(0) Job was not checkpointed.":
		b.SetNotCheckpointed()
	case "(1) Job was checkpointed.":
		b.Set("Checkpointed", "true")
	case "(0) Job terminated and was requeued":
		b.Set("TerminatedAndRequeued", "true")
	default:
		return false
	}
	return true
}

// readCodes reads "Code 13 Subcode 2".
func (b *body) readCodes(line, codeName, subcodeName string) bool {
	line, ok := strings.CutPrefix(line, "Code ")
	code, rest := cutWord(line)
	ok = ok && b.setAfter(subcodeName, rest, "Subcode ")
	if ok {
		b.Set(codeName, code)
	}
	return ok
}

func (b *body) readReconnection(line string) bool {
	if target, ok := strings.CutPrefix(line, "Trying to reconnect to "); ok {
		slot, address := cutWord(target)
		b.Set("StartdName", slot)
		b.Set("StartdAddr", address)
		return true
	}
	slot, ok := between(line, "Can not reconnect to ", ", rescheduling job")
	if ok {
		b.Set("StartdName", slot)
	}
	return ok
}

// readMaterialized reads "Materialized 3 jobs from 3 items.	Complete".
func (b *body) readMaterialized(line string) bool {
	counts, completion, _ := strings.Cut(line, ".")
	counts, ok := between(counts, "Materialized ", " items")
	if jobs, items, _ := strings.Cut(counts, " jobs from "); ok {
		b.Set("NextProcId", jobs)
		b.Set("NextRow", items)
		b.Set("Completion", skipBlanks(completion))
	}
	return ok
}
