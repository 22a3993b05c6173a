package condorads

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/schemas"
)

// parallelUniverse is the JobUniverse of a job that runs in several slots at once.
const parallelUniverse = "11"

// fillFirstSlot fills in what the job's latest attempt was given, if it had one slot.
func (j *job) fillFirstSlot() {
	event := j.event
	event.AllocCPUs = j.slotSize("CpusProvisioned", "MachineAttrCpus0", 1)
	event.AllocGPUs = j.slotSize("GPUsProvisioned", "MachineAttrGPUs0", 1)
	event.AllocMemoryBytes = condorevent.KnownBytes(j.slotSize("MemoryProvisioned", "MachineAttrMemory0", bytesPerMiB))
}

// slotSize falls back on the machine's own attribute, which is all that releases
// before 8.7.7 record. A match leaves that behind even if the job never starts.
func (j *job) slotSize(provisioned, ofMachine string, unit int64) schemas.Int {
	size := j.takeCount(provisioned, unit)
	if size.Valid() || !j.event.StartTime.Valid() {
		return size
	}
	if amount := j.amount(ofMachine); amount.Valid() {
		return schemas.IntOf(int64(math.Ceil(amount.Value())) * unit)
	}
	return size
}

// fillParallel turns the size and the host of a parallel job's first slot, which is all
// that an ad's usual attributes describe, into those of all its slots.
func (j *job) fillParallel() {
	if j.ad.Get("JobUniverse") != parallelUniverse {
		return
	}
	event := j.event
	event.RequestNodes = j.takeCount("MinHosts", 1)
	slots := event.RequestNodes.Value()
	// AllRemoteHosts also lists the slots of the cluster's other processes.
	if list := cmp.Or(j.text("RemoteHosts"), j.text("LastRemoteHosts"), j.text("AllRemoteHosts")); list != "" {
		hosts := strings.Split(list, ",")
		slots = int64(len(hosts))
		for i, slot := range hosts {
			hosts[i] = hostOf(strings.TrimSpace(slot))
		}
		slices.Sort(hosts)
		hosts = slices.Compact(hosts)
		if event.StartTime.Valid() && !j.neverExecuted() {
			event.Host, event.AllocNodes = strings.Join(hosts, ","), schemas.IntOf(int64(len(hosts)))
		}
	}
	event.AllocCPUs = inAllSlots(event.AllocCPUs, event.RequestCPUs, slots)
	event.AllocGPUs = inAllSlots(event.AllocGPUs, schemas.IntOf(event.RequestGPUs.Value()), slots)
	event.AllocMemoryBytes = inAllSlots(event.AllocMemoryBytes, event.RequestMemoryBytes, slots)
}

// inAllSlots returns the total of all slots. An ad states only the first, so that is known only
// if the first is just what was asked for: then the others were cut to the request too.
func inAllSlots(first, request schemas.Int, slots int64) schemas.Int {
	switch {
	case slots <= 1:
		return first
	case !first.Valid() || first != request || first.Value() > math.MaxInt64/slots:
		return schemas.Int{}
	default:
		return schemas.IntOf(first.Value() * slots)
	}
}
