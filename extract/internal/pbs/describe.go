package pbs

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

const joulesPerKilowattHour = 3.6e6

// describe fills the event's columns, and its time if the record has an exact one.
func (r *reader) describe(event *schemas.Event, out *record.Output) {
	v := &r.values
	event.UserName = v[user].Value
	event.GroupName = v[group].Value
	event.JobName = v[jobName].Value
	event.Queue = v[queue].Value
	event.Account, event.Reservation = v[account].Value, v[reservation].Value
	_, event.SubmitHost, _ = strings.Cut(v[owner].Value, "@")
	switch name := v[project].Value; {
	case name == "_pbs_project_default":
	case event.Account == "":
		event.Account = name
	default:
		out.Attr("project", name)
	}
	event.SubmitTime = accounting.UnixTime(parse(v[createTime], quantity.Number, out))
	event.EligibleTime = accounting.UnixTime(parse(v[eligibleTime], quantity.Number, out))
	if starts := cmp.Or(parse(v[runCount], quantity.Number, out), quantity.Number(v[startCount].Value)); starts.Value() > 0 {
		event.RestartCount = schemas.IntOf(starts.Value() - 1)
	}
	v.setRequests(event, out)

	if event.EventType == schemas.TypeSubmit {
		event.State, event.EventSubtype = schemas.Pending, event.Queue
		event.EventTime = accounting.UnixTime(parse(v[queueTime], quantity.Number, out))
	} else if v[queueTime].Value != v[createTime].Value {
		out.Attr("qtime", v[queueTime].Value)
	}
	switch {
	case event.EventCode == letterRestart:
		event.State = schemas.Running
	case event.EventType == schemas.TypeStart:
		r.setRun(event, out)
		event.State, event.EventTime = schemas.Running, event.StartTime
	case event.EventType == schemas.TypeRequeue, event.EventType == schemas.TypeEnd:
		r.setRun(event, out)
		v.setUsage(event, out)
		v.setOutcome(event)
	case event.EventCode == letterNextPhase, event.EventCode == letterPruned:
		r.setRun(event, out)
		event.EventSubtype = schemas.SubtypeResize
	case event.EventCode == letterLastPhase:
		r.setRun(event, out)
		event.ElapsedSeconds = accounting.Duration(v[usedWall].Value)
		v.keep(out, usedCPU, usedMemory)
	default:
		v.setNotice(event)
		v.keep(out, startTime, endTime, execHost, usedCPU, usedMemory)
	}
	if !event.RequestMemoryBytes.Valid() {
		event.RequestMemoryBytes = v.impliedMemory(cmp.Or(event.RequestCPUs, event.AllocCPUs))
	}
	if event.StartTime.Valid() || event.Host != "" {
		v.setGiven(event)
	}
}

// keep puts fields into attrs, for a type of record in which they fill no column.
func (v *values) keep(out *record.Output, fields ...field) {
	for _, f := range fields {
		out.Attr(v[f].Key, v[f].Value)
	}
}

// parse reads a field, and keeps it in attrs if it cannot.
func parse[T comparable](pair schemas.Attr, read func(string) T, out *record.Output) (value T) {
	if pair.Value == "" {
		return value
	}
	parsed := read(pair.Value)
	if parsed == value {
		out.Attr(pair.Key, pair.Value)
	}
	return parsed
}

// parseSize reads 30b, 15240kb, 30GB, 12.27M, or 4mw in words of eight bytes.
func parseSize(text string) schemas.Int {
	const wordBytes = 8
	if text == "" {
		return schemas.Int{}
	}
	switch last := len(text) - 1; text[last] {
	case 'b', 'B':
		return quantity.Size(text[:last], 1)
	case 'w', 'W':
		return quantity.Product(quantity.Size(text[:last], 1), schemas.IntOf(wordBytes))
	}
	return quantity.Size(text, 1)
}

func (v *values) setUsage(event *schemas.Event, out *record.Output) {
	event.EndTime = accounting.UnixTime(parse(v[endTime], quantity.Number, out))
	event.EventTime, event.ElapsedSeconds = event.EndTime, accounting.Duration(v[usedWall].Value)
	if v[startTime].Value == "0" && event.ElapsedSeconds.Value() == 0 {
		accounting.SetNeverRan(event)
		return
	}
	event.CPUSeconds = parse(v[usedCPU], accounting.Duration, out)
	event.MemoryBytes = quantity.Positive(parse(v[usedMemory], parseSize, out))
	kilowattHours := quantity.Decimal(v[usedKilowattHours].Value).Value()
	if joules := quantity.Decimal(v[usedJoules].Value).Value() + kilowattHours*joulesPerKilowattHour; joules > 0 {
		event.EnergyJoules = schemas.FloatOf(joules)
	}
}
