package pbs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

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

// setGiven completes the allocation of a run. OpenPBS states it as a run or a phase
// begins, and counts all of an exclusive node. Otherwise it is what was asked for.
func (v *values) setGiven(event *schemas.Event) {
	event.AllocCPUs = cmp.Or(quantity.Number(v[assignedCPUs].Value), event.AllocCPUs)
	event.AllocGPUs = cmp.Or(quantity.Number(v[assignedGPUs].Value), event.RequestGPUs)
	event.AllocMemoryBytes = cmp.Or(quantity.Positive(parseSize(v[assignedMemory].Value)), event.RequestMemoryBytes)
	if cray := v.addUpCray(); cray.cpus.Value() > event.AllocCPUs.Value() {
		event.AllocCPUs = cray.cpus
		event.AllocNodes = cray.nodes
		event.AllocMemoryBytes = event.RequestMemoryBytes
	}
	if event.AllocGPUs.Value() > 0 {
		event.GPUType = v.gpuTypes()
	}
}

// gpuTypes finds them in the chunks, as in 1:ngpus=1:gpu_type=a100, else among the job's own resources.
func (v *values) gpuTypes() string {
	var types []string
	for property := range strings.FieldsFuncSeq(v[chunks].Value, func(c rune) bool { return c == ':' || c == '+' }) {
		if name, value, _ := strings.Cut(property, "="); (name == "gpu_type" || name == "gpu_model") && value != "" {
			types = append(types, value)
		}
	}
	slices.Sort(types)
	return cmp.Or(strings.Join(slices.Compact(types), ","), v[gpuType].Value)
}
