package slurm

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// gpuPluginID is the number by which some releases' accounting calls GPUs.
const gpuPluginID = "7696487"

// parseGRES reads the GPUs in a list of generic resources, in the spellings of
// all releases: gpu, gpu:2, gres:gpu:a100:2, gres/gpu=2, gpu:a100:2(IDX:0-1) and
// gpu(IDX:0,2). gpus is NULL if the list names none.
func parseGRES(list string) (gpus schemas.Int, gpuType string) {
	var types gpuTypes
	for list != "" {
		var entry, devices string
		entry, devices, list = cutGRES(list)
		entry = strings.TrimPrefix(strings.TrimPrefix(entry, "gres/"), "gres:")
		name, rest := entry, ""
		if at := strings.IndexAny(entry, ":="); at >= 0 {
			name, rest = entry[:at], entry[at+1:]
		}
		if !strings.EqualFold(name, "gpu") && name != gpuPluginID {
			continue
		}
		at := strings.LastIndexAny(rest, ":=")
		count, model := quantity.Number(rest[at+1:]), rest[:max(at, 0)]
		if !count.Valid() {
			count, model = countDevices(devices), rest
		}
		gpus = gpus.Add(count)
		if model != "" {
			types.add(model, count)
		}
	}
	return gpus, types.String()
}

// cutGRES returns the first entry of a list, what it has in brackets, and the others.
func cutGRES(list string) (entry, devices, rest string) {
	end := strings.IndexAny(list, ",;(")
	switch {
	case end < 0:
		return list, "", ""
	case list[end] == '(':
		devices, rest, _ = strings.Cut(list[end+1:], ")")
		return list[:end], devices, rest
	default:
		return list[:end], "", list[end+1:]
	}
}

// countDevices counts IDX:0,2-3 or CNT:3. An entry that says neither stands for one.
func countDevices(devices string) schemas.Int {
	kind, numbers, _ := strings.Cut(devices, ":")
	if count := quantity.Number(numbers); kind == "CNT" && count.Valid() {
		return count
	}
	if kind != "IDX" {
		return schemas.IntOf(1)
	}
	var count int64
	for span := range strings.SplitSeq(numbers, ",") {
		from, to, _ := strings.Cut(span, "-")
		if first := quantity.Number(from); first.Valid() {
			count += 1 + max(0, quantity.Number(to).Value()-first.Value())
		}
	}
	return schemas.IntOf(count)
}

// gpusIn is NULL if the list names no GPUs, or 0 of them.
func gpusIn(list string) schemas.Int {
	gpus, _ := parseGRES(list)
	return quantity.Positive(gpus)
}
