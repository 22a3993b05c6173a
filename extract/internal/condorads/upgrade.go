package condorads

import (
	"cmp"

	"github.com/joblake/joblake/extract/internal/classad"
	"github.com/joblake/joblake/extract/internal/condorevent"
	"github.com/joblake/joblake/schemas"
)

// fillFromAttrs reads a stored event's attrs as an ad that lacks what the columns already hold.
func fillFromAttrs(event *schemas.Event) {
	if event.EventType != schemas.TypeTransfer {
		ad := make(classad.Ad, len(event.Attrs))
		for i, attr := range event.Attrs {
			ad[i] = classad.Attribute{Name: attr.Key, Value: attr.Value}
		}
		j := job{fields: fields{unquoted: true}, event: event}
		j.reset(ad)
		event.Attrs = event.Attrs[:0]
		j.upgradeState()
		j.upgradeSlots()
		j.upgradeUsage()
		for at, attribute := range ad {
			if !j.taken[at] {
				event.Attrs = append(event.Attrs, schemas.Attr{Key: attribute.Name, Value: attribute.Value})
			}
		}
	}
	if event.GridSite == "" {
		condorevent.TakeGridSite(event)
	}
	condorevent.DropZeroMemory(event)
}

func (j *job) upgradeState() {
	event := j.event
	event.SuccessExitCode = cmp.Or(event.SuccessExitCode, j.takeInteger("JobSuccessExitCode"))
	event.LastVacateTime = cmp.Or(event.LastVacateTime, j.takeTime("LastVacateTime"))
	event.TimeLimitSeconds = cmp.Or(event.TimeLimitSeconds, j.timeLimit())
	if event.State == schemas.Held {
		event.HoldReason = cmp.Or(event.HoldReason, event.Reason)
	}
	if event.HoldReason == "" {
		event.HoldReason = j.takeHoldReason()
	}
	switch {
	case event.State == schemas.Cancelled && j.hasCompleted():
		if event.Reason != "" {
			event.Attrs = append(event.Attrs, schemas.Attr{Key: "RemoveReason", Value: event.Reason})
		}
		event.Reason, event.EndTime = "", j.time("CompletionDate")
		j.fillExit()
	case !event.ExitCode.Valid() && !event.ExitSignal.Valid():
		j.fillExitBeforeHold()
	case event.State == schemas.Completed || event.State == schemas.Failed:
		j.judgeExit()
	}
}

func (j *job) upgradeSlots() {
	event := j.event
	if event.RequestNodes.Valid() {
		return // It is parallel, and already has the size of all its slots.
	}
	cpus := event.AllocCPUs
	gpus := event.AllocGPUs
	memoryBytes := event.AllocMemoryBytes
	j.fillFirstSlot()
	event.AllocCPUs, event.AllocGPUs = cmp.Or(cpus, event.AllocCPUs), cmp.Or(gpus, event.AllocGPUs)
	event.AllocMemoryBytes = cmp.Or(memoryBytes, event.AllocMemoryBytes)
	j.fillParallel()
}

// upgradeUsage leaves alone an event that has any of these columns, since it then has all that its ad gave.
func (j *job) upgradeUsage() {
	event := j.event
	j.fillDAG()
	if event.StderrPath != "" || cmp.Or(event.TotalInputBytes, event.TotalOutputBytes, event.RequestDiskBytes,
		event.DiskBytes, event.GPUMemoryBytes).Valid() || event.MeanBusyGPUs.Valid() {
		return
	}
	j.fillFiles()
	if event.EventSubtype != schemas.SubtypeSpawn && !j.neverExecuted() {
		j.fillUsage()
	}
}
