// Package gridengine turns a record of Grid Engine's accounting file into an event,
// for the formats that spell it as text, as JSON and as qacct does.
package gridengine

import (
	"cmp"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

var scheduler = record.Scheduler{Name: schemas.GridEngine, MinJobNumber: 1, MaxJobNumber: accounting.MaxJobNumber}

// Names has the manual's name for each field, in the order of the text form. The
// oldest releases stop after maxvmem, and only Univa's go on after ar_submission_time.
var Names = [...]string{
	"qname", "hostname", "group", "owner", "job_name", "job_number", "account", "priority",
	"submission_time", "start_time", "end_time", "failed", "exit_status", "ru_wallclock", "ru_utime", "ru_stime",
	"ru_maxrss", "ru_ixrss", "ru_ismrss", "ru_idrss", "ru_isrss", "ru_minflt", "ru_majflt", "ru_nswap",
	"ru_inblock", "ru_oublock", "ru_msgsnd", "ru_msgrcv", "ru_nsignals", "ru_nvcsw", "ru_nivcsw", "project",
	"department", "granted_pe", "slots", "task_number", "cpu", "mem", "io", "category",
	"iow", "pe_taskid", "maxvmem", "arid", "ar_submission_time", "job_class", "deleted_by", "maxrss",
	"maxpss", "submit_host", "cwd", "submit_cmd_line", "wallclock", "ioops",
}

// The places in [Names] of the fields that are read.
const (
	queue       = 0
	host        = 1
	group       = 2
	owner       = 3
	jobName     = 4
	jobNumber   = 5
	account     = 6
	priority    = 7
	submitTime  = 8
	startTime   = 9
	endTime     = 10
	failed      = 11
	exitStatus  = 12
	wallClock   = 13
	largestRSS  = 16
	project     = 31
	grantedPE   = 33
	slots       = 34
	taskNumber  = 35
	cpu         = 36
	Category    = 39
	PETaskID    = 41
	MaxVMem     = 42
	reservation = 43
	deletedBy   = 46
	maxRSS      = 47
	submitHost  = 49
	workDir     = 50
	submitCmd   = 51
)

const (
	kibibyte       = 1 << 10
	defaultAccount = "sge"
)

// inAttrs lists the fields that no column holds.
var inAttrs = func() (places []int) {
	for place := range Names {
		switch place {
		case queue, host, group, owner, jobName, jobNumber, account, submitTime, startTime, endTime, failed, wallClock,
			largestRSS, project, slots, taskNumber, cpu, PETaskID, reservation, maxRSS, submitHost, workDir, submitCmd:
		default:
			places = append(places, place)
		}
	}
	return places
}()

// Record has the fields of one record in the order of [Names], at least up to maxvmem.
// One that it lacks is empty.
type Record []string

// text returns a field, or "" for NONE.
func (r Record) text(place int) string {
	if place >= len(r) || r[place] == "NONE" {
		return ""
	}
	return r[place]
}

// numbers is the fields whose type shows that a record's fields are in their places.
type numbers struct{ submit, start, end, failed, exitStatus, slots, task schemas.Int }

func (r Record) numbers() (n numbers, ok bool) {
	if !quantity.Number(r[jobNumber]).Valid() {
		return n, false
	}
	n = numbers{
		quantity.Number(r[submitTime]), quantity.Number(r[startTime]), quantity.Number(r[endTime]), quantity.Number(r[failed]),
		quantity.Integer(r[exitStatus]), quantity.Number(r[slots]), quantity.Integer(r[taskNumber]),
	}
	return n, n.submit.Valid() && n.start.Valid() && n.end.Valid() && n.failed.Valid() && n.exitStatus.Valid() &&
		n.slots.Valid() && n.task.Valid() && r[owner] != ""
}

// Fits reports whether the fields have their types.
func (r Record) Fits() bool {
	_, ok := r.numbers()
	return ok
}

// Begin starts an event for [Record.Fill].
func Begin(out *record.Output, recordKind string) *schemas.Event {
	return out.Begin(&scheduler, recordKind)
}

// PlaceOf has the place of each of [Names].
var PlaceOf = func() map[string]int {
	places := map[string]int{}
	for place, name := range Names {
		places[name] = place
	}
	return places
}()

// Fill fills the event's columns, or returns the reason for rejecting the record. An
// event that already has its times keeps them.
func (r Record) Fill(event *schemas.Event, out *record.Output) (reason string) {
	n, ok := r.numbers()
	if !ok {
		return "the record's fields are not of their types, so it is damaged"
	}
	if !event.EventTime.Valid() {
		accounting.SetTimes(event, accounting.UnixTime(n.submit), accounting.UnixTime(n.start), accounting.UnixTime(n.end))
	}
	if !event.EventTime.Valid() {
		return whyNoTimes(n.failed.Value())
	}
	event.EventType, event.EventCode = schemas.TypeAccounting, r[failed]
	event.JobID, event.StepID = r[jobNumber], r.text(PETaskID)
	if n.task.Value() > 0 {
		event.JobID += "." + r[taskNumber]
	}
	r.setNames(event, out)
	asked := parseCategory(r.text(Category))
	asked.store(event, n.slots)
	if event.StartTime.Valid() {
		r.setRun(event, n.slots, out)
	} else {
		// The failed starts of one submission all have its time.
		event.EventSubtype = event.Host
		accounting.SetNeverRan(event)
	}
	r.setOutcome(event, &n, &asked)
	for _, place := range inAttrs {
		if place >= len(r) {
			break
		}
		if value := r[place]; !isNothing(value) || place == priority && value == "0" {
			out.Attr(Names[place], value)
		}
	}
	return ""
}

// isNothing is true for what stands in a field that has no value.
func isNothing(value string) bool {
	switch value {
	case "", "0", "0.0", "0.000", "0.000000", "NONE", "defaultdepartment":
		return true
	}
	return false
}

func whyNoTimes(code int64) string {
	const ordinary = "; Grid Engine writes such a record in ordinary work, and the file is not damaged"
	if code == codeMigrating || code == codeRescheduling {
		return "the record of a forced requeue has no times and no usage, so that run cannot be counted" + ordinary
	}
	return "the record of a job that failed to start, or whose host lost it, has no times and no usage" + ordinary
}

func (r Record) setNames(event *schemas.Event, out *record.Output) {
	event.Queue = r[queue]
	event.Host = r[host]
	event.GroupName = r[group]
	event.UserName = r[owner]
	event.JobName = r[jobName]
	if event.Host == "UNKNOWN" {
		event.Queue, event.Host = "", ""
	}
	event.Account = r.text(project)
	switch name := r.text(account); {
	case name == defaultAccount:
	case event.Account == "":
		event.Account = name
	default:
		out.Attr(Names[account], name)
	}
	if id := r.text(reservation); id != "0" {
		event.Reservation = id
	}
	event.SubmitHost = r.text(submitHost)
	event.WorkDir = r.text(workDir)
	event.Command = r.text(submitCmd)
}

func (r Record) setRun(event *schemas.Event, slotCount schemas.Int, out *record.Output) {
	event.ElapsedSeconds, event.CPUSeconds = quantity.Decimal(r[wallClock]), quantity.Decimal(r[cpu])
	if !event.CPUSeconds.Valid() {
		out.Attr(Names[cpu], r[cpu])
	}
	event.MaxRSSBytes = quantity.Positive(quantity.Size(r[largestRSS], kibibyte))
	event.MemoryBytes = cmp.Or(quantity.Positive(quantity.Size(r.text(maxRSS), 1)), r.peakVirtualBytes().Max(event.MaxRSSBytes))
	event.AllocCPUs, event.AllocGPUs = quantity.Positive(slotCount), event.RequestGPUs
	if r.text(grantedPE) == "" {
		event.AllocNodes = schemas.IntOf(1)
	}
}

func (r Record) peakVirtualBytes() schemas.Int {
	return quantity.Positive(quantity.Size(r[MaxVMem], 1))
}
