package slurm

import (
	"slices"
	"strings"

	"github.com/joblake/joblake/schemas"
)

// resources are what a TRES list says about a whole job or step.
type resources struct {
	cpus, gpus, nodes, memoryBytes schemas.Int
	billing                        schemas.Float
	gpuType                        string
	// more says that the list holds something besides the above.
	more bool
}

// parseTRES reads cpu=4,mem=62.50G,node=1,billing=20,gres/gpu=2,gres/gpu:a100=2.
func parseTRES(list string) (tres resources) {
	var typedGPUs schemas.Int
	var types gpuTypes
	// Without GPUs in a list that is whole, there are none.
	noGPUs := list != ""
	for list != "" {
		var key, value string
		key, value, list = cutTRES(list)
		var number schemas.Int
		switch key {
		case "cpu":
			number = positive(ParseCount(value))
			tres.cpus = number
		case "mem":
			number = positive(ParseSize(value, mebibyte))
			tres.memoryBytes = number
		case "node":
			number = positive(ParseCount(value))
			tres.nodes = number
		case "billing":
			number = ParseCount(value)
			if number.Valid() {
				tres.billing = schemas.FloatOf(float64(number.Value()))
			}
		case "gres/gpu":
			number, noGPUs = ParseCount(value), false
			tres.gpus = number
		default:
			if name, typed := strings.CutPrefix(key, "gres/gpu:"); typed {
				number = ParseCount(value)
				typedGPUs = typedGPUs.Add(number)
				types.add(name, number)
			}
			noGPUs = noGPUs && value != "" && !strings.HasPrefix(key, "gres/gpu:")
		}
		tres.more = tres.more || !number.Valid()
	}
	// The typed entries break the plain count down.
	tres.gpus = firstValid(tres.gpus, typedGPUs)
	if noGPUs && (tres.cpus.Valid() || tres.nodes.Valid()) {
		tres.gpus = schemas.IntOf(0)
	}
	tres.gpuType, tres.more = types.String(), tres.more || len(types.others) > 0
	return tres
}

// cutTRES returns the first entry of a TRES list, and the others.
func cutTRES(list string) (key, value, rest string) {
	equals := -1
	end := 0
	for ; end < len(list) && list[end] != ','; end++ {
		if list[end] == '=' {
			equals = end
		}
	}
	rest = list[min(end+1, len(list)):]
	if equals < 0 {
		return list[:end], "", rest
	}
	return list[:equals], list[equals+1 : end], rest
}

// parseGRES reads the GPUs in a list such as gpu:a100:2,mps:100 or gpu:2.
func parseGRES(list string) (gpus schemas.Int, gpuType string) {
	var types gpuTypes
	for entry := range strings.SplitSeq(list, ",") {
		entry, _, _ = strings.Cut(entry, "(")
		rest, isGPU := strings.CutPrefix(entry, "gpu:")
		if !isGPU {
			continue
		}
		at := strings.LastIndexByte(rest, ':')
		count := ParseNumber(rest[at+1:])
		gpus = gpus.Add(count)
		if at > 0 {
			types.add(rest[:at], count)
		}
	}
	return gpus, types.String()
}

// gpuTypes allocates only for the rare job that has several.
type gpuTypes struct {
	first  string
	others []string
}

func (g *gpuTypes) add(name string, count schemas.Int) {
	switch {
	case count.Value() == 0 || name == "(null)":
	case g.first == "":
		g.first = name
	default:
		g.others = append(g.others, name)
	}
}

func (g *gpuTypes) String() string {
	if g.others == nil {
		return g.first
	}
	all := append(slices.Clone(g.others), g.first)
	slices.Sort(all)
	return strings.Join(slices.Compact(all), ",")
}
