package gridengine

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/accounting"
	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// requests is what a job asked for. Memory is for each slot.
type requests struct {
	cpus, gpus                                       schemas.Int
	gpusUncounted                                    bool
	reservedMemory, freeMemory, hardMemory, freeSwap schemas.Int
	hardSeconds, softSeconds                         schemas.Float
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
		switch name, value, _ := strings.Cut(item, "="); name {
		case "h_rt":
			r.hardSeconds = accounting.Limit(accounting.Duration(value))
		case "s_rt":
			r.softSeconds = accounting.Limit(accounting.Duration(value))
		case "m_mem_free":
			r.reservedMemory = parseMemory(value)
		case "mem_free":
			r.freeMemory = parseMemory(value)
		case "h_vmem":
			r.hardMemory = parseMemory(value)
		case "virtual_free":
			r.freeSwap = parseMemory(value)
		case "gpu", "gpus", "ngpus":
			// Univa may add which devices, as in 2(tesla). A site may also make it a flag.
			count, _, _ := strings.Cut(value, "(")
			r.gpus = quantity.Size(count, 1)
			r.gpusUncounted = !r.gpus.Valid() && !strings.EqualFold(value, "false")
		}
	}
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
	event.RequestCPUs, event.RequestGPUs, event.TimeLimitSeconds = r.cpus, r.gpus, r.hardSeconds
	if r.gpusUncounted {
		event.GPUsUncounted = schemas.BoolOf(true)
	}
	perSlot := cmp.Or(r.reservedMemory, r.freeMemory, r.hardMemory, r.freeSwap)
	event.RequestMemoryBytes = quantity.Product(perSlot, cmp.Or(quantity.Positive(slotCount), r.cpus))
}
