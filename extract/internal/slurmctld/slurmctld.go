// Package slurmctld reads the lines about jobs in the log of Slurm's controller.
package slurmctld

import (
	"fmt"
	"strings"

	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// Format is slurmctld.log, or the same messages in syslog.
var Format = record.Format{
	Name:          "slurmctld",
	Version:       3,
	FillFromAttrs: fillFromAttrs,
	Detect:        detect,
	OpeningBytes:  "[<12JFMASOND",
	Opens:         opens,
	NewParser: func(options record.Options, clock *clock.Clock) record.Parser {
		return &parser{clock: clock, head: options.Head}
	},
	Stamp: stampOf,
}

// stampOf returns the time of a line, if it has one.
func stampOf(line string) (clock.Stamp, bool) {
	stamp, _, ok := cutPrefix(line)
	return stamp, ok && stamp.Month != 0
}

// versionWords start the message that names the cluster.
const versionWords = "slurmctld version "

// controllerWords start messages that no other daemon writes.
var controllerWords = [...]string{
	"slurmctld version", "Running as primary controller", "SchedulerParameters=", "_slurm_rpc_", "sched: ", "sched/",
	"backfill: ", "update_node: ", "read_slurm_conf", "select/cons_", "error: Nodes ", "error: Node ",
}

func opens(line string, _ *record.Options) bool {
	// A line of syslog starts with its priority or its time, and names the daemon.
	mayBeSyslog := len(line) > len("Dec 25 11:32:01") && (line[0] == '<' || line[4] == '-' || line[9] == ':')
	if line[0] != '[' && (!mayBeSyslog || !strings.Contains(line, "slurmctld")) {
		return false
	}
	stamp, text, ok := cutPrefix(line)
	if !ok || stamp.Month == 0 {
		return false
	}
	_, isJob := parseMessage(text)
	return isJob
}

// mayEndWithinID reports whether the last message of a log may go on with more of its
// job's id, as "JobId=48" may become "JobId=482". It does not if the head mentions job 48,
// and no job whose id starts with 48.
func (p *parser) mayEndWithinID(text string, message *jobMessage) bool {
	if message.details != "" || strings.HasSuffix(text, ")") {
		return false
	}
	mention := "JobId=" + message.id
	whole := strings.Count(p.head, mention+" ") + strings.Count(p.head, mention+"\n")
	return whole == 0 || strings.Count(strings.TrimSuffix(p.head, mention), mention) > whole
}

func detect(line, rest string, options record.Options) bool {
	_, message, ok := cutPrefix(line)
	if !ok {
		return false
	}
	if _, isJob := parseMessage(message); isJob || line[0] != '[' {
		return true
	}
	for _, words := range controllerWords {
		if strings.HasPrefix(message, words) {
			return true
		}
	}
	return strings.HasPrefix(message, "Node ") && strings.HasSuffix(message, " responding") ||
		len(rest) == len(options.Head) && isDaemonLog(rest)
}

// isDaemonLog accepts a head that holds only noise which any of Slurm's daemons
// may write, since the lines about jobs can come after it.
func isDaemonLog(head string) bool {
	const linesNeeded = 20
	lines, namesSlurm := 0, false
	for line := range strings.Lines(head) {
		stamp, message, ok := cutBrackets(line)
		if !ok || stamp.Month == 0 || strings.HasPrefix(message, "[") || strings.HasPrefix(message, "slurmd") {
			return false
		}
		namesSlurm = namesSlurm || strings.Contains(message, "slurm") || strings.HasPrefix(message, "error: ")
		lines++
		if lines == linesNeeded {
			return namesSlurm
		}
	}
	return false
}

type parser struct {
	clock   *clock.Clock
	cluster string
	head    string
}

func (p *parser) Parse(block *record.Block, out *record.Output) error {
	for start, line := range block.Lines() {
		line = record.Trim(line)
		stamp, text, ok := cutPrefix(line)
		if !ok {
			continue
		}
		var moment schemas.Time
		if stamp.Month != 0 {
			moment = p.clock.Next(stamp)
		}
		message, isJob := parseMessage(text)
		switch {
		case !isJob:
			p.noteCluster(text)
		case stamp.Month == 0 && slurm.IsNumber(strings.Trim(strings.TrimSuffix(line, text), "[] ")):
			return fmt.Errorf("line %d: the log has a count of clock ticks for its times: "+
				"set LogTimeFormat=iso8601_ms in slurm.conf", start.Line)
		case block.Unterminated() && p.mayEndWithinID(text, &message):
			out.Reject(block, start, "the file ends within the job's id: if the line is whole, add a newline")
		default:
			event := out.Begin(&slurm.Scheduler, schemas.KindController)
			event.EventTime, event.SlurmCluster = moment, p.cluster
			message.fill(event, out)
			p.clock.Annotate(event)
			out.Emit(block, start, block.Unterminated())
		}
	}
	return nil
}

func (p *parser) noteCluster(text string) {
	if strings.HasPrefix(text, versionWords) {
		_, name, _ := strings.Cut(text, " started on cluster ")
		// Newer releases add the cluster's number in brackets.
		name, _, _ = strings.Cut(name, "(")
		p.cluster = record.Lasting(strings.Clone(record.Trim(name)))
	}
}

func (m *jobMessage) fill(event *schemas.Event, out *record.Output) {
	event.EventType = m.eventType
	event.EventSubtype = m.subtype
	event.EventCode = m.code
	event.State = m.state
	if job, step, ok := slurm.SplitID(m.id); ok {
		event.JobID = job
		event.StepID = step
		event.RawJobID = m.rawID
		if slurm.IsNumber(job) {
			event.RawJobID = job
		}
	}
	switch {
	case m.subtype == subtypeExitStatus || m.subtype == subtypeExitSignal:
		m.fillExit(event, out)
	case m.subtype == schemas.SubtypeResize:
		m.fillResize(event)
	case m.subtype == subtypeBackfill:
		event.Queue, event.Host, _ = strings.Cut(m.details[len(m.after):], " on ")
	case m.subtype == subtypeCrontab:
		_, uid, _ := strings.Cut(m.details, "uid=")
		out.Attr("uid", uid[:slurm.CountDigits(uid)])
	case m.eventType == schemas.TypeSubmit || m.eventType == schemas.TypeStart:
		m.fillPairs(event, out)
	case m.subtype == schemas.SubtypeKillRequest && slurm.IsNumber(m.details[len(m.after):]):
		event.CancelledBy = m.details[len(m.after):]
	case m.after == "uid " || m.after == "by uid ":
		out.Attr("uid", m.details[len(m.after):])
	case m.after != "usec=" && m.after != "done":
		event.Reason = m.details
		if strings.HasSuffix(m.after, " node ") {
			event.FailedHost, _, _ = strings.Cut(m.details[len(m.after):], " ")
		}
	}
	if event.EventType == schemas.TypeSubmit {
		event.SubmitTime = event.EventTime
		if event.Host != "" {
			event.EventType = schemas.TypeStart
			event.EventCode = "RUNNING"
			event.State = schemas.Running
		}
	}
	if event.EventType == schemas.TypeStart {
		event.StartTime = event.EventTime
	}
}

func (m *jobMessage) fillPairs(event *schemas.Event, out *record.Output) {
	for pair := range strings.SplitSeq(m.details, " ") {
		switch key, value, _ := strings.Cut(pair, "="); {
		case slurm.IsAbsent(value):
		case key == "NodeList":
			event.Host = value
		case key == "Partition":
			event.Queue = value
		case key == "#CPUs" && slurm.IsNumber(value):
			event.AllocCPUs = quantity.Number(value)
		default:
			out.Attr(key, value)
		}
	}
}

func (m *jobMessage) fillExit(event *schemas.Event, out *record.Output) {
	const highestSignal = 64
	key, text, _ := strings.Cut(m.details, " ")
	switch number := quantity.Number(text); {
	case !number.Valid() || m.subtype == subtypeExitSignal && number.Value() > highestSignal:
		// One of Slurm's markers. The next line says what it stands for.
		event.EventType = schemas.TypeOther
		event.EventCode = ""
		event.State = ""
		out.Attr(key, text)
	case m.subtype == subtypeExitSignal:
		event.ExitSignal = number
	case number.Value() > 0:
		event.ExitCode = number
		event.EventCode = "FAILED"
		event.State = schemas.Failed
	default:
		event.ExitCode = number
	}
}
