package slurmctld

import (
	"strings"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/extract/internal/slurm"
	"github.com/joblake/joblake/schemas"
)

// fillFromAttrs gives a stored line the uid of its kill request, or the node that its reason blames.
func fillFromAttrs(event *schemas.Event) {
	if event.EventSubtype == schemas.SubtypeKillRequest && slurm.IsNumber(record.Attr(event, "uid")) {
		event.CancelledBy = record.TakeAttr(event, "uid")
	}
	for _, words := range [...]string{"on failed node ", "due to failure of node "} {
		if rest, found := strings.CutPrefix(event.Reason, words); found {
			event.FailedHost, _, _ = strings.Cut(rest, " ")
		}
	}
}
