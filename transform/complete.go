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
	if len(e.Attrs) == 0 || e.StepID != "" {
		return
	}
	scheduler := schedulerOf(e)
	if priority := findAttr(e.Attrs, scheduler.PriorityAttrs); priority != "" {
		fold.Fill(&e.Priority, parsePriority(priority))
	}
	if constraints := findAttr(e.Attrs, scheduler.ConstraintAttrs); !isCutShort(constraints) {
		fold.Fill(&e.Constraints, constraints)
	}
}

// findAttr returns the value under the first of the keys that has one. A dump's header may be
// in any letter case, so a merged event may have a key twice. The larger value then wins.
func findAttr(attrs []schemas.Attr, keys []string) (value string) {
	const lowerCaseBit = 'a' - 'A'
	for _, key := range keys {
		for i := range attrs {
			// Every record comes here, so the length and the first letter spare most keys the call.
			other := attrs[i].Key
			if len(other) == len(key) && other[0]|lowerCaseBit == key[0]|lowerCaseBit && strings.EqualFold(other, key) {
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
	priority, err := strconv.ParseInt(text, 10, 64)
	if err != nil || priority >= slurmNoValue {
		return schemas.Int{}
	}
	return schemas.IntOf(priority)
}
