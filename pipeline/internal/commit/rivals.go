package commit

import (
	"fmt"
	"slices"
	"time"

	"github.com/joblake/joblake/pipeline/internal/catalog"
	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform"
)

// rivalJudge decides between copies of a row of capacity that differ in value or zone. As with
// events, a log that is given with --replace beats the others from then on.
type rivalJudge struct {
	logs        *catalog.Index
	isReplacing bool
	isGiven     map[string]bool

	// winners holds, by the id of a log, those to which it has newly lost.
	winners map[string][]string
	// warning tells of the first row that has lost to another zone.
	warning string
}

func (j *rivalJudge) isOverruled(id string) bool {
	log := j.logs.WithID(id)
	return j.isReplacing && !j.isGiven[id] || log != nil && len(log.OverruledBy) > 0
}

// correct gives the copies that lose the values of those that win.
func (j *rivalJudge) correct(stored, parsed []*schemas.Capacity) {
	if j.isReplacing {
		given := byRecord(parsed)
		for _, row := range stored {
			for _, rival := range given.copiesOf(row) {
				if transform.CorrectCapacity(row, rival) {
					j.noteLoss(row, rival)
				}
			}
		}
	}
	var all copies
	for _, row := range parsed {
		log := j.logs.WithID(row.SourceID)
		if log == nil || len(log.OverruledBy) == 0 {
			continue
		}
		if all == nil {
			all = byRecord(slices.Concat(stored, parsed))
		}
		hasWon := func(id string) bool { return slices.Contains(log.OverruledBy, id) }
		for _, rival := range all.copiesOf(row) {
			if slices.ContainsFunc(transform.CapacitySources(rival), hasWon) {
				transform.CorrectCapacity(row, rival)
			}
		}
	}
}

// copies lists rows of capacity under their records.
type copies map[transform.CapacityRecord][]*schemas.Capacity

func byRecord(rows []*schemas.Capacity) copies {
	listed := copies{}
	for _, row := range rows {
		for _, record := range transform.CapacityRecordsOf(row) {
			listed[record] = append(listed[record], row)
		}
	}
	return listed
}

func (c copies) copiesOf(row *schemas.Capacity) (found []*schemas.Capacity) {
	for _, record := range transform.CapacityRecordsOf(row) {
		found = append(found, c[record]...)
	}
	return found
}

func (j *rivalJudge) noteLoss(loser, winner *schemas.Capacity) {
	for _, id := range transform.CapacitySources(loser) {
		ids := slices.Concat(j.winners[id], transform.CapacitySources(winner))
		slices.Sort(ids)
		j.winners[id] = slices.Compact(ids)
	}
}

// noteShift is told of a row that is merged into one with another start.
func (j *rivalJudge) noteShift(loser, winner *schemas.Capacity) {
	if j.isReplacing && winner.UTCOffsetSeconds.Valid() {
		j.noteLoss(loser, winner)
	}
	wrong, right := j.logs.WithID(loser.SourceID), j.logs.WithID(winner.SourceID)
	if j.warning == "" && wrong != nil && right != nil {
		shift := time.Duration(loser.StartTime.Unix()-winner.StartTime.Unix()) * time.Second
		j.warning = fmt.Sprintf("read in the zone %s, the times of %s are %g hours from those of the same records in %s, "+
			"which are kept; load the log that is wrong again with --replace and its --timezone",
			wrong.Zone, wrong.Path, shift.Abs().Hours(), right.Path)
	}
}
