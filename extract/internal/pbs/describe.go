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
	event.UserName, event.GroupName, event.JobName, event.Queue = v[user].Value, v[group].Value, v[jobName].Value, v[queue].Value
	event.Account, event.Reservation = v[account].Value, v[reservation].Value
	_, event.SubmitHost, _ = strings.Cut(v[owner].Value, "@")
	if event.EventType == schemas.TypeCancel {
		event.CancelledBy, _, _ = strings.Cut(v[requestor].Value, "@")
	}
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
	switch event.EventType {
	case schemas.TypeStart:
		r.setRun(event, out)
		event.State, event.EventTime = schemas.Running, event.StartTime
	case schemas.TypeRequeue, schemas.TypeEnd:
		r.setRun(event, out)
		v.setUsage(event, out)
		v.setOutcome(event)
	default:
		for _, f := range [...]field{startTime, endTime, execHost, usedCPU, usedMemory} {
			out.Attr(v[f].Key, v[f].Value)
		}
	}
	if !event.RequestMemoryBytes.Valid() && v[processMemory].Value != "" {
		event.RequestMemoryBytes = quantity.Product(parseSize(v[processMemory].Value), cmp.Or(event.RequestCPUs, event.AllocCPUs))
	}
	if event.StartTime.Valid() || event.Host != "" {
		event.AllocGPUs, event.AllocMemoryBytes = event.RequestGPUs, event.RequestMemoryBytes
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

func (v *values) setRequests(event *schemas.Event, out *record.Output) {
	event.TimeLimitSeconds = accounting.Limit(parse(v[timeLimit], accounting.Duration, out))
	event.RequestMemoryBytes = quantity.Positive(parse(v[memory], parseSize, out))
	event.RequestCPUs = cmp.Or(quantity.Number(v[processors].Value), parse(v[cpus], quantity.Number, out))
	event.RequestGPUs = parse(v[gpus], quantity.Number, out)
	event.RequestNodes = parse(v[nodeCount], quantity.Number, out)

	// OpenPBS turns a list of nodes into chunks, and states their totals.
	list := v[nodes].Value
	if list == "" && !event.RequestNodes.Valid() {
		list = v[nodeCount].Value
	}
	if list != "" && v[chunks].Value == "" {
		listedNodes, listedCPUs, listedGPUs := addUpNodes(list)
		event.RequestCPUs = listedCPUs.Add(quantity.Number(v[processors].Value))
		event.RequestNodes, event.RequestGPUs = cmp.Or(event.RequestNodes, listedNodes), cmp.Or(event.RequestGPUs, listedGPUs)
	}
}

// addUpNodes reads Torque's 2:ppn=4:gpus=1+kelp01:ppn=2#shared.
func addUpNodes(list string) (nodeTotal, cpuTotal, gpuTotal schemas.Int) {
	list, _, _ = strings.Cut(list, "#")
	for part := range strings.SplitSeq(list, "+") {
		one := schemas.IntOf(1)
		first, _, _ := strings.Cut(part, ":")
		count, cpusEach := cmp.Or(quantity.Number(first), one), one
		for property := range strings.SplitSeq(part, ":") {
			switch name, value, _ := strings.Cut(property, "="); name {
			case "ppn":
				cpusEach = quantity.Number(value)
			case "gpus", "gpu":
				gpuTotal = gpuTotal.Add(quantity.Product(count, quantity.Number(value)))
			}
		}
		nodeTotal, cpuTotal = nodeTotal.Add(count), cpuTotal.Add(quantity.Product(count, cpusEach))
	}
	return nodeTotal, cpuTotal, gpuTotal
}

// setRun sets when and where the job started.
func (r *reader) setRun(event *schemas.Event, out *record.Output) {
	v := &r.values
	event.StartTime = accounting.UnixTime(parse(v[startTime], quantity.Number, out))
	if v[execHost].Value == "" {
		return
	}
	r.hosts.Reset()
	var slots int64
	for part := range strings.SplitSeq(v[execHost].Value, "+") {
		host, indexes, _ := strings.Cut(part, "/")
		r.hosts.Add(host)
		slots += min(countSlots(indexes), record.ImpossibleCount)
	}
	r.hosts.Store(event)
	event.AllocCPUs = quantity.Positive(schemas.IntOf(slots))
	if v[execVnode].Value != "" {
		event.AllocCPUs = cmp.Or(quantity.Number(v[cpus].Value), event.AllocCPUs)
	}
}

// countSlots gives 1 for "5", 4 for "0-2,7" and 13 for "0*13".
func countSlots(indexes string) (slots int64) {
	if _, count, isMultiple := strings.Cut(indexes, "*"); isMultiple {
		return quantity.Number(count).Value()
	}
	for span := range strings.SplitSeq(indexes, ",") {
		first, last, _ := strings.Cut(span, "-")
		slots += 1 + min(max(0, quantity.Number(last).Value()-quantity.Number(first).Value()), record.ImpossibleCount)
	}
	return slots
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
	if joules := quantity.Decimal(v[usedJoules].Value).Value() + quantity.Decimal(v[usedKilowattHours].Value).Value()*joulesPerKilowattHour; joules > 0 {
		event.EnergyJoules = schemas.FloatOf(joules)
	}
}
