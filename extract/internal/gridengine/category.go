package gridengine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// requests is what a job asked for. Memory and CPU time are for each slot.
type requests struct {
	cpus schemas.Int
	// memory is the value of the first of memoryNames that the job gives, and memoryRank its place there.
	memory     schemas.Int
	memoryRank int

	gpus, cudaDevices schemas.Float
	gpusUncounted     bool
	gpuType           string

	hardVirtual, softVirtual, hardResident schemas.Int
	hardSeconds, softSeconds, cpuSeconds   schemas.Float
}

// memoryNames has the resources by which sites hand out memory. What a job reserves
// comes before its limits, and the names that sites have made up come last.
var memoryNames = []string{
	"m_mem_free", "mem_free", "h_data", "h_vmem", "h_rss", "virtual_free", "s_vmem", "s_rss", "s_data",
	"mem_req", "mem", "memory", "ram_free", "mfree", "rmem",
}

// parseCategory reads options such as "-q gpu.q -l gpu=2,h_rt=600 -pe mpi 2,3". It
// leaves out mere wishes, and what holds for only some tasks of a parallel job.
func parseCategory(category string) (r requests) {
	r.cpus = schemas.IntOf(1)
	isSoft, isForSome := false, false
	for category != "" {
		switch cutWord(&category) {
		case "-soft":
			isSoft = true
		case "-hard":
			isSoft = false
		case "-scope":
			isForSome, isSoft = cutWord(&category) != "global", false
		case "-pe":
			cutWord(&category)
			// A range with no least number, such as -4, starts at 1.
			r.cpus = r.cpus.Max(schemas.LeadingNumber(cutWord(&category)))
		case "-l":
			if list := cutWord(&category); !isSoft && !isForSome {
				r.addResources(list)
			}
		}
	}
	return r
}

func cutWord(text *string) (word string) {
	word, *text, _ = strings.Cut(*text, " ")
	return word
}

func (r *requests) addResources(list string) {
	for item := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(item, "=")
		switch name {
		case "h_rt":
			r.hardSeconds = parseLimit(value)
		case "s_rt":
			r.softSeconds = parseLimit(value)
		case "h_cpu":
			r.cpuSeconds = parseLimit(value)
		case "h_vmem":
			r.hardVirtual = parseMemory(value)
		case "s_vmem":
			r.softVirtual = parseMemory(value)
		case "h_rss":
			r.hardResident = parseMemory(value)
		case "gpu_type", "gpu_model":
			r.gpuType = value
		case "cuda":
			r.cudaDevices = quantity.Decimal(value)
		}
		if rank := slices.Index(memoryNames, name); rank >= 0 {
			r.addMemory(parseMemory(value), rank)
		} else if countsGPUs(name) {
			// Univa may add which devices, as in 2(tesla). A site may also make it a flag.
			count, _, _ := strings.Cut(value, "(")
			r.gpus = r.gpus.Max(quantity.Decimal(count))
			r.gpusUncounted = !r.gpus.Valid() && !strings.EqualFold(value, "false")
		}
	}
}

func (r *requests) addMemory(bytes schemas.Int, rank int) {
	if bytes.Valid() && (!r.memory.Valid() || rank < r.memoryRank) {
		r.memory, r.memoryRank = bytes, rank
	}
}

// countsGPUs knows the names that sites give to the number of GPUs, such as gpu, ngpus,
// num_gpu and gpu_card, from those of their properties, such as gpu_mem.
func countsGPUs(name string) bool {
	before, after, found := strings.Cut(strings.ToLower(name), "gpu")
	return found &&
		slices.Contains([]string{"", "n", "num", "nv", "nvidia"}, strings.TrimRight(before, "_-")) &&
		slices.Contains([]string{"", "card", "count", "device", "num", "slot"}, strings.Trim(strings.TrimSuffix(after, "s"), "_-"))
}

// savedColons has what an editor makes of the byte 255, which Univa writes for a colon.
var savedColons = strings.NewReplacer("\u00ff", ":", "\ufffd", ":")

// parseLimit reads seconds, 1:30:00, or Univa's 2:00:00:05 with days. An empty part is 0.
func parseLimit(text string) schemas.Float {
	if !quantity.Number(text).Valid() {
		text = savedColons.Replace(text)
	}
	var seconds float64
	for _, unitSeconds := range [...]float64{1, 60, 60 * 60, 24 * 60 * 60} {
		colon := strings.LastIndexByte(text, ':')
		part := quantity.Decimal(cmp.Or(text[colon+1:], "0"))
		if !part.Valid() {
			break
		}
		seconds += part.Value() * unitSeconds
		if colon < 0 {
			return accounting.Limit(schemas.FloatOf(seconds))
		}
		text = text[:colon]
	}
	return schemas.Float{}
}

var decimalUnits = [256]int64{'k': 1e3, 'm': 1e6, 'g': 1e9, 't': 1e12}

// parseMemory reads a size, whose small letters are powers of 1000.
func parseMemory(text string) schemas.Int {
	if last := len(text) - 1; last > 0 && decimalUnits[text[last]] != 0 {
		return quantity.Positive(quantity.Size(text[:last], decimalUnits[text[last]]))
	}
	return quantity.Positive(quantity.Size(text, 1))
}

// store takes the slots that the job was given, which are 0 if it failed to start.
func (r *requests) store(event *schemas.Event, slotCount schemas.Int) {
	slotCount = cmp.Or(quantity.Positive(slotCount), r.cpus)
	event.RequestCPUs, event.TimeLimitSeconds = r.cpus, r.hardSeconds
	event.RequestMemoryBytes = quantity.Product(r.memory, slotCount)
	gpus := r.gpus
	if r.gpusUncounted {
		// Where gpu is a flag, cuda may count the devices. Elsewhere it is a version.
		gpus = r.cudaDevices
	}
	switch count := gpus.Value(); {
	case !gpus.Valid():
	case count == math.Trunc(count):
		event.RequestGPUs = schemas.IntOf(int64(min(count, record.ImpossibleCount)))
	case count < 1:
		// A fraction can only be each slot's share, as 0.25 is of one GPU for four slots.
		event.RequestGPUs = quantity.Positive(schemas.IntOf(int64(math.Round(count * float64(slotCount.Value())))))
	}
	if !event.RequestGPUs.Valid() && (r.gpusUncounted || gpus.Valid()) {
		event.GPUsUncounted = schemas.BoolOf(true)
	}
	if event.RequestGPUs.Value() > 0 && event.StartTime.Valid() {
		event.GPUType = r.gpuType
	}
}
