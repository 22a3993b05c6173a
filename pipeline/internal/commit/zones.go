package commit

import (
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// zoneJudge follows the rows of capacity that were read in two zones. As with events, the
// zone of a log that is given with --replace beats that of others from then on.
type zoneJudge struct {
	logs        *catalog.Index
	isReplacing bool
	isGiven     map[string]bool

	// winners holds, by the id of a log, those to which it has newly lost.
	winners map[string][]string
	// warning tells of the first row that has lost.
	warning string
}

func (z *zoneJudge) isOverruled(id string) bool {
	log := z.logs.WithID(id)
	return z.isReplacing && !z.isGiven[id] || log != nil && len(log.OverruledBy) > 0
}

func (z *zoneJudge) noteLoss(loser, winner *schemas.Capacity) {
	if z.isReplacing && winner.UTCOffsetSeconds.Valid() {
		for _, id := range transform.CapacitySources(loser) {
			ids := slices.Concat(z.winners[id], transform.CapacitySources(winner))
			slices.Sort(ids)
			z.winners[id] = slices.Compact(ids)
		}
	}
	wrong, right := z.logs.WithID(loser.SourceID), z.logs.WithID(winner.SourceID)
	if z.warning == "" && wrong != nil && right != nil {
		shift := time.Duration(loser.StartTime.Unix()-winner.StartTime.Unix()) * time.Second
		z.warning = fmt.Sprintf("read in the zone %s, the times of %s are %g hours from those of the same records in %s, "+
			"which are kept; load the log that is wrong again with --replace and its --timezone",
			wrong.Zone, wrong.Path, shift.Abs().Hours(), right.Path)
	}
}
