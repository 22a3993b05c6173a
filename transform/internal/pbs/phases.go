package pbs

import (
	"slices"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/accounting"
	"github.com/joblake/joblake/transform/internal/fold"
)

func isPhase(e *schemas.Event) bool {
	return e.AllocCPUs.Valid() && (accounting.IsResize(e) || e.EventCode == letterLastPhase)
}

// addPhases bills each phase of a run that gave back nodes at its own size. S and E both have the first.
func addPhases(job *accounting.Job, events []*schemas.Event) {
	if !slices.ContainsFunc(events, isPhase) {
		return
	}
	byStart := map[schemas.Time][]*schemas.Event{}
	for _, e := range events {
		if isPhase(e) {
			byStart[e.StartTime] = append(byStart[e.StartTime], e)
		}
	}
	for i := range job.Attempts {
		attempt := &job.Attempts[i]
		var parts []accounting.Part
		for _, e := range byStart[attempt.StartTime] {
			began := e.EventTime
			if e.EventCode == letterLastPhase {
				// The last phase also has a record at its end, for when the one at its start is in a file that is lost.
				if !e.ElapsedSeconds.Valid() || len(parts) > 0 && e.AllocNodes == attempt.AllocNodes {
					continue
				}
				began = began.AddSeconds(-e.ElapsedSeconds.Value())
			}
			size := fold.Allocation{CPUs: attempt.AllocCPUs, GPUs: attempt.AllocGPUs, Nodes: attempt.AllocNodes}
			parts = append(parts, accounting.Part{Until: began, Size: size})
			attempt.AllocCPUs = e.AllocCPUs
			attempt.AllocNodes = e.AllocNodes
			attempt.AllocMemoryBytes = e.AllocMemoryBytes
			if attempt.AllocGPUs.Valid() {
				attempt.AllocGPUs = schemas.IntOf(e.AllocGPUs.Value())
			}
		}
		job.Resize(i, parts)
	}
}
