// Package clock turns the times in logs into exact ones. It reads no wall clock
// and no environment: zone and year are given.
package clock

import (
	"sync/atomic"
	"time"

	"github.com/joblake/joblake/schemas"
)

// Stamp is a time as a log spells it.
type Stamp struct {
	Year                 int // 0 if the log gives none
	Month, Day           int
	Hour, Minute, Second int
	Micros               int
	// Exact says that the log gave a Z, an offset or Unix time, so that the
	// fields above lie OffsetSeconds east of UTC. Otherwise they are local.
	Exact         bool
	OffsetSeconds int
}

// Clock reads the times of one log, or of one piece of it, in file order.
type Clock struct {
	zone   *time.Location
	stated bool
	use    *atomic.Pointer[ZoneUse]
}

// ZoneUse says how a log's local times were read.
type ZoneUse struct {
	Zone   *time.Location
	Stated bool
}

var _ = schemas.Unix
