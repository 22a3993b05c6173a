package lsfreport

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/clock"
	"github.com/joblake/joblake/extract/internal/lsf"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

const (
	succeeded = "Successfully completed."
	requeued  = "will be re-queued"

	// sampleSeconds is how far the run time may fall short of the dates without a
	// suspension, since the execution host updates it only now and then.
	sampleSeconds = 60
)

// fill fills the event's columns, or returns the reason for rejecting the report.
func (r *report) fill(event *schemas.Event, logClock *clock.Clock, out *record.Output) (reason string) {
	isDone := strings.HasSuffix(r.subject, " Done")
	switch {
	case r.isSpliced:
		return "two reports have run together"
	case r.ending == "":
		return "the report stops before it says how the job ended, so it was cut short"
	case r.submitted == "" || r.executed == "" || r.started == "":
		return "the report lacks who submitted the job, or where or when it ran"
	}
	event.EventType, event.EventCode = schemas.TypeAccounting, "EXIT"
	if isDone {
		event.EventCode = "DONE"
	}
	dates := accounting.Dates{Start: r.started, End: cmp.Or(r.terminated, r.reported)}
	if strings.HasPrefix(r.started, "unknown") {
		dates.Start = ""
	}
	var ok bool
	dates.Submit, ok = r.setNames(event, out)
	if !ok {
		return "the report's sentences are damaged"
	}
	r.setHosts(event)
	r.setUsage(event, out)
	if dates.End == "" || !dates.Store(event, logClock, deriveSuspension) {
		return "the report has a date that is missing or cannot be read"
	}
	r.setOutcome(event, isDone)
	return ""
}

func deriveSuspension(e *schemas.Event) {
	if e.ElapsedSeconds.Valid() {
		lsf.SetRunTime(e, e.ElapsedSeconds.Value(), sampleSeconds)
	}
}

// setNames returns the date of the submission, which releases before 10.1 leave out.
func (r *report) setNames(event *schemas.Event, out *record.Output) (submitDate string, ok bool) {
	const submittedFrom = "> was submitted from host <"
	// The job's name comes first, and may hold any of these words.
	at := strings.LastIndex(r.submitted, submittedFrom)
	if at < 0 {
		return "", false
	}
	rest := r.submitted[at:]
	event.JobName = r.submitted[:at]
	event.SubmitHost, event.UserName = named(rest, "host"), named(rest, "user")
	event.Queue, event.WorkDir = named(r.executed, "queue"), r.workDir
	event.Command = strings.Join(r.script, ";")
	out.Attr("cluster", named(rest, "cluster"))
	if runAs := named(r.executed, "user"); runAs != event.UserName {
		out.Attr("execution user", runAs)
	}
	id, _, _ := strings.Cut(strings.TrimPrefix(r.subject, subjectStart), ":")
	event.JobID = jobID(id, event.JobName)
	_, submitDate, _ = strings.Cut(rest, "> at ")
	return submitDate, event.UserName != "" && event.Queue != ""
}

// named returns the value that follows a word, as in "in queue <normal>".
func named(sentence, word string) string {
	_, rest, _ := strings.Cut(sentence, " "+word+" <")
	value, _, isClosed := strings.Cut(rest, ">")
	if !isClosed || strings.Contains(value, "<") {
		return ""
	}
	return value
}

// jobID returns 7 or 7[3], or "". A job that is called fit[3] is that element of an array.
func jobID(id, jobName string) string {
	number, index, isElement := strings.Cut(id, "[")
	if !isElement {
		_, index, _ = strings.Cut(jobName, "[")
	}
	index, isClosed := strings.CutSuffix(index, "]")
	switch {
	case !quantity.Number(number).Valid():
		return ""
	case isClosed && quantity.Number(index).Value() > 0 && !strings.ContainsAny(jobName, " ;"):
		return number + "[" + index + "]"
	case isElement && (!isClosed || !quantity.Number(index).Valid()):
		return ""
	}
	return id
}

func (r *report) setHosts(event *schemas.Event) {
	var hosts accounting.Hosts
	first, _, _ := strings.Cut(r.executed, ">")
	slots := lsf.AddHost(&hosts, first)
	for _, entry := range r.otherHosts {
		slots += lsf.AddHost(&hosts, entry)
	}
	hosts.Store(event)
	event.AllocCPUs = quantity.Positive(schemas.IntOf(slots))
}

func (r *report) setUsage(event *schemas.Event, out *record.Output) {
	for _, line := range r.usage {
		isRead := false
		switch line.Key {
		case "CPU time":
			event.CPUSeconds = parseSeconds(line.Value)
			isRead = event.CPUSeconds.Valid()
		case "Run time":
			// A run time of 0 was never sampled.
			event.ElapsedSeconds = accounting.Limit(parseSeconds(line.Value))
			isRead = event.ElapsedSeconds.Valid()
		case "Max Memory":
			event.MemoryBytes = parseSize(line.Value)
			isRead = event.MemoryBytes.Valid()
		case "Total Requested Memory":
			event.RequestMemoryBytes = parseSize(line.Value)
			isRead = event.RequestMemoryBytes.Valid()
		}
		if !isRead && line.Value != "-" {
			out.Attr(line.Key, line.Value)
		}
	}
}

// parseSeconds reads "6480.00 sec.". Without its unit a figure may have lost digits.
func parseSeconds(text string) schemas.Float {
	number, hasUnit := strings.CutSuffix(text, " sec.")
	if !hasUnit {
		return schemas.Float{}
	}
	return quantity.Decimal(number)
}

// parseSize reads "8192.00 MB".
func parseSize(text string) schemas.Int {
	number, unit, _ := strings.Cut(text, " ")
	if len(unit) != len("MB") || unit[1] != 'B' {
		return schemas.Int{}
	}
	return quantity.Positive(quantity.Size(number+unit[:1], 1))
}

// signals has the numbers on Linux of the signals that older releases print in words.
var signals = map[string]int64{
	"Hangup": 1, "Interrupt": 2, "Quit": 3, "Illegal instruction": 4, "Aborted": 6, "Bus error": 7,
	"Floating point exception": 8, "Killed": 9, "User defined signal 1": 10, "Segmentation fault": 11,
	"User defined signal 2": 12, "Broken pipe": 13, "Alarm clock": 14, "Terminated": 15,
	"CPU time limit exceeded": 24, "File size limit exceeded": 25,
}

func (r *report) setOutcome(event *schemas.Event, isDone bool) {
	const exitCodeShift = 8
	termination, _, _ := strings.Cut(r.killed, ":")
	ending := lsf.Ending{IsDone: isDone, ExitInfo: lsf.ExitInfoOf(termination), WaitStatus: -1}
	sentence, _, _ := strings.Cut(strings.TrimSuffix(r.ending, "."), ",")
	code, hasCode := strings.CutPrefix(sentence, "Exited with exit code ")
	signal, hasSignal := strings.CutPrefix(sentence, "Exited with signal termination: ")
	switch {
	case r.ending == succeeded:
		ending.WaitStatus = 0
	case hasCode:
		ending.WaitStatus = quantity.Number(code).Value() << exitCodeShift
	case hasSignal:
		ending.WaitStatus = cmp.Or(quantity.Number(signal).Value(), signals[signal])
	}
	ending.Store(event)
	event.Reason = cmp.Or(event.Reason, termination)
	if strings.Contains(r.ending, requeued) {
		event.State = schemas.Pending
	}
}
