package pbs

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

var one = schemas.IntOf(1)

// totals is what one way of asking adds up to for the whole job.
type totals struct{ nodes, cpus, gpus, memoryBytes schemas.Int }

func (v *values) setRequests(event *schemas.Event, out *record.Output) {
	event.TimeLimitSeconds = accounting.Limit(parse(v[timeLimit], accounting.Duration, out))
	event.RequestMemoryBytes = quantity.Positive(parse(v[memory], parseSize, out))
	event.RequestCPUs = cmp.Or(quantity.Number(v[processors].Value), parse(v[cpus], quantity.Number, out))
	event.RequestGPUs = parse(v[gpus], quantity.Number, out)
	event.RequestNodes = parse(v[nodeCount], quantity.Number, out)

	list := v[nodes].Value
	if list == "" && !event.RequestNodes.Valid() {
		list = v[nodeCount].Value
	}
	var listed totals
	switch {
	case v[taskRequest].Value != "":
		listed = addUpTasks(v[taskRequest].Value)
	case list != "" && v[chunks].Value == "":
		// OpenPBS turns a list of nodes into chunks, and states their totals.
		listed = addUpNodes(list)
		listed.cpus = listed.cpus.Add(quantity.Number(v[processors].Value))
	default:
		listed.cpus = event.RequestCPUs
	}
	event.RequestCPUs = listed.cpus
	event.RequestNodes = cmp.Or(event.RequestNodes, listed.nodes)
	event.RequestGPUs = cmp.Or(event.RequestGPUs, listed.gpus)
	event.RequestMemoryBytes = cmp.Or(event.RequestMemoryBytes, listed.memoryBytes)

	if cray := v.addUpCray(); cray.cpus.Value() > event.RequestCPUs.Value() {
		event.RequestCPUs, event.RequestNodes = cray.cpus, cray.nodes
		event.RequestMemoryBytes = cmp.Or(cray.memoryBytes, event.RequestMemoryBytes)
	}
}

// addUpNodes reads Torque's 2:ppn=4:gpus=1+kelp01:ppn=2#shared.
func addUpNodes(list string) (sum totals) {
	list, _, _ = strings.Cut(list, "#")
	for part := range strings.SplitSeq(list, "+") {
		first, _, _ := strings.Cut(part, ":")
		count, cpusEach := cmp.Or(quantity.Number(first), one), one
		for property := range strings.SplitSeq(part, ":") {
			switch name, value, _ := strings.Cut(property, "="); name {
			case "ppn":
				cpusEach = quantity.Number(value)
			case "gpus", "gpu":
				sum.gpus = sum.gpus.Add(quantity.Product(count, quantity.Number(value)))
			}
		}
		sum.nodes, sum.cpus = sum.nodes.Add(count), sum.cpus.Add(quantity.Product(count, cpusEach))
	}
	return sum
}

// addUpTasks reads Torque's -L tasks=2:lprocs=8:memory=16GB:gpus=1, whose amounts are for each task.
func addUpTasks(options string) (sum totals) {
	cpusAreKnown := true
	for option := range strings.FieldsSeq(options) {
		if !strings.HasPrefix(option, "tasks=") {
			continue
		}
		var count schemas.Int
		each := totals{cpus: one}
		for property := range strings.SplitSeq(option, ":") {
			switch name, value, _ := strings.Cut(property, "="); name {
			case "tasks":
				count = quantity.Number(value)
			case "lprocs":
				each.cpus = quantity.Number(value) // NULL for "all"
			case "gpus":
				each.gpus = quantity.Number(value)
			case "memory":
				each.memoryBytes = quantity.Positive(parseSize(value))
			}
		}
		cpusAreKnown = cpusAreKnown && count.Valid() && each.cpus.Valid()
		sum.cpus = sum.cpus.Add(quantity.Product(count, each.cpus))
		sum.gpus = sum.gpus.Add(quantity.Product(count, each.gpus))
		sum.memoryBytes = sum.memoryBytes.Add(quantity.Product(count, each.memoryBytes))
	}
	if !cpusAreKnown {
		sum.cpus = schemas.Int{}
	}
	return sum
}

// addUpCray gives the compute nodes' part of a job on a Cray with ALPS. Its other
// resources may describe only the login node that runs the script.
func (v *values) addUpCray() (sum totals) {
	if v[crayWidth].Value == "" {
		return sum
	}
	processes := quantity.Positive(quantity.Number(v[crayWidth].Value))
	threadsEach := cmp.Or(quantity.Positive(quantity.Number(v[crayDepth].Value)), one)
	sum.cpus = quantity.Product(processes, threadsEach)
	sum.memoryBytes = quantity.Positive(quantity.Product(processes, parseSize(v[crayMemory].Value)))
	sum.nodes = quantity.Positive(quantity.Number(v[crayNodes].Value))
	if perNode := quantity.Number(v[crayPerNode].Value).Value(); perNode > 0 && !sum.nodes.Valid() {
		sum.nodes = schemas.IntOf((processes.Value() + perNode - 1) / perNode)
	}
	return sum
}

// impliedMemory is the request of a job that names no mem. Some sites schedule by virtual memory.
func (v *values) impliedMemory(cpuCount schemas.Int) schemas.Int {
	return cmp.Or(
		quantity.Positive(quantity.Product(parseSize(v[processMemory].Value), cpuCount)),
		quantity.Positive(parseSize(v[virtualMemory].Value)),
		quantity.Positive(quantity.Product(parseSize(v[processVirtualMemory].Value), cpuCount)),
	)
}
