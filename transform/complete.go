package transform

import (
	"strconv"
	"strings"

	"github.com/joblake/joblake/schemas"
	"github.com/joblake/joblake/transform/internal/fold"
)

// Complete gives an event the columns that follow from its others: event_seq, and from
// its attrs the priority and the constraints. It is for an event that was just read,
// which it numbers as the first among its equals, and for one that an earlier release
// stored, which keeps its identity.
func Complete(e *schemas.Event) {
	e.EventSeq = sequence(e, placeOf(e))
	index, known := findScheduler(e.Scheduler)
	if !known || e.StepID != "" {
		return
	}
	fold.Fill(&e.Priority, parsePriority(findAttr(e.Attrs, schedulers[index].PriorityAttrs)))
	if constraints := findAttr(e.Attrs, schedulers[index].ConstraintAttrs); !isCutShort(constraints) {
		fold.Fill(&e.Constraints, constraints)
	}
}

// findAttr returns the value under the first of the keys that has one. A dump's header may be
// in any letter case, so a merged event may have a key twice. The larger value then wins.
func findAttr(attrs []schemas.Attr, keys []string) (value string) {
	for _, key := range keys {
		for i := range attrs {
			if len(attrs[i].Key) == len(key) && strings.EqualFold(attrs[i].Key, key) {
				value = max(value, attrs[i].Value)
			}
		}
		if value != "" {
			break
		}
	}
	return value
}

// isCutShort knows the plus sign with which sacct ends a value that is wider than its column.
func isCutShort(value string) bool { return strings.HasSuffix(value, "+") }

func parsePriority(text string) schemas.Int {
	const slurmNoValue = 4294967294
	if text == "" {
		return schemas.Int{} // An error would be allocated.
	}
	priority, err := strconv.ParseInt(text, 10, 64)
	if err != nil || priority >= slurmNoValue {
		return schemas.Int{}
	}
	return schemas.IntOf(priority)
}
