package slurm

import (
	"cmp"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// fillFromAttrs moves what the first release kept in attrs, under each format's
// own name, into its column. Of merged copies the larger value wins, as ever.
func fillFromAttrs(e *schemas.Event) {
	for _, key := range [...]string{"Reservation", "ReservationName", "reservation.name", "resv_name"} {
		name := fold.TakeAttr(e, key)
		// The JSON of release 22.05 has the number 0 for no name.
		if name != "0" || key != "reservation.name" {
			e.Reservation = max(e.Reservation, name)
		}
	}
	// Copies from text and JSON spell this key in different cases, so it may be there twice.
	for _, key := range [...]string{"WCKey", "wckey", "wckey.wckey"} {
		e.WCKey = max(e.WCKey, strings.TrimPrefix(fold.TakeAttr(e, key), "*"))
	}
	e.FailedHost = cmp.Or(e.FailedHost, fold.TakeAttr(e, "FailedNode"), fold.TakeAttr(e, "failed_node"), nodeInReason(e))
	// The text's ResizeTime stays, since it may be in a zone that the event does not know.
	if seconds := schemas.LeadingNumber(fold.TakeAttr(e, "resize_time")); seconds.Value() > 0 {
		e.ResizeTime = schemas.Unix(seconds.Value())
	}
}

// nodeInReason returns the node that a controller's line blames, or "".
func nodeInReason(e *schemas.Event) string {
	for _, words := range [...]string{"on failed node ", "due to failure of node "} {
		if node, found := strings.CutPrefix(e.Reason, words); found && isLine(e) {
			return node
		}
	}
	return ""
}
