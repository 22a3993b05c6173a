package slurm

import (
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
}
