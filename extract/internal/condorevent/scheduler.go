package condorevent

import (
	"math"

	"github.com/joblake/joblake/extract/internal/record"
	"github.com/joblake/joblake/schemas"
)

// Scheduler is HTCondor, whose cluster ids are signed and have 32 bits.
var Scheduler = record.Scheduler{Name: schemas.HTCondor, MinJobNumber: math.MinInt32, MaxJobNumber: math.MaxInt32}
