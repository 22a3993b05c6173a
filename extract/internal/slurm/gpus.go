package slurm

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// fillGPUsFromAttrs reads the fields beside the TRES lists that name GPUs. They
// stay in attrs, since they may name other resources too.
func fillGPUsFromAttrs(event *schemas.Event) {
	var gres gresFields
	for i := range event.Attrs {
		switch value := event.Attrs[i].Value; event.Attrs[i].Key {
		case "TresPerJob", "tres_per_job":
			gres.perJob = value
		case "TresPerNode", "tres_per_node":
			gres.perNode = value
		case "TresPerTask", "tres_per_task":
			gres.perTask = value
		case "TresPerSocket", "tres_per_socket":
			gres.perSocket = value
		case "NumTasks", "tasks":
			gres.tasks = value
		case "ReqGRES":
			gres.setAccounted(value)
		case "Gres":
			if event.RecordKind == schemas.KindSnapshot {
				gres.perNode = value
			} else {
				gres.setAccounted(value)
			}
		case "gres_detail", "used_gres":
			gres.given = cmp.Or(gres.given, value)
		case "GRES", "GRES_IDX":
			gres.nodeLists = append(gres.nodeLists, strings.Split(value, "\n")...)
		case "Nodes":
			gres.nodeLines += 1 + strings.Count(value, "\n")
		case "SubmitLine", "submit_line":
			gres.submitLine = value
		}
	}
	if event.StepID == "" && (event.AllocGPUs.Value() == 0 || event.RequestGPUs.Value() == 0 || event.GPUType == "") {
		gres.fill(event)
	}
}

// gresFields are where a record names GPUs apart from its TRES lists, which have
// them only if AccountingStorageTRES does.
type gresFields struct {
	perJob, perNode, perTask, perSocket string
	tasks, submitLine                   string
	given                               string
	// scontrol -d has a line for each set of nodes that were given the same.
	nodeLists []string
	nodeLines int
}

// setAccounted takes accounting's request, which is the total unless it says otherwise.
func (g *gresFields) setAccounted(list string) {
	if !strings.HasPrefix(list, "PER_") {
		g.perJob = list
		return
	}
	for entry := range strings.SplitSeq(list, ",") {
		switch unit, gres, _ := strings.Cut(entry, ":"); unit {
		case "PER_JOB":
			g.perJob += "," + gres
		case "PER_NODE":
			g.perNode += "," + gres
		case "PER_TASK":
			g.perTask += "," + gres
		case "PER_SOCKET":
			g.perSocket += "," + gres
		}
	}
}

func (g *gresFields) fill(event *schemas.Event) {
	named := g.fillRequest(event)
	if event.AllocNodes.Valid() || event.Host != "" {
		named = g.fillAllocation(event) || named
	}
	switch {
	case event.RequestGPUs.Value() > 0 || event.AllocGPUs.Value() > 0:
	case named || optionsAskForGPUs(cmp.Or(g.submitLine, event.Command)):
		event.GPUsUncounted = schemas.BoolOf(true)
	default:
		return
	}
	event.RequestGPUs, event.AllocGPUs = quantity.Positive(event.RequestGPUs), quantity.Positive(event.AllocGPUs)
}

// fillRequest reports whether GPUs were asked for, also if it cannot count them.
func (g *gresFields) fillRequest(event *schemas.Event) (named bool) {
	if g.perJob == "" && g.perNode == "" && g.perTask == "" && g.perSocket == "" {
		return false
	}
	perJob := gpusIn(g.perJob)
	perNode := gpusIn(g.perNode)
	perTask := gpusIn(g.perTask)
	event.RequestGPUs = cmp.Or(quantity.Positive(event.RequestGPUs), perJob,
		quantity.Product(perNode, cmp.Or(event.AllocNodes, event.RequestNodes)),
		quantity.Product(perTask, quantity.Positive(quantity.Number(g.tasks))), event.RequestGPUs)
	return perNode.Valid() || perTask.Valid() || gpusIn(g.perSocket).Valid()
}

// fillAllocation reports whether GPUs were given, also if it cannot count them.
func (g *gresFields) fillAllocation(event *schemas.Event) (named bool) {
	list := g.given
	if list == "" {
		list = strings.Join(g.nodeLists, ",")
	}
	gpus, gpuType := parseGRES(list)
	if gpus.Value() == 0 {
		return false
	}
	switch {
	case g.given != "" || int64(g.nodeLines) == event.AllocNodes.Value():
	case g.nodeLines == 1:
		gpus = quantity.Product(gpus, event.AllocNodes)
	default:
		gpus = schemas.Int{}
	}
	event.AllocGPUs, event.GPUType = cmp.Or(quantity.Positive(event.AllocGPUs), gpus), cmp.Or(event.GPUType, gpuType)
	return true
}
