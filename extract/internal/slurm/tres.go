package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// resources are what a TRES list says about a whole job or step.
type resources struct {
	cpus, gpus, nodes, memoryBytes schemas.Int
	billing, energyJoules          schemas.Float
	gpuType                        string
	// more says that the list holds something besides the above.
	more bool
	// impossible says that a count cannot be true, and is left out.
	impossible bool
}

// parseTRES reads cpu=4,mem=62.50G,node=1,billing=20,gres/gpu=2,gres/gpu:a100=2.
func parseTRES(list string) (tres resources) {
	var typedGPUs schemas.Int
	var types gpuTypes
	// Without GPUs in a list that is whole, there are none, unless they are named elsewhere.
	noGPUs := list != ""
	for list != "" {
		var key, value string
		key, value, list = cutTRES(list)
		if strings.HasPrefix(key, "gres/G") {
			key = lowerGPUName(key)
		}
		var number schemas.Int
		switch key {
		case "cpu":
			number = quantity.Positive(tres.count(value))
			tres.cpus = number
		case "mem":
			number = quantity.Positive(quantity.Size(value, mebibyte))
			tres.memoryBytes = number
		case "node":
			number = quantity.Positive(tres.count(value))
			tres.nodes = number
		case "billing":
			number = tres.count(value)
			if number.Valid() {
				tres.billing = schemas.FloatOf(float64(number.Value()))
			}
		case "energy":
			number, tres.energyJoules = quantity.Number(value), parseJoules(value)
		case "gres/gpu":
			number, noGPUs = tres.count(value), false
			tres.gpus = number
		default:
			if name, typed := strings.CutPrefix(key, "gres/gpu:"); typed {
				number = tres.count(value)
				typedGPUs = typedGPUs.Add(number)
				types.add(name, number)
			}
			noGPUs = noGPUs && value != "" && !strings.HasPrefix(key, "gres/gpu:")
		}
		tres.more = tres.more || !number.Valid()
	}
	// The typed entries break the plain count down.
	tres.gpus = cmp.Or(tres.gpus, typedGPUs)
	if noGPUs && (tres.cpus.Valid() || tres.nodes.Valid()) {
		tres.gpus = schemas.IntOf(0)
	}
	tres.gpuType, tres.more = types.String(), tres.more || len(types.others) > 0
	return tres
}

// CountResources returns the counts in a TRES list. isPossible is false if one cannot be true.
func CountResources(list string) (cpus, gpus, nodes schemas.Int, isPossible bool) {
	tres := parseTRES(list)
	return tres.cpus, tres.gpus, tres.nodes, !tres.impossible
}

func (tres *resources) count(text string) schemas.Int {
	count := ParseCount(text)
	if isImpossibleCount(text, count) {
		tres.impossible = true
		return schemas.Int{}
	}
	return count
}

// lowerGPUName respells gres/GPU:A100 as gres/gpu:A100. Slurm ignores the case of names.
func lowerGPUName(key string) string {
	const name = "gres/gpu"
	if len(key) >= len(name) && strings.EqualFold(key[:len(name)], name) {
		return name + key[len(name):]
	}
	return key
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
