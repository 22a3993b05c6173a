package slurmctld

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/quantity"
	"github.com/joblake/joblake/schemas"
)

// The messages about a running job that changes its size. Unlike the others they
// name nodes, or their number, before the job.
var (
	resizeToNodes = resizeWording(": setting nodes to ", " for ")
	resizeToCount = resizeWording(": set node count to ", " for ")
	removeNode    = resizeWording(": Removing failed node ", " from ")
)

func resizeWording(before, after string) wording {
	return wording{before: before, after: after, subtype: schemas.SubtypeResize, eventType: schemas.TypeOther}
}

// parseResize puts the nodes that the message names into its details.
func parseResize(text string) (message jobMessage, ok bool) {
	if !strings.Contains(text, " node") {
		return message, false
	}
	for _, w := range [...]*wording{&resizeToNodes, &resizeToCount, &removeNode} {
		_, rest, _ := strings.Cut(text, w.before)
		nodes, job, _ := strings.Cut(rest, w.after)
		at := firstDigit(job)
		if words, named := trimIDLabel(job[:at]); named && words == "" && at < len(job) {
			message.id, message.rawID, _ = cutID(job[at:])
			message.wording, message.details = w, nodes
			return message, true
		}
	}
	return message, false
}

func (m *jobMessage) fillResize(event *schemas.Event) {
	event.ResizeTime = event.EventTime
	switch m.wording {
	case &resizeToNodes:
		event.Host = m.details
	case &resizeToCount:
		event.AllocNodes = quantity.Number(m.details)
	default:
		event.FailedHost = m.details
	}
}
