package slurm

import (
	"cmp"
	"math"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// fillUsage sets what was used. Slurm prints 0 for CPU time and memory that it
// did not measure.
func (r *Record) fillUsage() {
	event := r.event
	cpu := r.duration(TotalCPU)
	r.takeIf(TotalCPU, cpu.Valid())
	if !cpu.Valid() {
		user, system := r.duration(UserCPU), r.duration(SystemCPU)
		if user.Valid() && system.Valid() {
			cpu = user.Add(system)
		}
	}
	if cpu.Value() > 0 {
		event.CPUSeconds = cpu
	}
	event.TaskCount = quantity.Positive(r.takeCount(Tasks))
	if r.filled.has(MaxRSS) {
		size := quantity.Size(r.text(MaxRSS), 1)
		event.MaxRSSBytes = quantity.Positive(size)
		r.takeIf(MaxRSS, size.Valid())
	}
	in, out := parseUsage(r.text(UsageIn)), parseUsage(r.text(UsageOut))
	event.MemoryBytes = in.memoryBytes
	event.DiskReadBytes = r.diskBytes(in.diskBytes, AveDiskRead, MaxDiskRead)
	event.DiskWriteBytes = r.diskBytes(out.diskBytes, AveDiskWrite, MaxDiskWrite)
	in.fillGPUUse(event)
	if r.filled.has(Energy) {
		r.fillEnergy()
	}
}

// diskBytes returns the sum over a step's tasks. Only the TRES figure is exact.
func (r *Record) diskBytes(exact schemas.Int, average, largest Field) schemas.Int {
	if exact.Valid() || r.filled&(1<<average|1<<largest) == 0 {
		return exact
	}
	tasks := r.event.TaskCount
	if r.event.StepID == "batch" {
		tasks = schemas.IntOf(1)
	}
	if tasks.Value() == 1 && r.filled.has(largest) {
		size := quantity.Size(r.text(largest), 1)
		r.takeIf(largest, size.Valid())
		return size
	}
	return quantity.Product(quantity.Size(r.text(average), 1), tasks)
}

// usageTotals are the entries of a TRESUsageInTot or TRESUsageOutTot that have columns.
type usageTotals struct {
	memoryBytes, diskBytes, gpuMemoryBytes, gpuPercent schemas.Int
}

func parseUsage(list string) (totals usageTotals) {
	for list != "" {
		var key, value string
		key, value, list = cutTRES(list)
		switch key {
		case "mem":
			totals.memoryBytes = quantity.Positive(quantity.Size(value, 1))
		case "fs/disk":
			totals.diskBytes = quantity.Size(value, 1)
		case "gres/gpumem":
			totals.gpuMemoryBytes = quantity.Positive(quantity.Size(value, 1))
		case "gres/gpuutil":
			totals.gpuPercent = ParseCount(value)
		}
	}
	return totals
}

func (u *usageTotals) fillGPUUse(event *schemas.Event) {
	event.GPUMemoryBytes = u.gpuMemoryBytes
	if u.gpuPercent.Valid() && u.gpuPercent.Value() < record.ImpossibleCount {
		event.PeakBusyGPUs = schemas.FloatOf(float64(u.gpuPercent.Value()) / 100)
	}
}

// fillEnergy prefers an exact figure, which the allocation may have given, to a rounded one.
func (r *Record) fillEnergy() {
	event, text := r.event, r.text(Energy)
	joules := parseJoules(text)
	if IsNumber(text) {
		event.EnergyJoules = cmp.Or(joules, event.EnergyJoules)
		r.takeIf(Energy, joules.Valid() || text == "0")
		return
	}
	// Where a dump has both columns, the second is in attrs.
	event.EnergyJoules = cmp.Or(parseJoules(record.Attr(event, "ConsumedEnergyRaw")), event.EnergyJoules, joules)
}

var unitJoules = [256]float64{'K': 1e3, 'M': 1e6, 'G': 1e9, 'T': 1e12, 'P': 1e15}

// parseJoules reads 52500 or 52.50K. It is NULL for 0 and for NO_VAL in either
// width, which all say that nothing was metered.
func parseJoules(text string) schemas.Float {
	// This is more than the largest machines use in a year.
	const limit = 1e16
	whole, rest, ok := quantity.CutNumber(text)
	numerator, denominator, rest := quantity.CutFraction(rest)
	joules := float64(whole) + float64(numerator)/float64(denominator)
	if rest != "" {
		joules = math.Round(joules * unitJoules[rest[0]])
	}
	if !ok || len(rest) > 1 || joules == 0 || joules >= limit || whole == record.ImpossibleCount {
		return schemas.Float{}
	}
	return schemas.FloatOf(joules)
}
