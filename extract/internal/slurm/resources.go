package slurm

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// fillResources sets what was asked for and, if the job had nodes, what it got.
// The TRES lists come first; single columns fill what they leave open.
func (r *Record) fillResources(allocation allocation) {
	event := r.event
	askedField, givenField := ReqTRES, AllocTRES
	if allocation == notAllocated && !r.filled.has(ReqTRES) {
		askedField = TRES
	} else if !r.filled.has(AllocTRES) {
		givenField = TRES
	}
	asked := r.readTRES(askedField)
	if allocation == allocated {
		given := r.readTRES(givenField)
		r.takeIf(givenField, !given.more)
		r.fillAllocation(&given)
	}
	// The request has no columns of its own for these two, so it stays in attrs if they differ.
	hasSameGPUType := asked.gpuType == "" || asked.gpuType == event.GPUType
	hasSameBilling := !asked.billing.Valid() || asked.billing == event.Billing
	r.takeIf(askedField, !asked.more && !asked.energyJoules.Valid() && hasSameGPUType && hasSameBilling)

	event.RequestGPUs = asked.gpus
	event.RequestCPUs, event.RequestNodes = r.orCount(asked.cpus, ReqCPUs), r.orCount(asked.nodes, ReqNodes)
	if allocation == notAllocated {
		event.RequestCPUs, event.RequestNodes = r.orCount(event.RequestCPUs, CPUs), r.orCount(event.RequestNodes, Nodes)
	}
	r.fillRequestedMemory(asked.memoryBytes)
}

// readTRES remembers the last list, which the next often repeats.
func (r *Record) readTRES(field Field) resources {
	if !r.filled.has(field) {
		return resources{}
	}
	if list := r.text(field); list != r.lastTRES.list {
		r.lastTRES.list, r.lastTRES.resources = list, parseTRES(list)
	}
	if r.lastTRES.impossible {
		record.DoubtImpossible(r.event)
	}
	return r.lastTRES.resources
}

func (r *Record) fillAllocation(given *resources) {
	event := r.event
	event.AllocCPUs, event.AllocNodes = r.orCount(given.cpus, CPUs), r.orCount(given.nodes, Nodes)
	event.AllocMemoryBytes, event.Billing = given.memoryBytes, given.billing
	event.AllocGPUs = given.gpus
	event.GPUType = given.gpuType
	event.EnergyJoules = given.energyJoules
	if event.GPUType == "" && r.filled.has(AllocGRES) {
		// Not every site tracks GPUs, or their types, as TRES.
		gpus, gpuType := parseGRES(r.text(AllocGRES))
		event.GPUType = gpuType
		if gpus.Valid() && event.AllocGPUs.Value() == 0 {
			event.AllocGPUs = gpus
		}
	}
}

// orCount returns known if it is valid, and otherwise the count in field.
func (r *Record) orCount(known schemas.Int, field Field) schemas.Int {
	if !r.filled.has(field) {
		return known
	}
	count := quantity.Positive(r.count(field))
	known = cmp.Or(known, count)
	r.takeIf(field, count.Valid() && count == known && !strings.Contains(r.text(field), "-"))
	return known
}

func (r *Record) fillRequestedMemory(bytes schemas.Int) {
	event := r.event
	cpus, nodes := cmp.Or(event.AllocCPUs, event.RequestCPUs), cmp.Or(event.AllocNodes, event.RequestNodes)
	if r.filled.has(ReqMem) && event.StepID == "" {
		total := parseReqMem(r.text(ReqMem), cpus, nodes)
		bytes = cmp.Or(bytes, total)
		r.takeIf(ReqMem, total.Valid() && total == bytes)
	}
	if !bytes.Valid() && r.filled&(1<<MemoryPerNode|1<<MemoryPerCPU) != 0 {
		bytes = quantity.Positive(cmp.Or(
			quantity.Product(quantity.Size(r.text(MemoryPerNode), mebibyte), nodes),
			quantity.Product(quantity.Size(r.text(MemoryPerCPU), mebibyte), cpus)))
	}
	event.RequestMemoryBytes = bytes
}

// parseReqMem returns the job's total for sacct's 8G, 4Gn (per node) or 500Mc
// (per CPU). It is NULL for 0, which asks for all of a node's memory.
func parseReqMem(text string, cpus, nodes schemas.Int) schemas.Int {
	// Old releases let their per-CPU flag, 2^31 MiB, into the number.
	const perCPUFlag = 1 << 31 * mebibyte
	factor := schemas.IntOf(1)
	switch text[len(text)-1] {
	case 'n':
		factor, text = nodes, text[:len(text)-1]
	case 'c':
		factor, text = cpus, text[:len(text)-1]
	}
	size := quantity.Size(text, mebibyte)
	if size.Value() >= perCPUFlag {
		size, factor = schemas.IntOf(size.Value()-perCPUFlag), cpus
	}
	if size.Value() >= perCPUFlag {
		return schemas.Int{}
	}
	return quantity.Positive(quantity.Product(size, factor))
}
